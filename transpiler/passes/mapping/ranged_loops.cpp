#include "passes/mapping/ranged_loops.hpp"

#include "passes/mapping/cost.hpp"

namespace kernelc::passes {
namespace {

constexpr int turns_together = 4;

const Expr& unconverted(const Expr& e) { return e.op == Op::convert ? unconverted(e.args[0]) : e; }

template <typename Loop>
auto& block_with_step(Loop& loop) {
  return loop.other.empty() ? loop.body : loop.other;
}

/// Counting is exact up to here, and the sum of two such numbers still fits an i32.
double largest_count(bool is_in_floats) { return (is_in_floats ? f32_whole_max : 1 << 30) - 1; }

Expr is_whole_count(const Expr& value, Expr most) {
  Expr test = value >= 0 && value <= std::move(most);
  return is_float(value.type) ? std::move(test) && equal(apply(Op::floor, value), value) : test;
}

/// Only waiting for memory makes such a loop worth a second copy.
bool is_worth_copying(const Module& module, const Stmt& loop) {
  const auto is_read = [](const Expr& e) { return e.op == Op::load && e.variable->space == AddressSpace::input; };
  return module.target.machine.latency > 0 && loop.max_turns >= 2 * turns_together && !has_loop(loop.body) &&
         any_expr(loop.body, is_read);
}

/// Writes the copy of a loop that counts in an i32.
class Narrower {
 public:
  Narrower(Builder& code, Variable* counter) : code_(code), counter_(counter) {}

  void add_copy(const Stmt& loop) {
    turns_ = count_turns(code_, loop);
    collect_writes(loop, written_);
    const Expr count = wholes_[counter_] = code_.var("count", convert(Type::i32, load(counter_)));
    stop_ = code_.var("stop", count + turns_);
    Stmt copy = loop;
    block_with_step(copy).pop_back();
    for (Stmt& stmt : copy.body) narrow(stmt);
    wholes_ = {{counter_, count}};  // A `continue` may have skipped the others.
    for (Stmt& stmt : copy.other) narrow(stmt);
    copy.other.push_back(assignment(count, count + 1));
    copy.value = count < stop_;
    relabel(code_.module, copy.body);
    code_.set(stop_, count + turns_);  // A start may have taken the turns away.
    code_.add(std::move(copy));
    code_.set(load(counter_), select(turns_ > 0, convert(counter_->type, stop_), load(counter_)));
  }

 private:
  void narrow(Stmt& stmt) {
    VariableSet changed;
    collect_writes(stmt, changed);
    const auto forget = [&] {
      for (const Variable* variable : changed) wholes_.erase(variable);
    };
    if (!stmt.assigns()) forget();
    auto value = stmt.assigns() && stmt.target.variable->rank() == 0 ? as_index(stmt.value) : std::nullopt;
    const auto narrow_operands = [&](Stmt& each) { for_each_operand(each, [&](Expr& root) { narrow(root); }); };
    narrow_operands(stmt);
    for (Block* arm : {&stmt.body, &stmt.other}) for_each_stmt(*arm, narrow_operands);
    forget();
    if (value) wholes_[stmt.target.variable] = std::move(*value);
  }

  void narrow(Expr& e) {
    if (auto whole = as_i32(e)) {
      e = convert(e.type, std::move(*whole));
      return;
    }
    for (Expr& arg : e.args) narrow(arg);
  }

  /// The same value, if it is the counter, or that plus a start.
  std::optional<Expr> as_i32(const Expr& e) {
    if (e.is_scalar_load()) return wholes_.contains(e.variable) ? std::optional(wholes_[e.variable]) : std::nullopt;
    if (e.op == Op::to_index) return as_index(e.args[0]);
    if (e.op == Op::convert && (is_word(e.type) || e.type == Type::f64)) return as_i32(e.args[0]);
    for (std::size_t side = 0; side < 2 && e.op == Op::add && is_float(e.type); ++side) {
      const Expr& start = e.args[1 - side];
      if (unconverted(e.args[side]).variable == counter_ && unconverted(start).is_scalar_load() &&
          !reads_any(start, written_))
        return small_start(start) + wholes_[counter_];
    }
    return std::nullopt;
  }

  /// An index of a short array may pass through a float. The copy then takes no turns unless that holds it.
  std::optional<Expr> as_index(const Expr& e) {
    if (e.op != Op::convert || e.type != Type::f32) return as_i32(e);
    auto whole = as_i32(e.args[0]);
    if (whole) code_.set(turns_, select(*whole + turns_ <= largest_count(true), turns_, integer(0)));
    return whole;
  }

