// A rotation takes the sine and the cosine of one angle, and one routine gives both. A driver inlines each call and
// does not merge the copies, since they branch. So a second call with the same angle takes the first one's result.
//
//   before: c = sineCosine(a).y; s = sineCosine(a).x
//   after:  both = sineCosine(a); c = both.y; s = both.x
#pragma once

#include <string_view>

#include "ir/ir.hpp"

namespace kernelc::passes::builtins {

inline constexpr std::string_view sine_cosine_routine = "sineCosine";

void share_sine_pairs(ir::Module& module, ir::Block& block);

}  // namespace kernelc::passes::builtins
