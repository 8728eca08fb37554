// Code may keep a total in a variable or an array and later its mean, and no one type holds both. Such a variable gets
// a whole twin, which is set beside it and read wherever the value is known to be whole.
//
//   before: v = s * 16807; k = v % 7; v = v / 3
//   after:  t = s * 16807; v_whole = t; v = t; k = v_whole % 7; v = v_whole / 3
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes::numbers {

void split_whole_variables(ir::Module& module);

}  // namespace kernelc::passes::numbers
