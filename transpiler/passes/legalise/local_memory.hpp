// A page's shader is compiled long before a browser sees it, so what a browser may reject is told now, at the line.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

/// Warns if the local arrays together pass Limits::promised_local_bytes.
void check_local_memory(ir::Module& module);

}  // namespace kernelc::passes
