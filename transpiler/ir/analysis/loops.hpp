// What the passes need to know of loops, and the rewrites of a loop's form that they share.
#pragma once

#include <optional>

#include "ir/ir.hpp"

namespace kernelc::ir {

/// For `v = v + e` or `v = v - e`, the range of the change.
std::optional<Fact> step_of(const Stmt& stmt);

/// Sets Stmt::max_turns on every loop that `root` reaches, from the present facts.
void bound_turns(Function& root);

/// Moves the condition into the body, so that statements can stand before it.
void open_condition(Stmt& loop);

/// Turns the loop's own `break`s or `continue`s into leaving a block.
void replace_own_jumps(Block& loop_body, Stmt::Kind kind, int label);

/// Turns each `return` into leaving a block, with its value, if it has one, in `result`.
void replace_returns(Block& body, Variable* result, int label);

/// Turns each `continue` into leaving a block around the body, so that statements can follow the body.
void close_body(Module& module, Stmt& loop);

/// Gives every block in a copy of some code a label of its own.
void relabel(Module& module, Block& block);

}  // namespace kernelc::ir
