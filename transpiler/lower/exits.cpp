// Memory: leaving several functions at once, as `throw` and a tail call do. The IR has no such jump, so a flag carries
// it:
//
//   f() { ...; hasFailed = true; return }        f(); if (hasFailed) return
#include "lower/memory.hpp"

namespace kernelc::lower {

Memory::Memory(ir::Builder& code, Inference& inference)
    : code(code),
      module(code.module),
      inference(inference),
      has_failed_(code.var("hasFailed", ir::boolean(false)).variable),
      has_logged_(code.var("hasLogged", ir::boolean(false)).variable) {}

void Memory::leave_calls(ir::Variable* flag) {
  code.set(read(flag), ir::boolean(true));
  code.give(ir::any(Type::number));
  exits.push_back(flag);
}

/// A function is pure unless it writes to a variable around it. This one stands for the log, and nothing reads it.
void Memory::note_effect() { code.set(read(has_logged_), ir::boolean(true)); }

}  // namespace kernelc::lower
