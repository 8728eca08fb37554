// A draw has only so many attachments. A fragment shader that needs more is drawn several times, and each draw keeps
// its own share of them. The draws are the layers of the run, so first_invocation's z says which one this is.
//
//   before: attachment0 = a;  ...;  attachment4 = e
//   after:  attachment0 = a;  ...;  if (draw == 1) attachment0 = e
#include "passes/legalise/legalise.hpp"
#include "passes/mapping/cells.hpp"

namespace kernelc::passes {

void split_into_draws(Module& module) {
  const int per_draw = module.target.limits.max_attachments;
  std::vector<Variable*> attachments;
  rewrite(module.entry->body, [&](Stmt& stmt, Block& out) {
    Variable* target = stmt.target.variable;
    if (!stmt.assigns() || target->space != AddressSpace::attachment) return out.push_back(std::move(stmt));
    attachments.push_back(target);  // `main` assigns them once each, in order.
    if (target->index < per_draw) return out.push_back(std::move(stmt));
    Builder code(module, out);
    code.when(equal(first_invocation(module, 2), integer(target->index / per_draw)),
              [&] { code.set(load(attachments.at(target->index % per_draw)), std::move(stmt.value)); });
  });
}

}  // namespace kernelc::passes
