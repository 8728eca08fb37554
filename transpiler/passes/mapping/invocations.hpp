// Writes the plain `main`, in which an invocation computes one cell.
//
//   compute:   x = global id; if (x >= outputX) return; threadX = x; kernel(); result[x] = kernelResult
//   fragment:  the cell comes from the pixel, padding is discarded, and the results leave through attachments
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void give_one_cell_each(ir::Module& module);

}  // namespace kernelc::passes
