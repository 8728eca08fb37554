// The optimiser works on one piece of code with no calls, so that it sees through helpers.
//
//   before: y = half(a[x])
//   after:  block { v = a[x]; returned = v * 0.5; leave }; y = returned
#pragma once

#include <vector>

#include "ir/ir.hpp"

namespace kernelc::passes::schedule {

struct Inlined {
  ir::Block code;
  std::vector<ir::Variable*> results;  ///< Locals that stand for Module::results.
};

/// A copy of the kernel with variables of its own. A return becomes leaving a block.
Inlined inline_kernel(ir::Module& module);

}  // namespace kernelc::passes::schedule
