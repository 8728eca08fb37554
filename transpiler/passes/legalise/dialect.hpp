// Rewrites what one dialect lacks, other than in its numbers. GLSL has only some of the atomics. WGSL refuses a
// constant that is not finite, and has no `?:`: its select() evaluates both arms, so one with a costly or faulting arm
// branches.
//
//   Atomics.sub(a, i, n)    →  Atomics.add(a, i, 0 - n)
//   Infinity                →  fromBits(0x7f800000)
//   v = c ? costly(x) : 0   →  if (c) { v = costly(x) } else { v = 0 }
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

void fit_dialect(Routines& routines);

}  // namespace kernelc::passes
