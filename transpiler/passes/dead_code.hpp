// Removes what cannot change a result: variables and parameters that nothing reads, and the statements that served
// only them. Lowering can then emit a selector or a tag without knowing whether it will be needed.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void remove_dead_code(ir::Function& root);

}  // namespace kernelc::passes
