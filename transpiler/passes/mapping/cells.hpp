// The parts from which each schedule writes its `main`: which invocation this is, which cell stands at a position, how
// a cell is run and stored, and how much shared memory is left.
#pragma once

#include "kernelc/schedule.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes {

using schedule::Box;
using schedule::Tiles;
using Cell = std::array<Expr, 3>;  ///< Coordinates within the region that runs.

/// All the cells that run, for a module whose call is known.
inline Box region_of(const Module& module) { return {.end = module.call->extent}; }

/// While it lives, the analyses take the thread to be inside the box.
class ThreadsWithin {
 public:
  ThreadsWithin(Module& module, const Box& box);
  ThreadsWithin(const ThreadsWithin&) = delete;
  ThreadsWithin& operator=(const ThreadsWithin&) = delete;
  ~ThreadsWithin();

 private:
  Module& module_;
  std::array<Fact, 3> outer_;
};

/// The size of the kernel with its helpers, which each further call of it copies.
std::size_t kernel_size(const Module& module);

/// Makes an empty `main` the entry.
Block& start_main(Module& module, std::array<int, 3> workgroup);
/// The region's size on an axis.
Expr extent(Module& module, int axis);
Expr cell_count(Module& module);
/// Whether a position is that of a cell. Padding past 2^31 is negative, so they are compared as unsigned.
Expr is_below(Expr position, Expr count);
Expr builtin_axis(Module& module, Builtin which, int axis);
/// Where this piece of a run starts.
Expr first_invocation(Module& module, int axis);
/// A workgroup's number along x, counted over all the pieces of a run.
Expr group_number(Module& module);
Expr local_index(Module& module);
/// The cell at a position in a box, x running fastest.
Cell cell_at(Builder& code, const Expr& position, const Cell& box);
Cell region_cell_at(Builder& code, const Expr& position);
Expr position_of(Module& module, const Cell& cell);
/// Sets the thread's coordinates, and calls the kernel.
void run_cell(Builder& code, const Cell& cell);
/// A flat array of a compute shader's output.
Variable* output_array(Module& module, int output, Type type);
/// The value of one component of a result.
Expr result_component(const Module& module, int output, int component);
void store_results(Builder& code, Expr position);

/// A workgroup's shared memory, in words. WebGPU counts each variable's size rounded up to four of them.
struct SharedMemory {
  explicit SharedMemory(const Target& target) : room(target.limits.shared_bytes / 16 * 4) {}

  /// Makes room for a variable, or returns false if there is too little.
  bool reserve(int words);

  int room;
};

}  // namespace kernelc::passes
