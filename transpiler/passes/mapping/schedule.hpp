// A schedule, as plain data.
#pragma once

#include <array>

#include "kernelc/reflection.hpp"

namespace kernelc::passes::schedule {

/// Cells from `begin` up to `end`, within the region that runs.
struct Box {
  Extent begin{0, 0, 0};
  Extent end{1, 1, 1};

  [[nodiscard]] std::int64_t size(int axis) const { return end.at(axis) - begin.at(axis); }
  [[nodiscard]] std::int64_t cells() const { return size(0) * size(1) * size(2); }
};

/// An invocation's block has `rows` adjacent rows. Along x it has `runs` runs of `run` adjacent cells, and between two
/// runs lie those of the other lanes, so that neighbouring lanes touch neighbouring memory.
struct Layout {
  int run = 1;
  int runs = 1;
  int rows = 1;
  std::array<int, 2> lanes{32, 8};  ///< The workgroup.
  int unroll = 4;                   ///< Turns of a long loop that are written out together.
  int depth = 0;                    ///< Turns whose reads are staged in shared memory at a time; 0 for none.
  bool prefetch = false;            ///< The next stage is read while this one is used.

  [[nodiscard]] int block(int axis) const { return axis == 0 ? run * runs : rows; }
  [[nodiscard]] int cells() const { return block(0) * block(1); }
  [[nodiscard]] int tile(int axis) const { return block(axis) * lanes.at(axis); }
  [[nodiscard]] int invocations() const { return lanes[0] * lanes[1]; }
  /// A bit for each axis on which the block has more than one cell.
  [[nodiscard]] int blocked_axes() const { return (block(0) > 1 ? 1 : 0) | (block(1) > 1 ? 2 : 0); }
  /// How far a block's i-th cell on an axis is from its first.
  [[nodiscard]] int offset(int axis, int i) const { return axis == 0 ? i / run * run * lanes[0] + i % run : i; }

  bool operator==(const Layout&) const = default;
};

}  // namespace kernelc::passes::schedule
