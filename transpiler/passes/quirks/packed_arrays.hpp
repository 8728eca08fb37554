// NVIDIA's driver gives each element of a local array a register of four words, and has about 4,000 of them for all of
// a shader's arrays. Where they would not do, and there is no scratch buffer, as in a fragment shader, long arrays
// hold four words in each element.
//
//   before: float t[6000];  t[i]
//   after:  uvec4 t[1500];  uintBitsToFloat(t[i >> 2][i & 3])
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

/// For arrays of one axis, as the storage pass leaves them. Refuses what still passes Quirks::local_array_slots.
void pack_long_arrays(Routines& routines);

}  // namespace kernelc::passes
