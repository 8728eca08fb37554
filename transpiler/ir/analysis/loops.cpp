#include "ir/analysis/loops.hpp"

namespace kernelc::ir {
namespace {

/// The least that every turn moves the variable, if all turns move it one way.
double least_step(const Stmt& loop, const Variable* counter) {
  bool rises = false;
  bool falls = false;
  const auto is_irregular = [&](const Stmt& stmt) {
    if (has_effect(stmt.value) && writes_of({stmt}).contains(counter)) return true;
    if (!stmt.assigns() || stmt.target.variable != counter) return false;
    const auto step = step_of(stmt);
    rises = rises || (step && step->high > 0);
    falls = falls || (step && step->low < 0);
    return !step || (rises && falls);
  };
  if (any_stmt(loop.body, is_irregular) || any_stmt(loop.other, is_irregular)) return 0;
  double least = 0;
  for (const Block* block : {&loop.other, &loop.body}) {
    if (block == &loop.body && has_own_jump(loop.body, Stmt::Kind::continue_)) continue;
    for (const Stmt& stmt : *block) {
      const auto step = stmt.target.variable == counter ? step_of(stmt) : std::nullopt;
      if (step) least += rises ? step->low : -step->high;
    }
  }
  return least;
}

double turns_allowed_by(const Expr& condition, const Stmt& loop) {
  if (condition.op == Op::and_)
    return std::min(turns_allowed_by(condition.args[0], loop), turns_allowed_by(condition.args[1], loop));
  double turns = infinity;
  if (!is_comparison(condition.op)) return turns;
  for (const Expr& side : condition.args) {
    const Expr& counter = side.op == Op::convert ? side.args[0] : side;
    if (!counter.is_scalar_load() || !counter.variable->is_private() || !counter.fact.is_integral()) continue;
    const double step = least_step(loop, counter.variable);
    if (step >= 1 && !counter.fact.may_be_nan)
      turns = std::min(turns, std::floor((counter.fact.high - counter.fact.low) / step));
  }
  return std::max(turns, 0.0);
}

}  // namespace

std::optional<Fact> step_of(const Stmt& stmt) {
  const Expr& value = stmt.value;
  if (!stmt.assigns() || !stmt.target.args.empty() || !is_sum(value.op)) return std::nullopt;
  const auto is_target = [&](const Expr& e) { return e.is_scalar_load() && e.variable == stmt.target.variable; };
  const bool target_first = is_target(value.args[0]);
  if (!target_first && (value.op == Op::subtract || !is_target(value.args[1]))) return std::nullopt;
  const Fact& change = value.args[target_first ? 1 : 0].fact;
  if (!change.is_integral() || !change.has_range()) return std::nullopt;
  return value.op == Op::add ? Fact::whole(change.low, change.high) : Fact::whole(-change.high, -change.low);
}

void bound_turns(Function& root) {
  for_each_stmt(&root, [](Stmt& stmt) {
    if (is_loop(stmt)) stmt.max_turns = turns_allowed_by(stmt.value, stmt);
  });
}

}  // namespace kernelc::ir
