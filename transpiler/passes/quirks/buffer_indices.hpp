// NVIDIA's compiler seems to lay out a buffer's elements as far as the largest constant index that it finds. With an
// index of two million, as in the first step of an unrolled binary search, it gives no answer in a minute. It also
// rejects a negative one, even on a path that is never taken. So such an index is hidden if the driver may work it out.
//
//   before: at = -1; sorted[at + 2097152]
//   after:  at = -1; sorted[hidden(at + 2097152)]
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

/// For code whose facts still hold, and in which each function has one call.
void hide_buffer_indices(Routines& routines);

}  // namespace kernelc::passes
