#include "passes/meaning/numbers/split_variables.hpp"

#include <unordered_map>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes::numbers {

using namespace ir;

namespace {

/// Gives the twin what the statement is about to assign, and lets the two share the work.
void assign_twin(Builder code, Stmt& stmt, Variable* twin) {
  const auto name = [&](Expr& e) { e = code.let("stored", std::move(e)); };
  std::ranges::for_each(stmt.target.args, name);
  if (stmt.value.op == Op::array || stmt.value.op == Op::fill) {
    std::ranges::for_each(stmt.value.args, name);
  } else if (stmt.value.op != Op::any) {
    name(stmt.value);
  }
  Stmt copy = stmt;
  copy.target.variable = twin;
  code.add(std::move(copy));
}

}  // namespace

void split_whole_variables(Module& module) {
  const auto functions = functions_from(module.kernel);
  VariableSet inexact;
  std::vector<Variable*> large;
  for (Function* function : functions) {
    for_each_expr(function->body, [&](const Expr& e) {
      if (e.op != Op::load || e.variable->storage != Storage::local) return;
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
      if (stmt.assigns() && stmt.value.fact.is_integral() && twins.contains(stmt.target.variable))
        assign_twin(Builder(module, out), stmt, twins[stmt.target.variable]);
      out.push_back(std::move(stmt));
    });
  }
}

}  // namespace kernelc::passes::numbers
