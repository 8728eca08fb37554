// The steps from one cell's code to a tile's. They know no algorithm by name, only which thread axes each value depends
// on, and how each index moves with them and with the loop counters. No cell's own arithmetic changes, so neither do
// its bits. build_tiling() shows their order, and each one's file says why it exists.
#pragma once

#include "ir/analysis/dependence.hpp"
#include "passes/mapping/cost.hpp"
#include "passes/mapping/mapping.hpp"
#include "passes/mapping/normalise_loops.hpp"

namespace kernelc::passes {

/// Analyses code with no calls, and folds what that decides.
void simplify(Module& module, Block& code);
/// One cell's code as it is within a box, with counted loops.
Block specialised(Module& module, Block code, const Box& box);
/// The largest part of the `whole` grid in which the code is as simple as it is well away from every edge.
Box find_interior(Module& module, const Block& code, const Box& whole);

/// Rewrites a line's code for a plane, if it divides the thread into rows. Gives Tiles::row_length.
int fold_line(Module& module, Block& code);
/// The grid that is tiled, and one of its cells as the kernel knows it.
Box grid_of(const Module& module, int row_length);
Cell unfolded(const Tiles& layout, Cell cell);
/// For the tiles that cover `box`, of which this one starts at `corner`.
void share_quotients(Builder& before, Block& code, const Tiles& layout, const Box& box, const Cell& corner);
/// The code with each quotient of a thread axis taken for 0, to see what share_quotients() could bring.
Block without_quotients(Block code, int axis);

/// Removes each chosen counted loop that takes at most `budget` operations in all, innermost first.
void unroll_loops(Module& module, Block& code, int budget,
                  const std::function<bool(const Stmt& loop, int turns)>& is_chosen);
/// Chooses those with few turns.
void unroll_short_loops(Module& module, Block& code, int budget);
/// Writes out `factor` turns at a time of each innermost counted loop that is left, within the same budget. A loop
/// with no place in the source only finishes another's last few turns, and stays as it is.
void unroll_long_loops(Module& module, Block& code, int factor, int budget);
/// Adds one turn of a counted loop, at the given count.
void add_turn(Builder& code, const Stmt& loop, Expr count);

/// Whether a counted loop has a read that moves with its own counter, and with nothing else in `varying`.
bool walks_fixed_row(const Stmt& loop, VariableSet varying);
/// Unrolls the inner loops that walk the same elements in every turn of an outer one, if registers can hold them.
void unroll_fixed_rows(Module& module, Block& code, const Tiles& layout, int budget);
/// For normalised code with no labelled blocks. Returns whether it moved a read, and then facts are stale.
bool hoist_reads(Module& module, Block& code, const Tiles& layout);
/// For such code too, where a row is too long to be held. Returns whether it changed a loop.
bool jam_scans(Module& module, Block& code, const Tiles& layout, int budget);

/// For code with no labelled blocks. Facts are stale afterwards. Changes nothing if a read could then fail the run.
void if_convert(Module& module, Block& code, bool as_workgroup = false);

/// Where an invocation stands.
struct Position {
  Expr local;                ///< Its number in the workgroup.
  Variable* lane = nullptr;  ///< Its number along x.
  Cell corner{};             ///< The thread coordinates of the workgroup's first cell.
};

/// Code reads a shared tile by elements, but floats are stored as vectors of four. This maps the one to the other, or
/// to null for a tile that is stored as it is read.
using TileStorage = std::map<const Variable*, Variable*>;
/// For normalised code with no labelled blocks.
TileStorage share_tiles(Module& module, Block& code, const Tiles& layout, const Position& position);

/// `first` is the thread coordinates of the block's first cell.
Block coarsen(Module& module, Block code, const Tiles& layout, const Cell& first);
/// How far a block's column, row or layer is from its first.
Expr offset_in_block(const Tiles& layout, int axis, const Expr& number);
/// The operations() of one cell's code, each counted as often as coarsen() would write it.
int block_operations(const Block& code, const Tiles& layout);

/// Makes the conversion of an integer element part of its read, so that the float is what gets shared.
void read_integers_as_floats(Block& code);
void vectorise_accesses(Module& module, Block& code, const TileStorage& tiles);
/// The last step of vectorise_accesses().
void unpack_late(Module& module, Block& code);

struct Tiling {
  Box box;  ///< The cells that the tiles cover. The last tile on an axis may overlap the one before it.
  Extent tiles{};
  Variable* number = nullptr;  ///< The tile's, which `main` sets.
  Expr is_inside;              ///< Whether an invocation's block is in the interior, if the box reaches beyond that.
  Block start;                 ///< Works out where the invocation stands.
  Cell first;                  ///< The thread coordinates of an invocation's first cell.
  Block code;
  Work work;

  [[nodiscard]] std::int64_t count() const { return tiles[0] * tiles[1] * tiles[2]; }
};

// The rest take one cell's code from the module's entry.

/// Gives nothing where the layout does not suit the cell.
std::optional<Tiling> build_tiling(Module& module, const Tiles& layout);
/// Whether the cell can fail the run. A block then repeats its cells; see FaultMode.
bool can_fail(const Module& module);
/// Remarks on the kernel, on each loop, and on each read that keeps its guard.
void explain(Module& module, const Tiles& layout);

}  // namespace kernelc::passes
