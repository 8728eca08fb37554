// Code may keep a total in a variable or an array and later its mean, and no one type holds both. Such a variable gets
// a whole copy, which is set beside it and read wherever the value is known to be whole.
//
//   before: v = s * 16807; k = v % 7; v = v / 3
//   after:  t = s * 16807; v_whole = t; v = t; k = v_whole % 7; v = v_whole / 3
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {

void split_whole_variables(Module& module) {
  VariableSet inexact;
  std::vector<Variable*> large;
  for_each_expr(module.kernel, [&](const Expr& e) {
    if (e.op != Op::load || e.variable->space != AddressSpace::local) return;
    if (!e.fact.is_integral()) inexact.insert(e.variable);
    if (e.fact.is_integral() && !e.fact.in_float) large.push_back(e.variable);
  });
  std::unordered_map<const Variable*, Variable*> copies;
  for (Variable* variable : large) {
    if (inexact.erase(variable) != 0) (copies[variable] = module.copy_variable(*variable))->name += "_whole";
  }
  if (copies.empty()) return;
  for_each_expr(module.kernel, [&](Expr& e) {
    if (e.fact.is_integral() && copies.contains(e.variable)) e.variable = copies[e.variable];
  });
  insert_before_each(module, module.kernel, [&](Stmt& stmt, Builder& code) {
    if (!stmt.assigns() || !stmt.value.fact.is_integral() || !copies.contains(stmt.target.variable)) return;
    // Naming the operands lets the two assignments share the work.
    const auto name = [&](Expr& e) { e = code.let("stored", std::move(e)); };
    std::ranges::for_each(stmt.target.args, name);
    if (is_whole_array(stmt.value)) {
      std::ranges::for_each(stmt.value.args, name);
    } else if (stmt.value.op != Op::any) {
      name(stmt.value);
    }
    code.add(stmt);
    code.block().back().target.variable = copies[stmt.target.variable];
  });
}

}  // namespace kernelc::passes::numbers
