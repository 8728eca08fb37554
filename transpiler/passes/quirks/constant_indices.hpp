// NVIDIA's driver rejects a shader in which it finds a constant index outside an array, even on a path that is never
// taken. It inlines, unrolls and folds first, so any index may turn out to be such a constant. Each index of an array
// that the shader declares is therefore clamped, which changes no access that runs.
//
//   before: if (i < 4) { v[i] = x }
//   after:  if (i < 4) { v[min(uint(i), 3)] = x }
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

/// For arrays of one axis, as the storage pass leaves them.
void clamp_local_indices(ir::Module& module);

}  // namespace kernelc::passes
