#include "passes/numbers.hpp"

#include <unordered_map>

#include "ir/build.hpp"
#include "ir/walk.hpp"
#include "passes/dead_code.hpp"
#include "passes/numbers/assumptions.hpp"
#include "passes/numbers/counters.hpp"
#include "passes/numbers/plan.hpp"
#include "passes/numbers/retype.hpp"
#include "passes/prune.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// Minified code keeps a hash in a variable and later a fraction. Such a variable gets a whole twin, which is set
/// beside it and read wherever the value is known to be whole.
void add_whole_twins(Module& module) {
  const auto functions = functions_from(module.kernel);
  VariableSet inexact;
  std::vector<Variable*> large;
  for (Function* function : functions) {
    for_each_expr(function->body, [&](const Expr& e) {
      if (!e.is_scalar_load() || e.variable->storage != Storage::local) return;
      if (e.fact.grain != Grain::whole) inexact.insert(e.variable);
      if (e.fact.grain == Grain::whole && !e.fact.in_float) large.push_back(e.variable);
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
      if (e.fact.grain == Grain::whole && twins.contains(e.variable)) e.variable = twins[e.variable];
    });
    rewrite(function->body, [&](Stmt& stmt, Block& out) {
      if (stmt.assigns() && stmt.value.fact.grain == Grain::whole && twins.contains(stmt.target.variable)) {
        Expr twin = load(twins[stmt.target.variable]);
        twin.fact = stmt.value.fact;
        out.push_back(assignment(twin, std::exchange(stmt.value, twin), stmt.span));
      }
      out.push_back(std::move(stmt));
    });
  }
}

}  // namespace

void infer_numbers(Module& module) {
  const auto tidy = [&] {
    prune(module, *module.kernel);
    remove_dead_code(*module.kernel);
  };
  remove_dead_code(*module.kernel);
  numbers::analyse_with_turns(module);
  tidy();
  if (numbers::Plan(module).cost() > 0) {
    numbers::choose_assumptions(module);
    if (numbers::check_counters(module)) numbers::analyse_with_turns(module);
    tidy();
  }
  add_whole_twins(module);
  numbers::retype(module, numbers::Plan(module));
}

}  // namespace kernelc::passes
