// NVIDIA's compiler fails on some indices of a buffer that it can work out, so those are hidden from it:
//  - A large one. At two million, as in the first step of an unrolled binary search, it gave no answer in 40 seconds.
//  - A negative one, which it rejects even on a path that is never taken.
//  - One made from the counter of a short loop with jumps, which it can reject as "too complex".
// It can also crash on a loop that the optimiser unrolled, if that has breaks and a constant bound. So the bound is
// hidden too.
//
//   before: at = -1; sorted[at + 2097152]
//   after:  at = -1; sorted[hidden(at + 2097152)]
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

/// For code whose facts still hold, and in which each function has one call.
void hide_buffer_indices(Routines& routines);

}  // namespace kernelc::passes
