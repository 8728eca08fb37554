// A result may overwrite an input, and so save an array, if the two have one layout and each thread reads only its own
// cell of that input.
//
//   a[x] + b[0]    may overwrite a
//   a[x] + a[0]    may not: thread 0 could have written a[0] already
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

/// Sets Reflection::in_place if Signature::overwrites can be granted.
void decide_in_place(Module& module);

}  // namespace kernelc::passes
