// Cells cannot run in step through a branch that they take differently. Where such a branch hides reads that they could
// share, all cells run it, and only those that took it keep what it computed:
//
//   before: if (j != x) { d = a[j] - p; sum += d }
//   after:  taken = j != x; d = a[j] - p; next = sum + d; sum = taken ? next : sum
//
// A branch with a loop in it is still skipped when no cell of the block takes it. With `as_workgroup`, the whole
// workgroup votes, so that the loop can hold barriers.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes::schedule {

/// For code with no labelled blocks. Facts are stale afterwards. Changes nothing if a read could then fail the run.
void speculate(ir::Module& module, ir::Block& code, bool as_workgroup = false);

}  // namespace kernelc::passes::schedule
