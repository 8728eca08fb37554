// A shader's result is a variable, not a returned value. Helpers keep their returns.
//
//   before: if (c) { return 0 }; return x
//   after:  if (c) { kernelResult = 0; return }; kernelResult = x
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

void store_returns(Module& module);

}  // namespace kernelc::passes
