// Gives each `number` a machine type. Ranges (ir/analysis/ranges.hpp) say what a value can be, and demand
// (numbers/plan.hpp) what its uses need of it. Together they choose the cheapest type that still gives JavaScript's
// answer:
//
//   x * 0.5                   f32: nothing needs more
//   (h * 31 + c) | 0          i32, wrapping: only the low bits are read, and JavaScript's own sum is exact
//   (t[x] - t[0]) * 0.5       the difference in full, since it may cancel, and then f32
//   s * 16807 % 2147483647    a double, or two words: the remainder needs every bit
//
// Wide types are slow, so before it settles for one, the pass tries to narrow the ranges: by counting an accumulator's
// turns, by assuming bounds on sizes and scalars that the host will check, and by checking a counter at run time.
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

void infer_numbers(Module& module);

}  // namespace kernelc::passes
