// Where each variable's values come from, whatever the order in which the code runs.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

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

  /// The variables that the expressions are computed from, through the loads and calls that `follows` accepts.
  [[nodiscard]] VariableSet sources_of(std::vector<const Expr*> work,
                                       const std::function<bool(const Expr&)>& follows = &Expr::is_scalar_load) const;

 private:
  void add(const Block& code, const Variable* result);

  std::unordered_map<const Variable*, std::vector<const Expr*>> values_;
};

}  // namespace kernelc::ir
