// The optimiser works on one piece of code with no calls, so that it sees through helpers.
//
//   before: y = half(a[x])
//   after:  block { v = a[x]; returned = v * 0.5; leave }; y = returned
#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {
namespace {

Block inlined(Module& module, const Function& function) {
  Block body = function.body;
  relabel(module, body);
  const int label = module.add_label();
  hoist(module, body, [](const Expr& e, HoistContext context) { return e.op == Op::call && !context.is_root; });
  replace_returns(body, function.result, label);
  rewrite(body, [&](Stmt& stmt, Block& out) {
    if (stmt.value.op == Op::call) {
      const Function& callee = *stmt.value.callee;
      for (std::size_t i = 0; i < callee.parameters.size(); ++i)
        out.push_back(assignment(callee.parameters[i], std::move(stmt.value.args[i])));
      append(out, inlined(module, callee));
      if (!stmt.assigns()) return;
      stmt.value = load(callee.result);
    }
    out.push_back(std::move(stmt));
  });
  return block_of(labelled(label, std::move(body)));
}

}  // namespace

Inlined inline_kernel(Module& module) {
  std::unordered_map<const Variable*, Variable*> copies;
  const auto copy_of = [&](const Variable* variable) {
    Variable*& copy = copies[variable];
    if (copy == nullptr) (copy = module.copy_variable(*variable))->space = AddressSpace::local;
    return copy;
  };
  Inlined result{.code = inlined(module, *module.kernel)};
  for_each_mention(result.code, [&](Expr& e) {
    if (e.variable->is_private()) e.variable = copy_of(e.variable);
  });
  for (const Variable* original : module.results) result.results.push_back(copy_of(original));
  return result;
}

}  // namespace kernelc::passes
