// NVIDIA's compiler follows a float that is made only of whole numbers back to them, along every path in turn. Each
// conditional update doubles the paths, so a binary search of 22 steps, written out, does not compile in a minute. A
// value with too many paths behind it is hidden, which ends the walk there.
//
//   before: if (c) { at += 8 };  if (d) { at += 4 };  ...
//   after:  if (c) { at += 8 };  if (d) { at = hidden(at + 4) };  ...
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

void cut_float_chains(Routines& routines, ir::Function& function);

}  // namespace kernelc::passes
