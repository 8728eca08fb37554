// Runs a block of cells in step. A variable gets one copy for each cell along the axes that it depends on, and each
// statement is written once for each copy that it sets. A branch or a loop stays one for all the cells that agree on
// it. So what does not depend on an axis is computed once for it:
//
//   before: loop k { p = a[y][k]; sum += p * b[k][x] }
//   after:  loop k { p = a[y][k]; sum0 += p * b[k][x]; sum1 += p * b[k][x + 1] }
#pragma once

#include "ir/ir.hpp"
#include "passes/mapping/schedule.hpp"

namespace kernelc::passes::schedule {

/// `first` is the thread coordinates of the block's first cell.
ir::Block run_in_step(ir::Module& module, const ir::Block& code, const Layout& layout,
                      const std::array<ir::Expr, 3>& first);

}  // namespace kernelc::passes::schedule
