// Shares a driver's budget of loop passes among a shader's loops. A pass is one trip through a loop's body as the
// driver sees it, so a body that is written out n times needs an nth of the passes. Copies are dear to compile, and so
// only the loops that would overrun their share get any.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/ir.hpp"

namespace kernelc::passes {

struct LoopPlan {
  double passes = 0;                       ///< The most that an invocation makes through all its loops, as they stand.
  std::vector<const ir::Stmt*> outermost;  ///< The loops that stand in no other, in the order in which they run.
  std::unordered_map<const ir::Stmt*, int> copies;  ///< How often to write out a body, where that is more than once.
};

/// From each loop's Stmt::max_turns.
LoopPlan plan_loops(const ir::Function& root, int budget);

}  // namespace kernelc::passes
