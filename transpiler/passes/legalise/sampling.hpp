// A texture unit filters fast but roughly: it may blend in a neighbour of weight zero, which spoils the answer if that
// is NaN or huge, and its texels may be narrower than the elements. So `this.sample` takes the texture's word only
// between elements, and only if it is finite. Anywhere else it interpolates the array's own elements.
//
//   before: sample a, x
//   after:  v = texture(a, x) * scale + bias;  x is not whole and v is finite ? v : mix(a[floor x], a[ceil x])
//
// A host with no texture to offer gives a scale of NaN.
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

/// Afterwards a sample is the GPU's own: it takes texture coordinates, and gives a texel.
void expand_samples(Routines& routines);

}  // namespace kernelc::passes
