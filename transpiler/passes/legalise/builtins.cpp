// Gives each operation its JavaScript meaning on a GPU, whose own `%`, `/`, `min`, `pow` and NaN comparisons differ. An
// operation stays as it is where the facts show that the two agree, and otherwise becomes a call of a routine:
//
//   i % 3 with i >= 0   →  i % 3
//   x < y               →  isLess(x, y), which also asks isnan(): a driver may turn !(x < y) into x >= y
//
// Every variant of an operation gives the same bits, so a schedule that learns more facts changes no result.
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

Expr shift_count(Expr count) {
  const bool is_masked = count.fact.within(0, 31);
  return convert(Type::u32, is_masked ? std::move(count) : std::move(count) & 31);
}

Expr expand_integer(Routines& r, Expr e) {
  Expr& a = e.args.front();
  Expr& b = e.args.back();
  switch (e.op) {
    case Op::shift_left: return std::move(a) << shift_count(std::move(b));
    case Op::shift_right:
    case Op::shift_right_unsigned: return std::move(a) >> shift_count(std::move(b));
    case Op::imul: return std::move(a) * std::move(b);
    case Op::clz32: return builtins::count_leading_zeros(r, std::move(a));
    case Op::negate: return a.type == Type::u32 ? 0 - std::move(a) : std::move(e);
    case Op::abs: return a.type == Type::u32 ? std::move(a) : std::move(e);
    case Op::sign: return a.type == Type::u32 ? minimum(std::move(a), 1) : std::move(e);
    case Op::truthy: return not_equal(std::move(a), 0);
    case Op::random: return builtins::random(r, e.type, std::move(e.args));
    case Op::to_int32: return convert(Type::i32, std::move(a));
    default: return e;
  }
}

Expr expand_float(Routines& r, Expr e) {
  Expr& a = e.args.front();
  Expr& b = e.args.back();
  const auto call_with_operands = [&](const auto& routine) {
    if constexpr (std::is_invocable_v<decltype(routine), Routines&, Expr>) {
      return routine(r, std::move(a));
    } else {
      return routine(r, std::move(a), std::move(b));
    }
  };
  for (const auto table :
       {builtins::arithmetic_table(), builtins::exponential_table(), builtins::trigonometric_table()}) {
    for (const builtins::Expansion& row : table) {
      if (row.op == e.op) return std::visit(call_with_operands, row.routine);
    }
  }
  if (e.op == Op::is_finite) return builtins::is_finite(a);
  if (is_comparison(e.op)) return builtins::compare(r, e.op, std::move(a), std::move(b));
  if (e.op == Op::hypot) return builtins::hypotenuse(r, std::move(e.args));
  if (e.op == Op::pack_color) return builtins::pack_color(r, std::move(e.args));
  return e;
}

}  // namespace

Expr builtins::expand(Routines& r, Expr e) {
  if (e.is_constant() && e.type == Type::wide) return builtins::two_word_constant(e.value);
  if (has(e.op, trait::structural) || e.op == Op::select) return e;
  if (e.op == Op::opaque) return builtins::hidden(r, std::move(e.args[0]));
  const Type operand = e.args.front().type;
  if (operand == Type::wide || e.type == Type::wide) return builtins::two_word_operation(r, std::move(e));
  if (e.op == Op::remainder) return builtins::remainder(r, std::move(e.args[0]), std::move(e.args[1]));
  if (is_whole_quotient(e.op)) return builtins::whole_quotient(r, e.op, std::move(e.args[0]), std::move(e.args[1]));
  if (e.op == Op::to_index) return builtins::to_index(r, std::move(e.args[0]));
  return is_float(operand) ? expand_float(r, std::move(e)) : expand_integer(r, std::move(e));
}

std::vector<Routines::Argument> builtins::named(const std::vector<const char*>& names, std::vector<Expr> values) {
  std::vector<Routines::Argument> arguments(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    arguments[i] = {names[std::min(i, names.size() - 1)], std::move(values[i])};
  return arguments;
}

void expand_builtins(Routines& routines) {
  builtins::share_nan_tests(routines);
  for (Function* function : builtins::visible_functions(routines.module)) {
    for_each_expr(function->body, [&](Expr& e) {
      if (has(e.op, trait::structural) && e.type != Type::wide) return;
      const Fact fact = e.fact;
      e = builtins::expand(routines, std::move(e));
      if (!e.is_constant()) e.fact = fact;
    });
    builtins::share_sine_pairs(routines.module, function->body);
  }
}

}  // namespace kernelc::passes
