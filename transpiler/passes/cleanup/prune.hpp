// Acts on the facts of analyse_ranges(): drops code that cannot run, tests whose answer is known and clamps that
// cannot bite, and marks the reads that need no guard.
//
//   before: if (x < 0) { ... }; a[max(x, 0)]        with x a thread coordinate
//   after:  a[x]
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

/// With `folds_integers`, an integer with one possible value becomes that constant, at the cost of its name.
void prune(Module& module, Function& root, bool folds_integers = false);

}  // namespace kernelc::passes
