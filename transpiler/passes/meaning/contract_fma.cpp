#include "passes/meaning/contract_fma.hpp"

#include <cmath>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

Expr negated(Expr e) {
  Fact fact = e.fact;
  std::swap(fact.low, fact.high);
  fact = {.low = -fact.low, .high = -fact.high, .grain = fact.grain, .may_be_nan = fact.may_be_nan};
  Expr result = -std::move(e);
  result.fact = fact;
  return result;
}

void fuse_multiply_add(Expr& sum) {
  // In `total + a * b`, the product is on the right; so that one goes first.
  const std::size_t side =
      sum.args[1].op == Op::multiply && (sum.op == Op::add || sum.args[0].op != Op::multiply) ? 1 : 0;
  if (sum.args[side].op != Op::multiply) return;
  std::vector<Expr> operands = std::move(sum.args[side].args);
  operands.push_back(std::move(sum.args[1 - side]));
  if (sum.op == Op::subtract) {
    Expr& subtracted = operands[side == 1 ? 0 : 2];
    subtracted = negated(std::move(subtracted));
  }
  sum.op = Op::fma;
  sum.args = std::move(operands);
}

void fuse_division(Expr& e) {
  const Expr& divisor = e.args[1];
  int exponent = 0;
  constexpr int safe_exponent = 100;
  if (divisor.is_constant() && std::abs(std::frexp(divisor.value, &exponent)) == 0.5 &&
      std::abs(exponent) < safe_exponent) {
    e.op = Op::multiply;
    e.args[1] = constant(e.type, 1 / divisor.value);
  } else if (e.type == Type::f32 && e.args[0].is(1) && divisor.op == Op::sqrt) {
    e.op = Op::inverse_sqrt;
    e.args = std::vector(std::move(e.args[1].args));
  }
}

}  // namespace

void contract_fma(Module& module) {
  for (Function* function : functions_from(module.kernel)) {
    for_each_expr(function->body, [&](Expr& e) {
      if (e.op == Op::divide && is_float(e.type)) fuse_division(e);
      // Doubles are left as JavaScript rounds them.
      if ((e.op == Op::add || e.op == Op::subtract) && e.type == Type::f32 && module.target.features.fused_multiply_add)
        fuse_multiply_add(e);
    });
  }
}

}  // namespace kernelc::passes
