#include "passes/legalise/builtins.hpp"

#include "ir/walk.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/builtins/sine_pairs.hpp"
#include "passes/quirks/buffer_indices.hpp"
#include "passes/quirks/constant_folding.hpp"

namespace kernelc::passes {

using namespace ir;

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
  switch (e.op) {
    case Op::divide: return builtins::divide(r, std::move(a), std::move(b));
    case Op::power: return builtins::power(r, std::move(a), std::move(b));
    case Op::truthy: {
      const Expr zero = builtins::like(a, 0);
      return builtins::compare(r, Op::greater, apply(Op::abs, std::move(a)), zero);
    }
    case Op::is_nan: return builtins::is_nan(r, std::move(a));
    case Op::is_finite: return builtins::is_finite(a);
    case Op::is_integer:
      return r.call("isWhole", Type::boolean, {{"x", std::move(a)}}, [](Builder& code, const auto& p) {
        code.give(builtins::is_finite(p[0]) && equal(apply(Op::floor, p[0]), p[0]));
      });
    case Op::to_int32: return builtins::to_int32(r, std::move(a));
    case Op::sign:
      return r.call("signOf", std::move(a), [&](Builder& code, const Expr& x) {
        code.give(select(builtins::is_nan(r, x), x, apply(Op::sign, x)));
      });
    case Op::min:
    case Op::max: return builtins::extreme(r, e.op, std::move(a), std::move(b));
    case Op::round: return builtins::round(r, std::move(a));
    case Op::sqrt: return builtins::square_root(r, std::move(a));
    case Op::hypot: return builtins::hypot(r, std::move(a), std::move(b));
    case Op::atan2: return builtins::atan2(r, std::move(a), std::move(b));
    case Op::pack_color: return builtins::pack_color(r, std::move(e.args));
    default: break;
  }
  if (is_comparison(e.op)) return builtins::compare(r, e.op, std::move(a), std::move(b));
  if (has(e.op, trait::trigonometric)) return builtins::trigonometric(r, e.op, std::move(a));
  if (has(e.op, trait::exponential)) return builtins::exponential(r, e.op, std::move(a));
  return e;
}

Expr expand(Routines& r, Expr e) {
  if (e.is_constant() && e.type == Type::wide) return builtins::two_word_constant(e.value);
  if (has(e.op, trait::structural) || e.op == Op::select) return e;
  const Type operand = e.args.front().type;
  if (operand == Type::wide || e.type == Type::wide) return builtins::two_word_operation(r, std::move(e));
  if (e.op == Op::remainder) return builtins::remainder(r, std::move(e.args[0]), std::move(e.args[1]));
  if (is_whole_quotient(e.op)) return builtins::whole_quotient(r, e.op, std::move(e.args[0]), std::move(e.args[1]));
  if (e.op == Op::to_index) return builtins::to_index(r, std::move(e.args[0]));
  return is_float(operand) ? expand_float(r, std::move(e)) : expand_integer(r, std::move(e));
}

}  // namespace

void expand_builtins(Routines& routines) {
  const auto functions = functions_from(routines.module.entry);
  const builtins::RunTimeValues run_time(routines.module, functions);
  hide_buffer_indices(routines);
  builtins::hide_trip_counts(routines, run_time, functions);
  for (Function* function : functions)
    for_each_expr(function->body, [&](Expr& e) { builtins::hide_from_folding(routines, run_time, e); });
  // Of the values that only the driver works out, a GPU's `precise` product folds none.
  const Target& target = routines.module.target;
  if (target.quirks.folds_derived_constants || !target.has_precise()) builtins::hide_origins(routines, functions);
  for (Function* function : functions) {
    for_each_expr(function->body, [&](Expr& e) {
      if (has(e.op, trait::structural) && e.type != Type::wide) return;
      const Fact fact = e.fact;
      e = expand(routines, std::move(e));
      if (!e.is_constant()) e.fact = fact;
    });
    builtins::share_sine_pairs(routines.module, function->body);
  }
}

}  // namespace kernelc::passes
