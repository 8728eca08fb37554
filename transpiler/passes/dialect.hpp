// What one dialect lacks, other than in its numbers.
//
// GLSL has only some of the atomics. WGSL has no `?:`, and its select() evaluates both arms, so one with a costly or
// faulting arm becomes an `if`. It also refuses a constant that is not finite, so that is made from its bits at run
// time.
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

void fit_dialect(Routines& routines);

}  // namespace kernelc::passes
