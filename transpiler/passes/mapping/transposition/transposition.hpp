// In `a[x][y]`, neighbouring lanes read elements that are a whole row apart, so each read costs a warp 32 cache lines.
// Lanes that went down the grid's columns would read neighbours, but then write a row apart. So a workgroup goes over a
// square of cells twice, first down its columns and then along its rows, and a tile in shared memory carries values
// from the first pass to the second:
//
//   before: result[y][x] = kernel(x, y)
//   after:  tile[i][lane] = kernel(x0 + i, y0 + lane); barrier; result[y0 + i][x0 + lane] = tile[lane][i]
//
// If the kernel also reads along its rows, as in `a[x][y] + b[y][x]`, the tile carries only the transposed reads, and
// the rest of the kernel runs in the second pass.
#pragma once

#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {

/// One cell's code, with no calls, as simple as the call's sizes allow. It sets Module::results.
Function simplified_cell(Module& module);

/// The distance between two cells at which a read that is scattered for neighbouring cells moves least. It divides the
/// number of cells, and is 0 if there is no such distance.
std::int64_t find_row_length(Module& module, const Block& cell);

/// The cache lines that a warp touches for one read, in all the turns of its loops.
struct ReadCost {
  double along_row = 0;
  double down_column = 0;
  bool is_in_loop = false;

  /// A tile has room for one value of a read in each cell.
  [[nodiscard]] bool is_worth_carrying() const { return !is_in_loop && 2 * down_column < along_row; }
};

/// Leaves out the reads whose address comes from data.
std::map<const Expr*, ReadCost> read_costs(Module& module, const Block& cell, std::int64_t row_length);

}  // namespace kernelc::passes
