// No driver can stop a kernel that never ends. With Signature::turn_limit, a thread counts its turns, and past the
// limit fails the run and leaves every loop.
//   before: loop c { body }
//   after:  loop c { if (turnsLeft == 0) { fault; break }; turnsLeft -= 1; body }
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

void limit_turns(Module& module);

}  // namespace kernelc::passes
