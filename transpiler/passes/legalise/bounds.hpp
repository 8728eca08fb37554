// Guards each access that ranges could not prove inside, on just the axes in doubt.
//
//   before: a[y][x + 1]
//   after:  user_a_at(y, x + 1), which gives NaN (or what --bounds says) when an index is outside
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

void guard_accesses(Routines& routines);

}  // namespace kernelc::passes
