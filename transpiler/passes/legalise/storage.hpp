// Arrays become what the target has, and the reflection gets its bindings. An input or output becomes a flat buffer or
// a packed texture, its narrow elements cut out of words. A local array loses all but one axis.
//
//   before: a[y][x]
//   after:  user_a[y * user_a_length1 + x]
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

void lower_storage(Routines& routines);

}  // namespace kernelc::passes
