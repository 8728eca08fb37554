#include "passes/meaning/turn_limit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

void limit_turns(Module& module) {
  if (module.signature.turn_limit == 0) return;
  Variable* turns = module.add_variable("turnsLeft", Type::u32);
  turns->is_mutable = true;
  for (Function* function : functions_from(module.kernel)) {
    for_each_stmt(function->body, [&](Stmt& loop) {
      if (loop.kind != Stmt::Kind::loop) return;
      Block body;
      Builder code(module, body);
      code.when(equal(load(turns), 0), [&] {
        const int site = module.add_fault(
            loop.span, fmt::format("this loop passed the limit of {} turns for a thread", module.signature.turn_limit),
            "check that it ends, or raise the turn limit");
        code.add(fault(integer(site), integer(0)));
        code.add(statement(Stmt::Kind::break_));
      });
      code.set(load(turns), load(turns) - 1);
      code.add(std::move(loop.body));
      loop.body = std::move(body);
      loop.max_turns = std::min<double>(loop.max_turns, module.signature.turn_limit);
    });
  }
  module.kernel->body.insert(module.kernel->body.begin(), assignment(turns, word(module.signature.turn_limit)));
}

}  // namespace kernelc::passes
