// Where JavaScript shares an array, lowering sometimes copies it (see memory.hpp). That cannot be seen unless one of
// the two is written and the other is then read. This check follows every path and refuses such a kernel:
//
//   let v = [1, 2];  const u = [3, 4];  v = u;  v[0] = 5;  return u[0];
//
// Lowering leaves two notes, each with a height: the steps from an array or object down to the variable's cells.
//   overwrite v   v is given a value of that height; the note's value says whether all of v is
//   share v u     v and u are now copies of one thing of that height
#pragma once

#include "lower/value.hpp"

namespace kernelc::lower {

ir::Stmt overwrite_note(const Cell& cell, int height, Span span);
ir::Stmt share_note(ir::Variable* to, ir::Variable* from, int height, Span span);

/// Removes the notes. Throws CompileError.
void check_aliases(ir::Module& module);

}  // namespace kernelc::lower
