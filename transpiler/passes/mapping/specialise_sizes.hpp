// A tuned shader serves one call's sizes, so it takes them as constants, and with them the scalars that shape its
// indices, branches and loops. The host checks each of these assumptions.
//
//   before: loop k < n { sum += scale * a[y * n + k] }
//   after:  loop k < 512 { sum += scale * a[y * 512 + k] }
#pragma once

#include <vector>

#include "ir/ir.hpp"

namespace kernelc::passes::schedule {

/// For code with no calls. The `varying` arguments, by position, stay uniforms.
void specialise_sizes(ir::Module& module, const ir::Block& code, const std::vector<int>& varying);

}  // namespace kernelc::passes::schedule
