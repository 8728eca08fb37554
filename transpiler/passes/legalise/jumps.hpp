// No target has labelled blocks. Where it can, leaving one becomes an `else`; elsewhere it travels by a flag.
//
//   before: block { if (c) { a; leave }; b }
//   after:  if (c) { a } else { b }
//
//   before: block { loop { if (c) leave }; b }
//   after:  left = false; loop { if (c) { left = true; break } }; if (!left) { b }
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void remove_blocks(ir::Module& module, ir::Block& code);

/// Also leaves in each loop's step only what a `for` can hold, and ends each function that gives a value with a return.
void structure_jumps(ir::Module& module);

}  // namespace kernelc::passes
