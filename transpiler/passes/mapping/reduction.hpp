// Writes a `main` that folds a workgroup's cells into one value, so that a reduction needs no array the size of the
// grid. Each invocation folds its own cells pairwise, and then the workgroup folds its upper half into its lower half
// until one is left. The tree is the same with and without subgroups, and from run to run.
//
//   before: result[cell] = kernel(cell)
//   after:  partial = (kernel(c0) + kernel(c1)) + (kernel(c2) + kernel(c3)); fold partials; result[group] = partial
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void fuse_reduction(ir::Module& module);

}  // namespace kernelc::passes
