// Tells the values that a driver can work out while it compiles from those that only a run can know.
#pragma once

#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {

/// The variable that a load names, or that stands for a call's result. Null for any other expression.
inline const Variable* source_of(const Expr& e) { return e.op == Op::call ? e.callee->result : e.variable; }

inline bool is_external(const Variable& v) { return !v.is_private() && v.space != AddressSpace::table; }

/// Visits each value that is assigned, returned or passed, with the variable that receives it.
template <typename Visit>
void for_each_definition(const std::vector<Function*>& functions, const Visit& visit) {
  for (Function* function : functions) {
    for_each_stmt(function->body, [&](Stmt& stmt) {
      const Variable* target = stmt.kind == Stmt::Kind::return_ ? function->result : stmt.target.variable;
      if (target != nullptr) visit(stmt.value, target);
    });
    for_each_expr(function->body, [&](Expr& e) {
      for (std::size_t i = 0; e.op == Op::call && i < e.args.size(); ++i) visit(e.args[i], e.callee->parameters[i]);
    });
  }
}

/// Adds each variable that is given a value which passes the test, until there are no more. The test may read `found`.
template <typename Test>
void find_receivers(const std::vector<Function*>& functions, VariableSet& found, const Test& test) {
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for_each_definition(functions, [&](const Expr& value, const Variable* target) {
      if (!found.contains(target) && test(value, *target)) has_grown = found.insert(target).second;
    });
  }
}

/// The values into which something from outside the shader flows.
class RunTimeValues {
 public:
  explicit RunTimeValues(const Module& module) : is_tuned_(module.reflection.fixed_groups != 0) {
    find_receivers(builtins::visible_functions(module), reached_, [&](const Expr& value, const Variable& target) {
      return target.space != AddressSpace::thread &&
             (includes(value) || any_node(value, [](const Expr& e) { return e.op == Op::random; }));
    });
  }

  [[nodiscard]] bool includes(const Expr& value) const {
    return any_node(value, [&](const Expr& e) {
      if (e.op == Op::opaque) return true;
      const Variable* source = source_of(e);
      // In a tuned shader, a cell on the grid's border may have a constant for a coordinate.
      if (source == nullptr || (is_tuned_ && source->space == AddressSpace::thread)) return false;
      return is_external(*source) || reached_.contains(source);
    });
  }

 private:
  bool is_tuned_;
  VariableSet reached_;
};

}  // namespace kernelc::passes::quirks
