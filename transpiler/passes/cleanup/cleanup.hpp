// The passes that only make code shorter, so that others need not take care to. Each is in the file named beside it,
// which starts with why it exists.
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

void remove_dead_code(Function& root);  // dead_code.cpp
void merge_functions(Module& module);   // merge_functions.cpp

/// With `folds_integers`, an integer with one possible value becomes that constant, at the cost of its name.
void prune(Module& module, Function& root, bool folds_integers = false);  // prune.cpp

}  // namespace kernelc::passes
