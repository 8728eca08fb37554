// Within a stretch of straight code, reads each element once, and four adjacent ones as a vector where their addresses
// are known to be aligned. Adjacent results are written as vectors too.
//
//   before: s0 += a[4 * i]; s1 += a[4 * i + 1]; s0 += a[4 * i + 1]
//   after:  quad = a_by4[i]; s0 += quad.x; s1 += quad.y; s0 += quad.y
#pragma once

#include "passes/mapping/tiles/shared_tiles.hpp"

namespace kernelc::passes::schedule {

void vectorise_accesses(ir::Module& module, ir::Block& code, const Staged& staged);

}  // namespace kernelc::passes::schedule
