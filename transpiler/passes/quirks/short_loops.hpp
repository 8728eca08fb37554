// A loop up to a size or a scalar may be of any length, so a driver with a budget of loop passes gets its body many
// times over (see long_loops.hpp), and is slow to compile that. Most calls are far too small to need it. This pass
// assumes the loosest bound on those sizes that saves the most copies; a larger call then gets a shader of its own.
//   before: for (i < a.length) body          a.length is at most 2^30
//   after:  the same                         a.length is at most 32,768
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void assume_short_loops(ir::Module& module);

}  // namespace kernelc::passes
