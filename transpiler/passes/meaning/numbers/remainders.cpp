// Programs for GPUs often write a remainder out, and divide by multiplying. Intervals cannot see that the result is
// small, so a hash or a generator that is built on it would seem to need doubles.
//
//   before: q = floor(n * (1 / 4096)); r = n - q * 4096      r may be anything
//   after:  q = floor_divide(n, 4096); r = n - q * 4096      r is marked as a remainder, so it is 0 to 4095
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {
namespace {

/// The variables that hold a floored quotient at this point of the code, with the expression of each.
using Quotients = std::unordered_map<const Variable*, const Expr*>;

bool is_floored_by_constant(const Expr& e) {
  return e.op == Op::floor_divide && e.args[0].fact.is_integral() && e.args[1].is_constant() && e.args[1].value >= 1 &&
         e.args[1].fact.fits_i32() &&
         !any_node(e, [](const Expr& n) { return n.op == Op::call || n.op == Op::atomic; });
}

/// Returns whether it changed anything. Scaling by a power of two is exact, so this is the same number.
bool divide_in_place_of_scaling(Expr& e) {
  if (e.op != Op::floor || e.args[0].op != Op::multiply) return false;
  for (const std::size_t side : {0, 1}) {
    const Expr& scale = e.args[0].args[side];
    const Expr& scaled = e.args[0].args[1 - side];
    const bool is_reciprocal =
        scale.is_constant() && is_power_of_two(scale.value) && scale.value < 1 && scale.value * i32_max > 1;
    if (!is_reciprocal || !scaled.fact.is_integral()) continue;
    e = with_fact(make(Op::floor_divide, e.type,
                       list(scaled, with_fact(number(1 / scale.value), Fact::of(1 / scale.value))), e.span),
                  e.fact);
    return true;
  }
  return false;
}

bool mark_if_remainder(Expr& e, const Quotients& quotients) {
  if (e.op != Op::subtract || e.args[1].op != Op::multiply) return false;
  for (const std::size_t side : {0, 1}) {
    const Expr* quotient = &e.args[1].args[side];
    if (quotient->is_scalar_load() && quotients.contains(quotient->variable))
      quotient = quotients.at(quotient->variable);
    if (!is_floored_by_constant(*quotient) || !e.args[1].args[1 - side].is(quotient->args[1].value) ||
        !same_code(quotient->args[0], e.args[0]))
      continue;
    e.value = quotient->args[1].value;
    return true;
  }
  return false;
}

bool mark_remainders(Block& block, Quotients quotients) {
  bool found = false;
  for (Stmt& stmt : block) {
    const auto forget_what_it_changes = [&] {
      VariableSet written;
      if (!quotients.empty()) collect_writes(stmt, written);
      std::erase_if(quotients,
                    [&](const auto& held) { return written.contains(held.first) || reads_any(*held.second, written); });
    };
    // A plain assignment reads before it writes. Any other statement may have changed a variable by the time it reads.
    const bool is_plain = stmt.assigns() && !any_node(stmt.value, [](const Expr& e) { return e.op == Op::call; });
    if (!is_plain) forget_what_it_changes();
    for_each_own_expr(stmt, [&](Expr& e) { found = mark_if_remainder(e, quotients) || found; });
    found = mark_remainders(stmt.body, quotients) || found;
    found = mark_remainders(stmt.other, quotients) || found;
    if (!is_plain) continue;
    forget_what_it_changes();
    if (stmt.target.is_scalar_load() && is_floored_by_constant(stmt.value) &&
        !reads_any(stmt.value, {stmt.target.variable}))
      quotients[stmt.target.variable] = &stmt.value;
  }
  return found;
}

}  // namespace

void find_remainders(Module& module) {
  bool changed = false;
  for_each_expr(module.kernel, [&](Expr& e) { changed = divide_in_place_of_scaling(e) || changed; });
  for (Function* function : functions_from(module.kernel)) changed = mark_remainders(function->body, {}) || changed;
  if (changed) analyse_with_turns(module);
}

void forget_remainders(Module& module) {
  for_each_expr(module.kernel, [](Expr& e) {
    if (e.op == Op::subtract) e.value = 0;
  });
}

}  // namespace kernelc::passes::numbers
