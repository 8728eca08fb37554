// Writes out a loop's turns, so that reads in neighbouring turns stand side by side and can be shared or joined.
//
//   before: loop t < 2 { sum += a[x + t] }
//   after:  t = 0; sum += a[x + t]; t = 1; sum += a[x + t]
#pragma once

#include "ir/build.hpp"

namespace kernelc::passes::schedule {

/// Removes each counted loop that takes at most `budget` operations in all, innermost first.
void unroll_short_loops(ir::Module& module, ir::Block& code, int budget);

/// Writes out `factor` turns at a time of each innermost counted loop that is left, within the same budget. A loop
/// with no place in the source only finishes another's last few turns, and stays as it is.
void unroll_long_loops(ir::Module& module, ir::Block& code, int factor, int budget);

/// Adds one turn of a counted loop, at the given count.
void add_turn(ir::Builder& code, const ir::Stmt& loop, ir::Expr count);

}  // namespace kernelc::passes::schedule
