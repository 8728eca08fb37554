// Lowering copies a helper for every call. Copies that came out the same become one function again.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void merge_functions(ir::Module& module);

}  // namespace kernelc::passes
