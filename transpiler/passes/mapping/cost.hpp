// Estimates the time of a run, in the time that one lane takes for one addition. It only has to rank schedules.
#pragma once

#include "ir/ir.hpp"
#include "passes/mapping/schedule.hpp"

namespace kernelc::passes::schedule {

/// What one invocation does, with each loop's body counted for all its turns.
struct Work {
  double arithmetic = 0;
  double memory = 0;     ///< The load on the cache and on shared memory.
  double waits = 0;      ///< Trips to memory, one after another, that only other invocations can hide.
  double registers = 0;  ///< Values that live from one turn of a loop to the next.
  double size = 0;       ///< Operations in the code, each counted once.

  [[nodiscard]] double total() const { return arithmetic + memory; }
};

/// What the driver will have to compile: index arithmetic mostly folds away, and a Math function is a whole routine.
int operations(const ir::Block& block);

/// `lane` is the variable in which neighbouring invocations differ by one.
Work measure(ir::Module& module, const ir::Block& code, ir::Variable* lane);

/// For `groups` workgroups of `size` such invocations.
double time_of(const Target& target, const Work& work, double groups, int size);

}  // namespace kernelc::passes::schedule
