// A result is a float by default, but a whole one must be stored exactly. Its range says which element type it needs:
//
//   return x * 0.5                    f32
//   return count                      f32, where count is at most 2^24
//   return Math.imul(a, b) >>> 0      u32
//   return s * 16807 % m              i53, where it may be NaN or pass 32 bits
//   return [id, distance]             f64, where id may pass 2^24
#pragma once

#include <vector>

#include "ir/ir.hpp"

namespace kernelc::passes::numbers {

/// The reflection's outputs, as the present facts would have them.
std::vector<Output> choose_outputs(const ir::Module& module);

}  // namespace kernelc::passes::numbers
