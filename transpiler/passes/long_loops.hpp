// Loops that must be stopped, and loops that must not be.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

/// With Signature::turn_limit, counts a thread's turns, and past the limit fails the run and ends every loop.
void limit_turns(ir::Module& module);

/// Some drivers allow an invocation only so many turns, and then run each loop once, in silence. They count back edges,
/// so a long loop gets its body repeated. And since that only postpones it, a last loop of two turns checks that it
/// really ran twice.
///
///   before: loop c { body }
///   after:  loop c { body; if (!c) break; body; ... }
void outlast_loop_budget(ir::Module& module);

}  // namespace kernelc::passes
