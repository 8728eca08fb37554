// Gives a shader that can fail its status output: a buffer on compute, one more attachment on fragment. The first fault
// is the one that is kept.
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

void report_faults(Routines& routines);

}  // namespace kernelc::passes
