// Keeps counters and sums in 32 bits, where ranges alone would let them grow for ever.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes::numbers {

/// Analyses ranges, and again knowing that a variable which only takes steps moves at most its step times its loops'
/// turns: in `for (let i = 0; i < 9; i++) if (a[i] > 0) n++`, n stays under 10. Sets Stmt::max_turns.
void analyse_with_turns(ir::Module& module);

/// A counter that takes small steps in a loop of unknown length would need a wide type for a case that takes billions
/// of turns to reach. This fails the run there instead. Returns whether it added any such check.
bool check_counters(ir::Module& module);

}  // namespace kernelc::passes::numbers
