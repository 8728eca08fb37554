// Estimates the time of a run from the figures of a Machine. It only has to rank schedules.
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

/// What one invocation does, with each loop's body counted for all its turns.
struct Work {
  double arithmetic = 0;
  double memory = 0;     ///< The load on the cache and on shared memory.
  double waits = 0;      ///< Trips to memory, one after another, that only other invocations can hide.
  double registers = 0;  ///< Values that live from one turn of a loop to the next.
  double size = 0;       ///< Operations in the code, each counted once.
};

/// What the driver will have to compile: index arithmetic mostly folds away, and a Math function is a whole routine.
int operations(const Block& block);
/// For one node, without its operands.
int operations(const Expr& e);

/// `lane` is the variable in which neighbouring invocations differ by one.
Work measure(Module& module, const Block& code, Variable* lane);

/// For `groups` workgroups of `size` such invocations.
double time_of(const Machine& machine, const Work& work, std::int64_t groups, int size);

/// A rough count of a cell's operations, for the module's call.
double estimate_work(const Module& module);

}  // namespace kernelc::passes
