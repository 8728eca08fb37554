// Lowering copies a helper for every call. Copies that came out the same become one function again.
//
//   before: twice(a) + twice_2(b)
//   after:  twice(a) + twice(b)
#include <bit>

#include "passes/cleanup/cleanup.hpp"

namespace kernelc::passes {
namespace {

/// A function's code as a list of numbers, with its own variables counted in order of appearance.
std::vector<std::uint64_t> fingerprint(const Function& function) {
  std::vector<std::uint64_t> numbers;
  std::unordered_map<const Variable*, int> own;
  const auto add = [&](auto... values) { (numbers.push_back(static_cast<std::uint64_t>(values)), ...); };
  const auto add_variable = [&](const Variable* v) {
    add(v->space, v->type, v->element_count(), v->is_private() ? own.emplace(v, own.size()).first->second : v->id);
  };
  add(function.result != nullptr ? function.result->type : Type::none, function.parameters.size());
  std::ranges::for_each(function.parameters, add_variable);
  for_each_stmt(function.body, [&](const Stmt& stmt) {
    add(stmt.kind, stmt.body.size(), stmt.other.size());
    for_each_own_node(stmt, [&](const Expr& e) {
      add(e.op, e.type, e.args.size(), std::bit_cast<std::uint64_t>(e.value), std::bit_cast<std::uintptr_t>(e.callee));
      if (e.variable != nullptr) add_variable(e.variable);
    });
  });
  return numbers;
}

}  // namespace

void merge_functions(Module& module) {
  std::map<std::pair<std::string, std::vector<std::uint64_t>>, Function*> seen;
  std::unordered_map<const Function*, Function*> merged;
  for (Function* function : functions_from(module.entry)) {
    for_each_expr(function->body, [&](Expr& e) {
      if (e.op == Op::call) e.callee = merged.at(e.callee);
    });
    merged[function] = seen.try_emplace({function->name, fingerprint(*function)}, function).first->second;
    // The two have the same code, so if one is pure, the other's effects must have been removed as dead.
    merged[function]->is_pure = merged[function]->is_pure || function->is_pure;
  }
}

}  // namespace kernelc::passes
