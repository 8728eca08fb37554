// Declares each variable in the innermost block that holds all its uses, at its first assignment where it can. One that
// several functions name becomes a global, which is safe since nothing recurses.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

/// A declaration's label is 1 if only the loop that follows it uses the variable.
void place_variables(ir::Module& module);

}  // namespace kernelc::passes
