#include "ir/build.hpp"

namespace kernelc::ir {
namespace {

bool can_fold(const Expr& e) {
  if (info(e.op).fold == nullptr || !std::ranges::all_of(e.args, &Expr::is_constant)) return false;
  const Type operand = e.args.front().type;
  if (operand == Type::wide || e.type == Type::wide) return e.op == Op::convert;
  if (is_float(operand)) return e.op == Op::negate || (e.op == Op::convert && is_float(e.type));
  return !(is_word(operand) && has(e.op, trait::division) && e.args[1].is(0));
}

Expr fold(const Expr& e) {
  Op op = e.op;
  if (is_word(e.type) && op == Op::multiply) op = Op::imul;  // A double would round the product.
  if (e.type == Type::u32 && op == Op::shift_right) op = Op::shift_right_unsigned;
  return constant(e.type, info(op).fold(e.args.front().value, e.args.back().value));
}

/// The position of the operand that `e` always equals, or -1.
int deciding_operand(const Expr& e) {
  const auto first_if = [&](double neutral) { return e.args[1].is(neutral) ? 0 : -1; };
  const auto other_than = [&](double neutral) { return e.args[1].is(neutral) ? 0 : e.args[0].is(neutral) ? 1 : -1; };
  if (e.op == Op::select && e.args[0].is_constant()) return e.args[0].is(1) ? 1 : 2;
  if (e.op == Op::or_) return e.args[0].is(1) ? 0 : e.args[1].is(1) ? 1 : other_than(0);
  if (e.op == Op::and_ || (e.op == Op::multiply && is_word(e.type)))
    return e.args[0].is(0) ? 0 : e.args[1].is(0) ? 1 : other_than(1);
  if ((e.op == Op::convert || e.op == Op::bitcast) && e.args[0].type == e.type) return 0;
  if (!is_word(e.type)) return -1;
  if (e.op == Op::add || e.op == Op::bit_or || e.op == Op::bit_xor) return other_than(0);
  const bool shifts = e.op == Op::shift_left || e.op == Op::shift_right || e.op == Op::shift_right_unsigned;
  return shifts || e.op == Op::subtract ? first_if(0) : e.op == Op::divide ? first_if(1) : -1;
}

}  // namespace

Expr constant(Type type, double value) {
  if (type == Type::i32) value = to_int32(value);
  if (type == Type::u32) value = static_cast<std::uint32_t>(to_int32(value));
  if (type == Type::f32) value = static_cast<float>(value);
  return {.op = Op::constant, .type = type, .value = value, .fact = Fact::of(value)};
}

Fact fact_of(Type type) {
  if (type == Type::boolean) return Fact::whole(0, 1);
  if (type == Type::i32) return Fact::whole(i32_min, i32_max);
  if (type == Type::u32) return Fact::whole(0, u32_max);
  return Fact::any_float();
}

Fact stored_in(Type type, const Fact& fact) {
  const Fact all = fact_of(type);
  return !is_word(type) || (fact.is_integral() && fact.within(all.low, all.high)) ? fact : all;
}

Type narrowest_word(const Fact& fact, Type otherwise) {
  return fact.fits_i32() ? Type::i32 : fact.fits_u32() ? Type::u32 : otherwise;
}

Expr simplified(Expr e) {
  if (e.args.empty()) return e;
  if (can_fold(e)) return fold(e);
  if (const int operand = deciding_operand(e); operand >= 0) return std::move(e.args[operand]);
  Expr& first = e.args.front();
  if (e.op == Op::not_ && first.op == Op::not_) return std::move(first.args[0]);
  if (e.op == Op::not_ && is_comparison(first.op) && is_word(first.args[0].type)) {
    first.op = opposite(first.op);
    first.fact = fact_of(Type::boolean);
    return std::move(first);
  }
  // A double holds every word, as another word holds its bits.
  const bool may_undo = e.op == Op::convert && is_word(e.type) && (is_word(first.type) || first.type == Type::f64);
  if (may_undo && first.op == Op::convert && first.args[0].type == e.type) return std::move(first.args[0]);
  if (e.op == Op::lane && first.op == Op::vector && e.args.size() == 1)
    return std::move(first.args.at(static_cast<std::size_t>(e.value)));
  return e;
}

Expr make(Op op, Type type, std::vector<Expr> args, Span span) {
  return simplified({.op = op, .type = type, .span = span, .args = std::move(args), .fact = fact_of(type)});
}

Expr load(Variable* variable, std::vector<Expr> indices, Span span) {
  return {.op = Op::load,
          .type = variable->type,
          .span = span,
          .variable = variable,
          .args = std::move(indices),
          .fact = variable->fact.is_empty() ? fact_of(variable->type) : variable->fact};
}

Expr element(Variable* array, Expr index) {
  Expr result = load(array, list(std::move(index)));
  result.is_inside = true;
  return result;
}

Expr call(Function* callee, std::vector<Expr> args, Span span) {
  const Type type = callee->result != nullptr ? callee->result->type : Type::none;
  return {.op = Op::call, .type = type, .span = span, .callee = callee, .args = std::move(args), .fact = fact_of(type)};
}

Expr atomic(Atomic kind, Variable* array, std::vector<Expr> operands) {
  return {.op = Op::atomic,
          .type = array->type,
          .is_inside = true,
          .value = static_cast<double>(kind),
          .variable = array,
          .args = std::move(operands)};
}

Expr select(Expr condition, Expr yes, Expr no) {
  const Type type = yes.type;
  return make(Op::select, type, list(std::move(condition), std::move(yes), std::move(no)));
}

Expr convert(Type type, Expr value) {
  if (value.type == type) return value;
  const Fact fact = stored_in(type, value.fact);
  const Span span = value.span;
  Expr result = make(Op::convert, type, list(std::move(value)), span);
  if (result.op == Op::convert) result.fact = fact;
  return result;
}

Expr lane(Expr vector, int which) {
  const Type type = vector.type == Type::wide || vector.type == Type::u32x4 ? Type::u32 : Type::f32;
  return simplified({.op = Op::lane,
                     .type = type,
                     .value = static_cast<double>(which),
                     .args = list(std::move(vector)),
                     .fact = fact_of(type)});
}

Expr apply(Op op, Expr a) {
  const Type type = gives_boolean(op) ? Type::boolean : a.type;
  return make(op, type, list(std::move(a)));
}

Expr apply(Op op, Expr a, Expr b) {
  const Type type = is_comparison(op) ? Type::boolean : a.type;
  return make(op, type, list(std::move(a), std::move(b)));
}

Expr binary(Op op, Operand a, Operand b) {
  if (a.is_literal) a.expr = constant(b.expr.type, a.expr.value);
  if (b.is_literal) b.expr = constant(a.expr.type, b.expr.value);
  return apply(op, std::move(a.expr), std::move(b.expr));
}

Stmt assignment(Expr target, Expr value, Span span) {
  return {.kind = Stmt::Kind::assign, .span = span, .target = std::move(target), .value = std::move(value)};
}

Stmt assignment(Variable* target, Expr value, Span span) { return assignment(load(target), std::move(value), span); }

Stmt branch(Expr condition, Block yes, Block no, Span span) {
  return {.kind = Stmt::Kind::if_,
          .span = span,
          .value = std::move(condition),
          .body = std::move(yes),
          .other = std::move(no)};
}

Stmt statement(Stmt::Kind kind, Expr value, Span span) {
  return {.kind = kind, .span = span, .value = std::move(value)};
}

Stmt fault(Expr site, Expr detail) {
  const Type type = site.type;
  return statement(Stmt::Kind::fault, make(Op::array, type, list(std::move(site), std::move(detail))));
}

Stmt break_unless(Expr condition) { return branch(!std::move(condition), block_of(statement(Stmt::Kind::break_))); }

Expr Builder::let(std::string name, Expr value) {
  if (value.is_constant() || (value.is_scalar_load() && !value.variable->is_mutable)) return value;
  Expr named = with_fact(load(module.add_variable(std::move(name), value.type)), value.fact);
  add(assignment(named, std::move(value)));
  return named;
}

Expr Builder::var(std::string name, Expr value) {
  Variable* variable = module.add_mutable(std::move(name), value.type);
  add(assignment(variable, std::move(value)));
  return load(variable);
}

void Builder::set(Expr target, Operand value) {
  if (value.is_literal) value.expr = constant(target.type, value.expr.value);
  add(assignment(std::move(target), std::move(value.expr)));
}

void Builder::when(Expr condition, const Body& yes, const Body& no) {
  if (condition.is_constant()) {
    const Body& taken = condition.is(1) ? yes : no;
    if (taken) taken();
    return;
  }
  Block then = collect(yes);
  add(branch(std::move(condition), std::move(then), no ? collect(no) : Block{}));
}

void Builder::give_if(Expr condition, Expr value) {
  when(std::move(condition), [&] { give(std::move(value)); });
}

void Builder::fail(Span span, std::string message, std::string help) {
  add(fault(integer(module.add_fault(span, std::move(message), std::move(help))), integer(0)));
}

void Builder::repeat_while(Expr condition, double max_turns, const Body& body) {
  add({.kind = Stmt::Kind::loop, .value = std::move(condition), .body = collect(body), .max_turns = max_turns});
}

void Builder::count(std::string name, Expr first, Expr end, int step, const std::function<void(const Expr&)>& body) {
  const double turns = std::ceil((end.fact.high - first.fact.low) / step);
  const Fact range = Fact::whole(first.fact.low, end.fact.high - 1);
  Expr counter = var(std::move(name), std::move(first));
  Stmt advance = assignment(counter, counter + step);
  advance.value.fact = Fact::whole(range.low + step, range.high + step);
  Expr condition = counter < std::move(end);
  counter.fact = range;
  repeat_while(std::move(condition), turns, [&] { body(counter); });
  block_->back().other.push_back(std::move(advance));
}

Block Builder::collect(const Body& body) {
  // Lowering throws past this, and goes on.
  struct Restore {
    Block*& current;
    Block* outer;
    ~Restore() { current = outer; }
  };
  Block inner;
  const Restore restore{block_, std::exchange(block_, &inner)};
  body();
  return inner;
}

}  // namespace kernelc::ir
