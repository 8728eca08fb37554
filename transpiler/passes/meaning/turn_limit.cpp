// No driver can stop a kernel that never ends. With Signature::turn_limit, a thread counts its turns, and past the
// limit fails the run and leaves every loop.
//   before: loop c { body }
//   after:  loop c { if (turnsLeft == 0) { fault; break }; turnsLeft -= 1; body }
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {

void limit_turns(Module& module) {
  const std::uint32_t limit = module.signature.turn_limit;
  if (limit == 0) return;
  Variable* turns = module.add_mutable("turnsLeft", Type::u32);
  for_each_stmt(module.kernel, [&](Stmt& loop) {
    if (!is_loop(loop)) return;
    Block body = std::exchange(loop.body, {});
    Builder code(module, loop.body);
    code.when(equal(load(turns), 0), [&] {
      code.fail(loop.span, fmt::format("this loop passed the limit of {} turns for a thread", limit),
                "check that it ends, or raise the turn limit");
      code.add(statement(Stmt::Kind::break_));
    });
    code.set(load(turns), load(turns) - 1);
    code.add(std::move(body));
    loop.max_turns = std::min<double>(loop.max_turns, limit);
  });
  prepend(module.kernel->body, assignment(turns, word(limit)));
}

}  // namespace kernelc::passes
