// Tells the user what the optimiser did, in the remarks that `--explain` prints.
#pragma once

#include <string>

#include "passes/mapping/tiles/tiling.hpp"

namespace kernelc::passes::schedule {

std::string describe(const Layout& layout);

/// Remarks on the kernel, on each loop, and on each read that is staged or keeps its guard.
void explain(ir::Module& module, const ir::Block& cell, const Tiling& tiling, const Box& interior);

}  // namespace kernelc::passes::schedule
