// Decides, once, which float operations become one. The driver is allowed to fuse nothing (see precise.hpp), so a
// cell's bits do not depend on how it is later scheduled.
//
//   a * b + c  →  fma(a, b, c)        1 / sqrt(x)  →  inverse_sqrt(x)        x / 4  →  x * 0.25
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void contract_fma(ir::Module& module);

}  // namespace kernelc::passes
