// A result such as [id, distance] is stored as doubles, and the next kernel reads doubles as floats. Its fractions were
// floats to begin with, so an element that a float cannot hold is a whole number, and reading it fails the run.
//
//   before: pairs[i][0]
//   after:  checkedElement(i, 0)
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes::numbers {

void check_mixed_arrays(ir::Module& module);

}  // namespace kernelc::passes::numbers
