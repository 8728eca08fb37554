// Removes what cannot change a result: variables and parameters that nothing reads, and the statements that served
// only them. Lowering can then emit a selector or a tag without knowing whether it will be needed.
//
//   before: tag = 0; if (c) { tag = 1 }; result = x
//   after:  result = x
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

void remove_dead_code(Function& root);

}  // namespace kernelc::passes
