// Every driver folds what it can work out for itself, even in `precise` code, and then gets other answers than the GPU
// would: 0 for 0 × NaN, and other last bits for a function that the hardware approximates. So the operands that it
// could work out are hidden from it.
//
//   before: zero = 0; zero * a[i]
//   after:  zero = 0; hidden(zero) * a[i]
#include <cfloat>

#include "passes/quirks/origins.hpp"

namespace kernelc::passes::quirks {
namespace {

bool divides(Op op) { return op == Op::divide || is_whole_quotient(op); }

/// NVIDIA's driver can take a constant NaN for the 0 or 1 that makes an operation idle. It also takes a `min` of a
/// `max` for a clamp, and gets that wrong where the bounds are in the wrong order.
bool is_misread(const Expr& e, const Expr& operand) {
  if (e.op == Op::min) return operand.fact.high < std::max(e.args[0].fact.low, e.args[1].fact.low);
  if (e.op == Op::max) return operand.fact.low > std::min(e.args[0].fact.high, e.args[1].fact.high);
  const bool is_arithmetic = e.op == Op::add || e.op == Op::subtract || e.op == Op::multiply || e.op == Op::fma;
  return is_arithmetic && operand.fact.may_be_nan && !operand.fact.has_range();
}

/// Even in precise arithmetic, a driver takes x - x for 0 if x is made of constants, though they be infinite.
bool may_cancel_infinities(const Expr& e) {
  return e.op == Op::subtract &&
         std::ranges::none_of(e.args, [](const Expr& x) { return x.fact.within(-FLT_MAX, FLT_MAX); });
}

/// Even in precise arithmetic, a driver takes 0 × NaN for 0.
bool may_lose_nan(const Expr& e, std::size_t operand) {
  if (!is_float(e.type) || operand > 1 || !e.args[operand].fact.contains(0)) return false;
  if (e.op == Op::multiply || e.op == Op::fma) return !e.args[1 - operand].fact.within(-FLT_MAX, FLT_MAX);
  return divides(e.op);
}

/// A driver also takes 0 × -1 for 0, and not -0. The language allows either, but all schedules must give the same.
bool may_lose_sign(const Expr& e, std::size_t operand) {
  return e.op == Op::multiply && e.args[operand].fact.contains(0) && e.args[1 - operand].fact.low < 0;
}

/// Whether a float is made here from something that a driver may be able to work out.
bool is_visible_origin(const Expr& e, Bounds bounds) {
  if (e.is_constant()) return !std::isnan(e.value);
  if (e.op == Op::convert) return !is_float(e.args[0].type);
  if (e.op != Op::load || e.args.empty()) return false;
  return e.variable->space == AddressSpace::table || (bounds == Bounds::zero && !e.is_inside);
}

bool gives_an_operand(Op op) {
  return op == Op::select || op == Op::min || op == Op::max || op == Op::array || op == Op::fill;
}

void hide_foldable_operands(Routines& r, const RunTimeValues& run_time, Expr& e) {
  if (!is_float(e.type)) return;
  for (Expr& operand : e.args) {
    if (is_misread(e, operand) && !run_time.includes(operand)) operand = hidden(r, std::move(operand));
  }
  if (may_cancel_infinities(e) && !run_time.includes(e)) e.args[0] = hidden(r, std::move(e.args[0]));
  const bool is_rough =
      has(e.op, trait::approximate) && !(e.op == Op::divide && r.module.target.features.exact_division);
  // A literal is folded under every schedule alike, but WGSL refuses a shader in which one folds to NaN.
  const bool is_all_constant = std::ranges::all_of(e.args, &Expr::is_constant);
  for (std::size_t i = 0; i < std::min<std::size_t>(e.args.size(), 2); ++i) {
    Expr& operand = e.args[i];
    const bool rounds_otherwise =
        is_rough && (is_all_constant || !operand.is_constant()) && (i == 1 || e.op != Op::divide);
    const bool loses_nan = may_lose_nan(e, i);
    // A driver finds zeros in integer code that our ranges do not. Beside a division, hiding costs little.
    const bool may_be_seen = operand.fact.is(0) || (operand.fact.is_integral() && divides(e.op));
    const bool meets_known_nan = loses_nan && !divides(e.op) && !run_time.includes(e.args[1 - i]);
    const bool is_folded = (rounds_otherwise || loses_nan) && !run_time.includes(operand);
    if (is_folded || (loses_nan && may_be_seen) || meets_known_nan) operand = hidden(r, std::move(operand));
  }
}

/// A driver takes max(x, x) for x, which keeps a subnormal that the GPU's own instruction would flush.
void hide_repeated_operands(Routines& r) {
  const Definitions definitions(r.module.entry);
  std::vector<Expr*> repeated;
  for_each_expr(builtins::visible_functions(r.module), [&](Expr& e) {
    const bool chooses = e.type == Type::f32 && (e.op == Op::min || e.op == Op::max);
    if (chooses && same_code(definitions.origin_of(e.args[0]), definitions.origin_of(e.args[1])))
      repeated.push_back(&e.args[1]);
  });
  // Inner ones come first, so none has been moved by the time it is hidden.
  for (Expr* operand : repeated) *operand = hidden(r, std::move(*operand));
}

/// Hides the constants and integers from which such operands come, since a driver can follow them further than our
/// ranges do: it unrolls loops, and finds that `x + 1 - x - 1` is 0.
void hide_derived_constants(Routines& r) {
  std::vector<const Expr*> operands;
  for_each_expr(builtins::visible_functions(r.module), [&](const Expr& e) {
    for (std::size_t i = 0; i < e.args.size(); ++i) {
      const bool may_differ = may_lose_nan(e, i) || (r.module.target.quirks.mixes_zeros && may_lose_sign(e, i));
      if (may_differ || (has(e.op, trait::approximate) && !e.args[i].is_constant())) operands.push_back(&e.args[i]);
    }
  });
  const auto is_origin = [&](const Expr& e) { return is_visible_origin(e, r.module.signature.bounds); };
  const auto follows = [](const Expr& e, const Expr& earlier) {
    return !earlier.is_constant() || source_of(e) != nullptr || gives_an_operand(e.op);
  };
  hide_origins(r, std::move(operands), is_origin, follows);
}

}  // namespace

void hide_from_folding(Routines& routines) {
  const Module& module = routines.module;
  const RunTimeValues run_time(module);
  for_each_expr(builtins::visible_functions(module), [&](Expr& e) { hide_foldable_operands(routines, run_time, e); });
  hide_repeated_operands(routines);
  // Where there is `precise`, only Mesa folds the zeros that it finds by algebra.
  if (module.target.quirks.folds_derived_constants || !module.target.has_precise()) hide_derived_constants(routines);
}

}  // namespace kernelc::passes::quirks