  /// The copy takes no turns unless every sum with this start is exact.
  Expr small_start(const Expr& start) {
    const auto known = std::ranges::find_if(starts_, [&](const auto& pair) { return same_code(pair.first, start); });
    if (known != starts_.end()) return known->second;
    const Expr room = integer(static_cast<int>(largest_count(start.type == Type::f32))) - stop_;
    const Expr named = code_.var("start", start);
    code_.set(turns_, select(is_whole_count(named, convert(start.type, room)), turns_, integer(0)));
    return starts_.emplace_back(start, code_.var("smallStart", convert(Type::i32, named))).second;
  }

  Builder& code_;
  Variable* counter_;
  Expr turns_;
  Expr stop_;
  VariableSet written_;
  std::map<const Variable*, Expr> wholes_;  ///< The counter, and what the turn so far has made from it.
  std::vector<std::pair<Expr, Expr>> starts_;
};

}  // namespace

std::optional<Ranged> as_ranged(const Stmt& loop) {
  if (!is_loop(loop) || loop.is_counted || loop.body.empty() || !loop.span.known()) return std::nullopt;
  Expr test = loop.value;
  if (test.op == Op::greater || test.op == Op::greater_equal)
    test = apply(mirrored(test.op), test.args[1], test.args[0]);
  if ((test.op != Op::less && test.op != Op::less_equal) || test.args[0].type == Type::wide) return std::nullopt;
  const Expr& counter = unconverted(test.args[0]);
  const Stmt& step = block_with_step(loop).back();
  const Expr& next = unconverted(step.value);
  if (!counter.is_scalar_load() || counter.type == Type::wide || step.target.variable != counter.variable ||
      next.op != Op::add || !same_code(unconverted(next.args[0]), counter) || !next.args[1].is(1))
    return std::nullopt;

  const auto is_obstacle = [&](const Stmt& stmt) {
    const bool skips_no_step = stmt.kind == Stmt::Kind::continue_ && !loop.other.empty();
    return (stmt.is_jump() && !skips_no_step) || (&stmt != &step && stmt.target.variable == counter.variable);
  };
  VariableSet written;
  collect_writes(loop, written);
  if (any_stmt(loop.body, is_obstacle) || any_stmt(loop.other, is_obstacle) || reads_any(test.args[1], written))
    return std::nullopt;
  return Ranged{counter.variable, test};
}

Expr count_turns(Builder& code, const Stmt& loop) {
  const Expr test = as_ranged(loop)->test;
  const auto is_single = [](const Expr& e) { return e.type == Type::f32; };
  const bool is_in_floats =
      any_node(test.args[0], is_single) || any_node(block_with_step(loop).back().value, is_single);
  const Expr first = code.let("first", test.args[0]);
  Expr end = code.let("end", test.args[1]);
  Expr is_countable = is_whole_count(first, end) && end <= largest_count(is_in_floats);
  const Expr& counter = unconverted(test.args[0]);
  // An i32 cannot hold the -0 that Math.ceil(-0.5) gives, nor a fraction that the test rounds away.
  if (is_float(counter.type)) is_countable = std::move(is_countable) && constant(counter.type, 1) / counter > 0;
  if (is_float(counter.type) && test.args[0].op == Op::convert)
    is_countable = std::move(is_countable) && equal(convert(counter.type, first), counter);
  if (is_float(end.type)) end = apply(test.op == Op::less ? Op::ceil : Op::floor, std::move(end));
  Expr turns = convert(Type::i32, std::move(end)) - convert(Type::i32, first) + (test.op == Op::less ? 0 : 1);
  return code.var("turnsLeft", select(std::move(is_countable), std::move(turns), integer(0)));
}

void add_whole_turn(Builder& code, Stmt loop) {
  close_body(code.module, loop);
  append(loop.body, std::move(loop.other));
  relabel(code.module, loop.body);
  code.add(std::move(loop.body));
}

void narrow_ranged_loops(Module& module, Block& code) {
  insert_before_each(module, code, [&](Stmt& loop, Builder& before) {
    const auto ranged = as_ranged(loop);
    if (!ranged || !is_worth_copying(module, loop)) return;
    const auto is_wide_index = [](const Expr& e) { return e.op == Op::to_index && e.args[0].op == Op::add; };
    if (ranged->is_narrow() && !any_expr(loop.body, is_wide_index)) return;
    Narrower(before, ranged->counter).add_copy(loop);
    loop.span = {};
  });
}

void unroll_ranged_loops(Module& module, Block& code, int budget) {
  insert_before_each(module, code, [&](Stmt& loop, Builder& before) {
    if (!as_ranged(loop) || !is_worth_copying(module, loop) || turns_together * operations(loop.body) > budget) return;
    const Expr left = count_turns(before, loop);
    before.repeat_while(left >= turns_together, std::floor(loop.max_turns / turns_together), [&] {
      for (int i = 0; i < turns_together; ++i) add_whole_turn(before, loop);
      before.set(left, left - turns_together);
    });
    before.block().back().span = loop.span;
  });
}

}  // namespace kernelc::passes
