// `a[y * n + k]` passes 32 bits only for sizes that nobody has. This finds the loosest bounds on sizes and scalars
// under which the fewest numbers are wide, and lists them in the reflection. The host checks them at each call, and
// compiles again when one fails.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes::numbers {

/// Expects fresh facts, and leaves them so.
void choose_assumptions(ir::Module& module);

/// `3 ** n` is whole unless n is negative, so this assumes that it is not, where the call agrees.
/// It too expects fresh facts, and leaves them so.
void assume_natural_exponents(ir::Module& module);

}  // namespace kernelc::passes::numbers
