// Mesa 22's llvmpipe clears a local array with one store for each element, and its compile time grows with the square
// of their number: 20 seconds for 8,000. NVIDIA's driver rejects more than about 4,000. So a long array gets a part of
// a storage buffer instead. The host makes that buffer for a few workgroups, and dispatches no more at once.
//
//   before: int t[8000];  t[i] = v
//   after:  scratch[scratchStart + i * workgroupSize] = uint(v)
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void move_long_arrays_to_scratch(ir::Module& module);

}  // namespace kernelc::passes
