// A read outside an array gives NaN, which a word cannot hold, so each doubtful read of integers costs a float or a
// double. Most are inside for the call at hand, and this assumes what makes them so. The host checks it at each call.
//
//   ids[this.thread.x]      assumes output.x - 1 < ids.length
//   table[byte]             assumes 255 < table.length
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes::numbers {

/// So that `i < n` gives i the limit n - 1, as `i < a.length` does.
void let_scalars_be_limits(ir::Module& module);

/// Expects fresh facts, and leaves them so.
void assume_integer_reads_inside(ir::Module& module);

}  // namespace kernelc::passes::numbers
