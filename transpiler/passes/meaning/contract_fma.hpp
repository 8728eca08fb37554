// Decides, once, which float operations become one. The driver is allowed to contract nothing (see precise.hpp), so a
// cell's bits do not depend on how it is later scheduled.
//
//   a * b + c  →  fma(a, b, c)        1 / sqrt(x)  →  inverse_sqrt(x)        x / 4  →  x * 0.25
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

void contract_fma(Module& module);

}  // namespace kernelc::passes
