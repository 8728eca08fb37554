// The two things that steer the optimiser: what work costs, and which layouts it tries. Neither can change a cell's
// value, so any device can run the schedules of any machine. The defaults are a large GPU's.
#pragma once

#include <limits>

namespace kernelc {

/// The cost model's figures. Times are multiples of what one lane takes for one addition.
struct Machine {
  double warp = 32;  ///< Lanes that run in lockstep.
  double processors = 128;
  double least_groups = 1;        ///< Fewer workgroups than this take no less time.
  double lanes_each = 128;        ///< That a processor runs at once.
  double resident_lanes = 2048;   ///< That it keeps waiting, to hide the latency of memory.
  double registers_each = 65536;  ///< That those lanes share.
  double most_registers = 240;    ///< A lane that needs more is several times slower.
  double spill = 0;               ///< The share by which each value that a loop carries slows the loop.
  double long_code = 8000;        ///< Code of this size counts double: it is slow to compile, and wastes registers.
  double launch = 24;             ///< For each invocation.
  double access = 0;              ///< For each read or write of an array, wherever it falls.
  double word = 0;                ///< For each word of it.
  double cache_line = 4;          ///< For each line of shared memory that a warp touches.
  double cache_misses = 2.5;      ///< How many times as much a line of an array costs.
  double latency = 500;           ///< Of a trip to memory.
  double overlap = 0.75;          ///< The share of the lesser of arithmetic and memory that the greater hides.
  double privatised_gain = 10;    ///< The speed-up from counting in shared memory.
};

/// Which layouts are built at all. A driver's compile time grows faster than the code, so these budgets limit that.
struct LayoutPolicy {
  bool shared_tiles = true;
  int code_budget = 3000;       ///< One cell's operations, times a block's cells, before any unrolling.
  int unroll_budget = 2200;     ///< The operations that a loop may be unrolled to, over all the block's cells.
  int long_loop_budget = 1300;  ///< Likewise, for a loop that is still a loop afterwards.
  double largest_code = 8000;   ///< The size of a block's finished code.
  int loopless_scale = 1;       ///< A block with no loop may have this many times the cells and the code.
  bool reads_texels = false;    ///< Inputs' vectors are read through buffer textures, where the target has them.
};

/// A software renderer runs eight lanes at a time, but reads and writes a buffer one lane after another.
inline constexpr Machine cpu_machine{.warp = 8,
                                     .processors = 1,
                                     .least_groups = 8,
                                     .lanes_each = 1,
                                     .most_registers = std::numeric_limits<double>::infinity(),
                                     .spill = 0.01,
                                     .long_code = std::numeric_limits<double>::infinity(),
                                     .launch = 60,
                                     .access = 30,
                                     .word = 10,
                                     .cache_line = 0,
                                     .latency = 0,
                                     .overlap = 0,
                                     .privatised_gain = 1};
/// Its shared memory is no faster than any other, and it compiles slowly. It fetches a texel for all its lanes at once,
/// which makes that several times as fast as reading a buffer. It runs both sides of every test, so each invocation
/// pays for the border's code too, and a stencil wants many cells to share that.
inline constexpr LayoutPolicy cpu_layouts{.shared_tiles = false,
                                          .code_budget = 500,
                                          .unroll_budget = 500,
                                          .long_loop_budget = 500,
                                          .largest_code = 800,
                                          .loopless_scale = 4,
                                          .reads_texels = true};

}  // namespace kernelc
