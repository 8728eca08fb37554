// A driver inlines every call, and its compile time grows faster than the code that results. So where one large helper
// is called several times in a row, as for the normal of a distance field, the calls become the turns of one loop.
//   before: a = f(p); rest; b = f(q)
//   after:  for turn in 0, 1 { if (turn == 0) { x = p }; if (turn == 1) { a = r; rest; x = q }; r = f(x) }; b = r
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void roll_calls(ir::Module& module);

}  // namespace kernelc::passes
