// The parts of a `main`: which invocation this is, which cell stands at a position, and how a cell is run and stored.
// The plain shader, the optimiser and the reduction each write a `main` from them.
#pragma once

#include <array>

#include "ir/build.hpp"

namespace kernelc::passes {

using Cell = std::array<ir::Expr, 3>;  ///< Coordinates within the region that runs.

/// Makes an empty `main` the entry.
ir::Block& start_main(ir::Module& module, std::array<int, 3> workgroup);
/// The region's size on an axis.
ir::Expr extent(ir::Module& module, int axis);
ir::Expr cell_count(ir::Module& module);
ir::Expr builtin_axis(ir::Module& module, ir::Builtin which, int axis);
/// Where this piece of a run starts.
ir::Expr first_invocation(ir::Module& module, int axis);
/// A workgroup's number along x, counted over all the pieces of a run.
ir::Expr group_number(ir::Module& module);
ir::Expr local_index(ir::Module& module);
/// The cell at a position in a box, x running fastest.
Cell cell_at(ir::Builder& code, const ir::Expr& position, const Cell& box);
Cell region_cell_at(ir::Builder& code, const ir::Expr& position);
ir::Expr position_of(ir::Module& module, const Cell& cell);
/// Sets the thread's coordinates, and calls the kernel.
void run_cell(ir::Builder& code, const Cell& cell);
/// A flat array of a compute shader's output; with f32x4, a view of it.
ir::Variable* output_array(ir::Module& module, int output, ir::Type type);
/// The value of one component of a result.
ir::Expr result_component(const ir::Module& module, int output, int component);
void store_results(ir::Builder& code, const ir::Expr& position);

}  // namespace kernelc::passes
