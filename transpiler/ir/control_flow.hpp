// Rewrites of loops and jumps that several passes share.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::ir {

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
