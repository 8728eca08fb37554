// The optimiser. It knows no algorithm by name, only which thread axes each value depends on, and how each index moves
// with them and with the loop counters. For one call's sizes (pin.hpp) it:
//
//   1. finds the interior, a box of cells for which guards, clamps and edge tests fall away   (interior.hpp)
//   2. there, gives an invocation a block of cells, and runs them in step through shared loops  (block.hpp)
//   3. keeps what a whole workgroup reads in shared memory                                      (stage.hpp)
//   4. reads each element once, four at a time where they are adjacent                          (join.hpp)
//
// It builds several such shaders and takes the one that the cost model likes best. Cells outside the interior run the
// plain kernel, in the same dispatch. No cell's own arithmetic changes, so neither do its bits.
#pragma once

#include "ir/ir.hpp"
#include "kernelc/transpiler.hpp"

namespace kernelc::passes {

/// Writes `main` and describes it in `shader`, or declines with a remark and returns false.
bool apply_schedule(ir::Module& module, const Request& request, Shader& shader);

/// A rough count of a cell's operations, for the module's call.
double estimate_work(ir::Module& module);

}  // namespace kernelc::passes
