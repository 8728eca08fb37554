#include "passes/legalise/draws.hpp"

#include <vector>

#include "ir/walk.hpp"
#include "passes/mapping/cells.hpp"

namespace kernelc::passes {

using namespace ir;

void split_into_draws(Module& module) {
  const int per_draw = module.target.limits.max_attachments;
  std::vector<Variable*> attachments;
  for_each_stmt(module.entry->body, [&](const Stmt& stmt) {
    if (stmt.assigns() && stmt.target.variable->storage == Storage::attachment)
      attachments.push_back(stmt.target.variable);
  });
  if (std::ssize(attachments) <= per_draw) return;
  rewrite(module.entry->body, [&](Stmt& stmt, Block& out) {
    const Variable* target = stmt.target.variable;
    if (!stmt.assigns() || target->storage != Storage::attachment || target->index < per_draw)
      return out.push_back(std::move(stmt));
    Builder code(module, out);
    code.when(equal(first_invocation(module, 2), integer(target->index / per_draw)),
              [&] { code.set(load(attachments.at(target->index % per_draw)), std::move(stmt.value)); });
  });
}

}  // namespace kernelc::passes
