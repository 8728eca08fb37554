#include "passes/cleanup/merge_functions.hpp"

#include <bit>
#include <map>
#include <unordered_map>

#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// A function's code as a list of numbers, with its own variables counted in order of appearance.
class Fingerprint {
 public:
  explicit Fingerprint(const Function& function) {
    add(function.result != nullptr ? function.result->type : Type::none);
    add(function.parameters.size());
    for (const Variable* parameter : function.parameters) add_variable(*parameter);
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      add(stmt.kind);
      add(stmt.body.size());
      add(stmt.other.size());
      for (const Expr* root : {&stmt.target, &stmt.value}) for_each_node(*root, [&](const Expr& e) { add_node(e); });
    });
  }

  std::vector<std::uint64_t> numbers;

 private:
  template <typename T>
  void add(T value) {
    numbers.push_back(static_cast<std::uint64_t>(value));
  }

  void add_variable(const Variable& variable) {
    const bool is_own = variable.is_private();
    add(variable.storage);
    add(variable.type);
    add(variable.element_count());
    add(is_own ? own_.try_emplace(&variable, own_.size()).first->second : static_cast<std::size_t>(variable.id));
  }

  void add_node(const Expr& e) {
    add(e.op);
    add(e.type);
    add(e.args.size());
    add(std::bit_cast<std::uint64_t>(e.value));
    add(std::bit_cast<std::uintptr_t>(e.callee));
    if (e.variable != nullptr) add_variable(*e.variable);
  }

  std::unordered_map<const Variable*, std::size_t> own_;
};

}  // namespace

void merge_functions(Module& module) {
  std::map<std::pair<std::string, std::vector<std::uint64_t>>, Function*> seen;
  std::unordered_map<const Function*, Function*> merged;
  for (Function* function : functions_from(module.entry)) {
    for_each_expr(function->body, [&](Expr& e) {
      if (e.op == Op::call) e.callee = merged.at(e.callee);
    });
    merged[function] = seen.try_emplace({function->name, Fingerprint(*function).numbers}, function).first->second;
  }
}

}  // namespace kernelc::passes
