// Some drivers allow an invocation only so many turns, and then run each loop once, in silence. They count back edges,
// so a loop that needs it (see loop_budget.hpp) gets its body repeated. And since that only postpones it, a last loop
// of two turns checks that it really ran twice. Where the driver is not known, as in a page, there is only the check,
// so the shader stays small.
//   before: loop c { body }
//   after:  loop c { body; if (!c) break; body; ... }
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void outlast_loop_budget(ir::Module& module);

}  // namespace kernelc::passes
