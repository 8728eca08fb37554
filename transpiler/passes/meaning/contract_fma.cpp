// Decides, once, which float operations become one. The driver is allowed to contract nothing (see
// quirks/regrouping.cpp), so a cell's bits do not depend on how it is later scheduled.
//
//   a * b + c  →  fma(a, b, c)        1 / sqrt(x)  →  inverse_sqrt(x)        x / 4  →  x * 0.25
//   hypot(hypot(x, y), z)  →  hypot(x, y, z)
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

void contract_sum(Expr& sum) {
  // In `total + a * b`, the product is on the right; so that one goes first.
  const std::size_t side =
      sum.args[1].op == Op::multiply && (sum.op == Op::add || sum.args[0].op != Op::multiply) ? 1 : 0;
  if (sum.args[side].op != Op::multiply) return;
  std::vector<Expr> operands = std::move(sum.args[side].args);
  operands.push_back(std::move(sum.args[1 - side]));
  if (sum.op == Op::subtract) {
    Expr& subtracted = operands[side == 1 ? 0 : 2];
    const Fact fact = negation(subtracted.fact);
    subtracted = with_fact(-std::move(subtracted), fact);
  }
  sum.op = Op::fma;
  sum.args = std::move(operands);
}

void contract_division(Expr& e) {
  const Expr& divisor = e.args[1];
  constexpr int safe_exponent = 100;
  if (divisor.is_constant() && is_power_of_two(divisor.value) &&
      std::abs(std::logb(divisor.value) + 1) < safe_exponent) {
    e.op = Op::multiply;
    e.args[1] = constant(e.type, 1 / divisor.value);
  } else if (e.type == Type::f32 && e.args[0].is(1) && divisor.op == Op::sqrt) {
    e.op = Op::inverse_sqrt;
    e.args = std::vector(std::move(e.args[1].args));
  }
}

/// Lowering gives every operation two operands at most, but one root will do for all the sides.
void contract_hypot(Expr& e) {
  std::vector<Expr> sides = std::move(e.args[0].args);
  sides.push_back(std::move(e.args[1]));
  e.args = std::move(sides);
}

}  // namespace

void contract_fma(Module& module) {
  const bool has_fma = module.target.features.fused_multiply_add;
  for_each_expr(module.kernel, [&](Expr& e) {
    if (e.op == Op::divide && is_float(e.type)) contract_division(e);
    if (e.op == Op::hypot && e.args[0].op == Op::hypot) contract_hypot(e);
    // Doubles are left as JavaScript rounds them.
    if (has_fma && is_sum(e.op) && e.type == Type::f32) contract_sum(e);
  });
}

}  // namespace kernelc::passes
