// NVIDIA's driver copies a helper for each way out of its caller, so its compile time doubles with each link in a chain
// of helpers that return early. The helpers of a long chain therefore get one return each.
//
//   before: if (a) return 1;  return next(x)
//   after:  block { if (a) { r = 1; leave };  r = next(x) };  return r
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {

int count_of(const Block& code, Stmt::Kind kind) {
  int count = 0;
  for_each_stmt(code, [&](const Stmt& stmt) { count += stmt.kind == kind ? 1 : 0; });
  return count;
}

void gather_returns(Module& module, Function& function) {
  Block body = std::exchange(function.body, {});
  Builder code(module, function.body);
  const Expr result = function.result != nullptr ? code.var("returned", any(function.result->type)) : Expr{};
  const int label = module.add_label();
  replace_returns(body, result.variable, label);
  code.add(labelled(label, std::move(body)));
  if (result.exists()) code.give(result);
}

void gather_chained_returns(Module& module) {
  constexpr double most_copies = 256;  // These compile in no time, and sixteen times as many in half a second.
  if (module.target.dialect == Dialect::wgsl) return;
  std::unordered_map<const Function*, double> copies;
  for (Function* function : functions_from(module.entry)) {
    double inner = 1;
    for_each_expr(function->body, [&](const Expr& e) {
      if (e.op == Op::call) inner = std::max(inner, copies.at(e.callee));
    });
    const int exits = count_of(function->body, Stmt::Kind::return_) + (falls_through(function->body) ? 1 : 0);
    const bool explodes = inner > 1 && exits > 1 && inner * exits > most_copies;
    if (explodes) gather_returns(module, *function);
    copies[function] = explodes ? inner : inner * exits;
  }
}

}  // namespace kernelc::passes::quirks
