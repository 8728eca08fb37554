// Learns of every expression whether it is whole, its range, and whether it may be NaN, by abstract interpretation.
// It follows calls, and narrows a variable on each side of a comparison:
//
//   for (let i = 0; i < a.length; i++) a[i]      i is whole, at least 0, and at most a.length - 1
#pragma once

#include "ir/ir.hpp"

namespace kernelc::ir {

/// Bounds that a variable is known never to pass, beyond what the analysis can see.
using Caps = std::unordered_map<const Variable*, Fact>;

/// Sets Expr::fact and Stmt::is_reached, in `root` and all that it calls.
void analyse_ranges(Module& module, Function& root, const Caps& caps = {});

}  // namespace kernelc::ir
