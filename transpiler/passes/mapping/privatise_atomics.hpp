// Threads that count into a small array all wait for the same few words of memory. Where no thread looks at the old
// values, a workgroup can count many cells into a copy in shared memory, and add that to the array once.
//
//   before: Atomics.add(bins, i, 1)
//   after:  clear copy; barrier; for each cell { Atomics.add(copy, i, 1) }; barrier; add copy to bins
#pragma once

#include <string>

#include "ir/ir.hpp"

namespace kernelc::passes::schedule {

/// Writes `main` and describes it, or declines with a remark and gives an empty string.
std::string privatise_atomics(ir::Module& module);

}  // namespace kernelc::passes::schedule
