// Rewrites that several passes share.
#pragma once

#include "ir/build.hpp"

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

struct HoistContext {
  bool is_assigned;  ///< Only plain operations, and no call, lie between it and a variable of its own type.
  bool is_root;      ///< It is all that the statement evaluates.
};
using HoistTest = std::function<bool(const Expr&, HoistContext)>;

/// Gives chosen subexpressions a statement and a variable of their own. Conditional ones stay conditional:
///
///   before: x = c ? f(a) + 1 : 0
///   after:  if (c) { t = f(a); u = t + 1 } else { u = 0 };  x = u
///
/// A select that passes the test becomes an `if`.
void hoist(Module& module, Block& block, const HoistTest& test);

/// The body as a labelled block; or as it stands, if no `leave` skips any of it.
Block labelled_if_left(int label, Block body);

}  // namespace kernelc::ir
