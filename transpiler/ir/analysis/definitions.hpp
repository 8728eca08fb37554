// Where each variable's values come from, whatever the order in which the code runs.
#pragma once

#include "ir/walk.hpp"

namespace kernelc::ir {

class Definitions {
 public:
  explicit Definitions(const Block& code) { add(code, nullptr); }
  explicit Definitions(Function* root) {
    for (const Function* function : functions_from(root)) add(function->body, function->result);
  }

  /// What is assigned to a variable, passed to a parameter, or returned as a function's result.
  [[nodiscard]] const std::vector<const Expr*>& of(const Variable* variable) const;

  /// Looks through the local variables that have one definition, to the expression that they stand for.
  [[nodiscard]] const Expr& origin_of(const Expr& e) const {
    const bool is_name = e.is_scalar_load() && e.variable->is_private() && of(e.variable).size() == 1;
    return is_name ? origin_of(*of(e.variable).front()) : e;
  }

  /// The variables that the expressions are computed from, through the loads and calls that `follows` accepts.
  [[nodiscard]] VariableSet sources_of(std::vector<const Expr*> work,
                                       const std::function<bool(const Expr&)>& follows = &Expr::is_scalar_load) const;

 private:
  void add(const Block& code, const Variable* result);

  std::unordered_map<const Variable*, std::vector<const Expr*>> values_;
};

}  // namespace kernelc::ir
