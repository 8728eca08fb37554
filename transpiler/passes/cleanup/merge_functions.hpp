// Lowering copies a helper for every call. Copies that came out the same become one function again.
//
//   before: twice(a) + twice_2(b)
//   after:  twice(a) + twice(b)
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

void merge_functions(Module& module);

}  // namespace kernelc::passes
