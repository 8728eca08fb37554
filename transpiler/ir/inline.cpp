#include "ir/inline.hpp"

namespace kernelc::ir {

void inline_calls(Module& module, Block& code, const InlineTest& is_chosen) {
  const auto is_inlined = [&](const Expr& e) { return e.op == Op::call && is_chosen(*e.callee); };
  hoist(module, code, [&](const Expr& e, HoistContext context) { return !context.is_root && is_inlined(e); });
  rewrite(code, [&](Stmt& stmt, Block& out) {
    if (is_inlined(stmt.value)) {
      const Function& callee = *stmt.value.callee;
      for (std::size_t i = 0; i < callee.parameters.size(); ++i)
        out.push_back(assignment(callee.parameters[i], std::move(stmt.value.args[i])));
      out.push_back(inlined_body(module, callee, is_chosen));
      if (!stmt.assigns()) return;
      stmt.value = load(callee.result);
    }
    out.push_back(std::move(stmt));
  });
}

Stmt inlined_body(Module& module, const Function& function, const InlineTest& is_chosen) {
  Stmt block = labelled(0, function.body);
  relabel(module, block.body);
  block.label = module.add_label();
  inline_calls(module, block.body, is_chosen);
  replace_returns(block.body, function.result, block.label);
  return block;
}

}  // namespace kernelc::ir
