// A driver may regroup and fuse float arithmetic: it turns (1 + 1e8) - 1e8 into 1.
//
// GLSL 4 can forbid that, but only for what is assigned to a `precise` variable, so all arithmetic is made to be:
//
//   before: if (u * u > limit)
//   after:  precise float value = u * u; if (value > limit)
//
// The other dialects cannot. There, the operands of a subtraction or a division are hidden from the driver.
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

void make_precise(Routines& routines);

}  // namespace kernelc::passes
