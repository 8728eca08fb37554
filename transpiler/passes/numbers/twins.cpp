#include "passes/numbers/twins.hpp"

#include <unordered_map>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes::numbers {

using namespace ir;

void add_whole_twins(Module& module) {
  const auto functions = functions_from(module.kernel);
  VariableSet inexact;
  std::vector<Variable*> large;
  for (Function* function : functions) {
    for_each_expr(function->body, [&](const Expr& e) {
      if (!e.is_scalar_load() || e.variable->storage != Storage::local) return;
      if (!e.fact.is_integral()) inexact.insert(e.variable);
      if (e.fact.is_integral() && !e.fact.in_float) large.push_back(e.variable);
    });
  }
  std::unordered_map<const Variable*, Variable*> twins;
  for (Variable* variable : large) {
    if (!inexact.contains(variable) || twins.contains(variable)) continue;
    (twins[variable] = module.copy_variable(*variable))->name += "_whole";
  }
  if (twins.empty()) return;
  for (Function* function : functions) {
    for_each_expr(function->body, [&](Expr& e) {
      if (e.fact.is_integral() && twins.contains(e.variable)) e.variable = twins[e.variable];
    });
    rewrite(function->body, [&](Stmt& stmt, Block& out) {
      if (stmt.assigns() && stmt.value.fact.is_integral() && twins.contains(stmt.target.variable)) {
        Expr twin = load(twins[stmt.target.variable]);
        twin.fact = stmt.value.fact;
        out.push_back(assignment(twin, std::exchange(stmt.value, twin), stmt.span));
      }
      out.push_back(std::move(stmt));
    });
  }
}

}  // namespace kernelc::passes::numbers
