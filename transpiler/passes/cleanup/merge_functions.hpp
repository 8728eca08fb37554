// Lowering copies a helper for every call. Copies that came out the same become one function again.
//
//   before: twice(a) + twice_2(b)
//   after:  twice(a) + twice(b)
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void merge_functions(ir::Module& module);

}  // namespace kernelc::passes
