// An array has one type and one range for all its elements, and lives in slow memory on some GPUs. So an array that is
// only ever indexed by constants becomes separate variables, and one that only ever holds constants becomes a table.
//
//   before: v = [h, 0.5]; v[0] % 7
//   after:  v_0 = h; v_1 = 0.5; v_0 % 7        and h stays exact
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

void split_small_arrays(Module& module, Function& root);

}  // namespace kernelc::passes
