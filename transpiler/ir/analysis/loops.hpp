// How far a counter steps, and so how often a loop can turn.
#pragma once

#include "ir/rewrite.hpp"

namespace kernelc::ir {

/// For `v = v + e` or `v = v - e`, the range of the change.
std::optional<Fact> step_of(const Stmt& stmt);

/// Sets Stmt::max_turns on every loop that `root` reaches, from the present facts.
void bound_turns(Function& root);

}  // namespace kernelc::ir
