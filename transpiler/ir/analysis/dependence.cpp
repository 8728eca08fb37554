#include "ir/analysis/dependence.hpp"

namespace kernelc::ir {

Dependence::Dependence(const Block& code, Axes blocked, Axes of_arrays) : blocked_(blocked), of_arrays_(of_arrays) {
  int next = 0;
  number(code, next);
  std::vector<std::pair<const Stmt*, Axes>> around;
  while (spread(code, around)) {
  }
}

void Dependence::number(const Block& block, int& next) {
  for (const Stmt& stmt : block) {
    const int position = next++;
    for_each_own_node(stmt, [&](const Expr& e) {
      if (e.variable != nullptr) mentions_.try_emplace(e.variable, position, 0).first->second.second = position;
    });
    if (stmt.assigns()) continue;
    number(stmt.body, next);
    number(stmt.other, next);
    insides_[&stmt] = {position + 1, next - 1};
  }
}

bool Dependence::spread(const Block& block, std::vector<std::pair<const Stmt*, Axes>>& around) {
  bool grew = false;
  for (const Stmt& stmt : block) {
    if (!stmt.assigns()) {
      around.emplace_back(&stmt, of_control(stmt));
      grew = spread(stmt.body, around) || grew;
      grew = spread(stmt.other, around) || grew;
      around.pop_back();
      continue;
    }
    const Variable* target = stmt.target.variable;
    if (!target->is_private()) continue;
    Axes axes = of(stmt.target) | of(stmt.value);
    for (const auto& [control, its_axes] : around)
      axes |= its_axes != 0 && !is_private_to(target, *control) ? its_axes : 0;
    grew = std::exchange(axes_[target], axes) != axes || grew;
  }
  return grew;
}

Axes Dependence::of(const Variable* variable) const {
  if (variable->space == AddressSpace::thread) return 1 << variable->index;
  const auto found = axes_.find(variable);
  return (found == axes_.end() ? 0 : found->second) | (variable->is_private() && variable->rank() > 0 ? of_arrays_ : 0);
}

Axes Dependence::of(const Expr& e) const {
  Axes axes = e.variable != nullptr ? of(e.variable) : 0;
  for (const Expr& arg : e.args) axes |= of(arg);
  return e.op == Op::any_cell ? axes & ~blocked_ : axes;
}

Axes Dependence::of_control(const Stmt& stmt) const {
  const Axes own = of(stmt.value);
  return is_loop(stmt) ? own | of_jumps(stmt.body, 0) | of_jumps(stmt.other, 0) : own;
}

Axes Dependence::of_jumps(const Block& body, Axes around) const {
  Axes axes = 0;
  for (const Stmt& stmt : body) {
    if (stmt.is_jump()) axes |= around;
    if (stmt.kind != Stmt::Kind::if_) continue;
    const Axes within = around | of(stmt.value);
    axes |= of_jumps(stmt.body, within) | of_jumps(stmt.other, within);
  }
  return axes;
}

bool Dependence::is_private_to(const Variable* variable, const Stmt& stmt) const {
  const auto [first_mention, last_mention] = mentions_.at(variable);
  const auto [first_inside, last_inside] = insides_.at(&stmt);
  return first_mention >= first_inside && last_mention <= last_inside;
}

}  // namespace kernelc::ir
