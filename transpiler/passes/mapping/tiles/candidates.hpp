// The layouts that are worth building for a box of cells.
#pragma once

#include <vector>

#include "kernelc/target.hpp"
#include "passes/mapping/schedule.hpp"

namespace kernelc::passes::schedule {

/// Each one's tile fits in the box.
std::vector<Layout> candidates_for(const Box& box, const Target& target, bool has_loops);

}  // namespace kernelc::passes::schedule
