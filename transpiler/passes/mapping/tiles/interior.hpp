// Guards, clamps, wrap-arounds and tests for the edge matter only near the edge of the grid. The interior is found by
// trying: the range analysis is run for a smaller box of threads, and what it can then remove is counted.
//
//   before: a[max(x - 1, 0)]
//   after:  a[x - 1]        for x from 1
#pragma once

#include "ir/ir.hpp"
#include "passes/mapping/schedule.hpp"

namespace kernelc::passes::schedule {

/// All the cells that run.
inline Box region_of(const ir::Module& module) { return {.end = module.call->extent}; }

/// While it lives, the analyses take the thread to be inside the box.
class ThreadsWithin {
 public:
  ThreadsWithin(ir::Module& module, const Box& box);
  ThreadsWithin(const ThreadsWithin&) = delete;
  ThreadsWithin& operator=(const ThreadsWithin&) = delete;
  ThreadsWithin(ThreadsWithin&&) = delete;
  ThreadsWithin& operator=(ThreadsWithin&&) = delete;
  ~ThreadsWithin();

 private:
  ir::Module& module_;
  std::array<ir::Fact, 3> outer_;
};

/// Analyses code with no calls, and folds what that decides.
void simplify(ir::Module& module, ir::Block& code);

/// The largest box in which the code is as simple as it is well away from every edge.
Box find_interior(ir::Module& module, const ir::Block& code);

}  // namespace kernelc::passes::schedule
