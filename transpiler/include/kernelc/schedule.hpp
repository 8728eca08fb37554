// A schedule says which invocation computes which cells, and never what a cell's value is. It is plain data, so it can
// be compared and kept on disk. passes/mapping/mapping.hpp says how to add a kind.
#pragma once

#include <string>
#include <variant>

#include "kernelc/reflection.hpp"

namespace kernelc {
namespace schedule {

/// Cells from `begin` up to `end`, within the region that runs.
struct Box {
  Extent begin{0, 0, 0};
  Extent end{1, 1, 1};

  [[nodiscard]] std::int64_t size(int axis) const { return end.at(axis) - begin.at(axis); }
  [[nodiscard]] std::int64_t cells() const { return size(0) * size(1) * size(2); }
  bool operator==(const Box&) const = default;
};

/// One cell for each invocation.
struct Plain {
  bool operator==(const Plain&) const = default;
};

/// An invocation computes a block of cells in registers, and a workgroup's blocks make a tile. A block has `rows`
/// adjacent rows in each of `layers` adjacent layers. Along x it has `runs` runs of `run` adjacent cells, and between
/// two runs lie those of the other lanes, so that neighbouring lanes touch neighbouring memory.
struct Tiles {
  int run = 1;
  int runs = 1;
  int rows = 1;
  int layers = 1;
  std::array<int, 3> lanes{32, 8, 1};  ///< The workgroup.
  int unroll = 4;                      ///< Turns of a long loop that are written out together.
  int depth = 0;                       ///< Turns whose reads are in shared memory at a time, in fours; 0 for none.
  bool prefetch = false;               ///< The next such turns are fetched while these are used.
  int row_length = 0;                  ///< Of the plane as which a line is tiled; 0 if the grid is tiled as it is.
  Box interior{};                      ///< The cells that the tiles are built for. The others run the plain kernel.

  [[nodiscard]] int block(int axis) const { return axis == 0 ? run * runs : axis == 1 ? rows : layers; }
  [[nodiscard]] int cells() const { return block(0) * block(1) * block(2); }
  [[nodiscard]] int tile(int axis) const { return block(axis) * lanes.at(axis); }
  [[nodiscard]] int invocations() const { return lanes[0] * lanes[1] * lanes[2]; }
  /// A bit for each axis on which the block, or the tile, has more than one cell.
  [[nodiscard]] int blocked_axes() const { return (block(0) > 1 ? 1 : 0) | (rows > 1 ? 2 : 0) | (layers > 1 ? 4 : 0); }
  [[nodiscard]] int tiled_axes() const { return (tile(0) > 1 ? 1 : 0) | (tile(1) > 1 ? 2 : 0) | (tile(2) > 1 ? 4 : 0); }
  bool operator==(const Tiles&) const = default;
};

/// A team of lanes works on one row of cells. It does the work that the row's cells share once, with its long loops
/// divided between the lanes, and then the lanes take the cells in turn.
struct Teams {
  int row_axes = 0;  ///< A bit for each axis on which a row's cells differ. With none, a row is a single cell.
  int teams = 1;     ///< In a workgroup.
  int lanes = 1;     ///< In a team.
  int turns = 16;    ///< The most turns of a loop, or cells of a row, that a lane takes at a time.
  int parts = 1;     ///< The teams that a row's cells are divided between. Each does the shared work for itself.
  bool interleaved =
      false;  ///< Neighbouring invocations belong to neighbouring teams, as suits the columns of a table.

  [[nodiscard]] int invocations() const { return teams * lanes; }
  bool operator==(const Teams&) const = default;
};

/// A workgroup folds a row of consecutive cells into one value.
struct Reduction {
  int cells_each = 1;
  bool operator==(const Reduction&) const = default;
};

/// The region's cells, in their order, are taken as rows of one length. A workgroup goes down the columns of a square
/// tile of them, and then along its rows.
struct Transposition {
  int row_length = 1;
  int side = 32;
  int lanes = 128;             ///< In a workgroup.
  bool carries_reads = false;  ///< It only reads down the columns. Otherwise it computes the results there too.
  bool operator==(const Transposition&) const = default;
};

/// One cell for each invocation. The workgroup reads the segments of arrays that its cells walk, a chunk at a time.
struct Segments {
  int lanes = 128;
  int reads = 8;  ///< The positions of a chunk that each lane reads.
  bool operator==(const Segments&) const = default;
};

/// A workgroup applies many cells' atomics to its own copy of an array, and adds the copy to the array once.
struct PrivatisedAtomics {
  int rounds = 1;
  int unroll = 1;  ///< Cells that an invocation runs in each round.
  bool operator==(const PrivatisedAtomics&) const = default;
};

}  // namespace schedule

using Schedule = std::variant<schedule::Plain, schedule::Tiles, schedule::Teams, schedule::Transposition,
                              schedule::Reduction, schedule::Segments, schedule::PrivatisedAtomics>;

/// In words, for the user.
std::string describe(const Schedule& schedule);

}  // namespace kernelc
