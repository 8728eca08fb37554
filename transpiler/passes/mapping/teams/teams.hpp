// The steps from one cell's code to a team's. A team is some lanes of a workgroup that work on one row together.
//
// A row is all the cells that differ only on Teams::row_axes. For softmax that is a row of the matrix, and for the
// product of a matrix and a vector it is a single cell. The code that is the same for the whole row is hoisted out of
// its cells. The team divides that code's long loops between its lanes, and then the row's cells.
#pragma once

#include <variant>

#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {

using schedule::Teams;

/// For specialised code with no labelled blocks, under a ThreadsWithin.
void speculate_loops(Module& module, Block& code);
/// The most that an invocation makes.
double passes_through_loops(const Block& code);

/// A kernel in two parts. The second reads the first's variables, and changes none of them.
struct RowCode {
  Block row;
  Block cell;
  Box grid{};  ///< The region, or the plane that a flat region stands for.

  /// The grid, with a size of 1 on all other axes.
  [[nodiscard]] Box along(Axes axes) const;
};

/// A kernel with nothing in its row yet. It has no calls or labelled blocks, has counted loops, and ends in its stores.
RowCode flattened_kernel(Module& module);
/// Gives nothing if the two parts cannot be told apart, or if the row has no loop.
std::optional<RowCode> hoist_row_work(Module& module, const RowCode& flattened, Axes row_axes);

/// A counted loop's body in two parts.
struct SplitLoop {
  Block terms;                    ///< Needs nothing from earlier turns, so any lane can run it, at any time.
  Block recurrence;               ///< Must run turn after turn.
  std::vector<Variable*> passed;  ///< What the first part sets for the second.
  std::vector<Variable*> state;   ///< What the recurrence takes from before the loop, or leaves for after it.
};

/// `outside` has the variables that code outside the loop names. If no lane could work ahead, gives the reason.
std::variant<SplitLoop, const char*> split_loop(Module& module, const Stmt& loop, const VariableSet& outside);

/// A recurrence that each lane runs on its own turns.
struct LaneRecurrence {
  Block start;
  Block step;
  SplitLoop combination;  ///< It has a turn for each lane, whose results are its terms.
};

/// Gives nothing if the order of the turns may matter.
std::optional<LaneRecurrence> reorder(Module& module, const SplitLoop& loop, const Counted& counted);

/// Replaces each private variable that the code writes with a new one, and says which.
std::map<Variable*, Variable*, ById> give_own_variables(Module& module, Block& code);

/// Where an invocation stands.
struct TeamPosition {
  Expr local;  ///< Its number in the workgroup.
  Expr team;   ///< Its team's number in the workgroup.
  Expr lane;   ///< Its number in the team.
};

/// Divides the long loops of the row's code, and remarks on each. Gives the part of the work that only the folding
/// lanes do, or nothing if shared memory is too small.
std::optional<Work> divide_loops(Module& module, RowCode& code, const Teams& layout, const TeamPosition& position);
/// Shorter loops are not worth a barrier.
inline constexpr int least_divided_turns = 32;

struct TeamCode {
  Block code;
  Variable* group = nullptr;  ///< The workgroup's number, which `main` sets.
  std::int64_t groups = 0;
  Work work{};
  Work folding{};  ///< The part of that which only the folding lanes do.
};

/// Gives nothing where the layout does not suit the kernel.
std::optional<TeamCode> build_teams(Module& module, RowCode kernel, const Teams& layout);

}  // namespace kernelc::passes
