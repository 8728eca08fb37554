#include "ir/analysis/definitions.hpp"

namespace kernelc::ir {

void Definitions::add(const Block& code, const Variable* result) {
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (stmt.assigns()) values_[stmt.target.variable].push_back(&stmt.value);
    if (stmt.kind == Stmt::Kind::return_ && result != nullptr) values_[result].push_back(&stmt.value);
  });
  for_each_expr(code, [&](const Expr& e) {
    if (e.op != Op::call) return;
    for (std::size_t i = 0; i < e.args.size(); ++i) values_[e.callee->parameters[i]].push_back(&e.args[i]);
  });
}

const std::vector<const Expr*>& Definitions::of(const Variable* variable) const {
  static const std::vector<const Expr*> none;
  const auto found = values_.find(variable);
  return found != values_.end() ? found->second : none;
}

VariableSet Definitions::sources_of(std::vector<const Expr*> work,
                                    const std::function<bool(const Expr&)>& follows) const {
  VariableSet found;
  while (!work.empty()) {
    const Expr* next = work.back();
    work.pop_back();
    for_each_node(*next, [&](const Expr& e) {
      const Variable* source = e.op == Op::call ? e.callee->result : e.variable;
      if (source != nullptr && follows(e) && found.insert(source).second)
        work.insert(work.end(), of(source).begin(), of(source).end());
    });
  }
  return found;
}

}  // namespace kernelc::ir
