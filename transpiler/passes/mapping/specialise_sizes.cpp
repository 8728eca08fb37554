#include "passes/mapping/specialise_sizes.hpp"

#include <unordered_map>

#include "passes/pass.hpp"

namespace kernelc::passes::schedule {

using namespace ir;

namespace {

/// The integer variables that indices and conditions are made from.
VariableSet shaping_variables(const Block& code) {
  std::vector<const Expr*> work;
  std::unordered_map<const Variable*, std::vector<const Expr*>> definitions;
  for_each_mention(code, [&](const Expr& e) {
    for (const Expr& index : e.args) work.push_back(&index);
  });
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (is_loop(stmt) || stmt.kind == Stmt::Kind::if_) work.push_back(&stmt.value);
    if (stmt.assigns()) definitions[stmt.target.variable].push_back(&stmt.value);
  });
  VariableSet found;
  while (!work.empty()) {
    const Expr* next = work.back();
    work.pop_back();
    for_each_node(*next, [&](const Expr& e) {
      if (!e.is_scalar_load() || !is_word(e.type) || !found.insert(e.variable).second) return;
      work.insert(work.end(), definitions[e.variable].begin(), definitions[e.variable].end());
    });
  }
  return found;
}

}  // namespace

void specialise_sizes(Module& module, const Block& code, const std::vector<int>& varying) {
  using Kind = Quantity::Kind;
  const auto pin = [&](const Quantity& quantity) {
    const double value = value_of(quantity, *module.call);
    module.assume(quantity, value, value);
  };
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis) {
    pin({.kind = Kind::output, .axis = axis});
    if (!module.signature.regional) continue;
    pin({.kind = Kind::origin, .axis = axis});
    pin({.kind = Kind::extent, .axis = axis});
  }
  const VariableSet shaping = shaping_variables(code);
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const bool is_steady =
        quantity.kind == Kind::scalar && shaping.contains(uniform) && std::ranges::count(varying, quantity.input) == 0;
    if (quantity.kind == Kind::length || is_steady) pin(quantity);
  }
}

}  // namespace kernelc::passes::schedule
