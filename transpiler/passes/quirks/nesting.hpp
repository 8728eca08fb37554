// Mesa's software renderer follows 80 branches within one another, and ignores the conditions of deeper ones without a
// word. A long `else if` or `?:` chain is that deep, and so is a run of early returns, which the driver makes into one.
// These rewrites keep a shader within Quirks::max_nesting.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

/// Turns a function's many returns, or a loop's many `continue`s, into leaving one block. So it does with the returns
/// of a long chain of helpers, since the time that NVIDIA's driver takes to inline one is multiplied by each link's
/// ways out.
///
///   before: if (a) return 1;  if (b) return 2;  ...
///   after:  block { if (a) { r = 1; leave };  if (b) { r = 2; leave };  ... };  return r
void gather_exits(ir::Module& module);

/// Cuts deep branches into pieces that stand side by side, and halves long chains of selects. No labelled block may be
/// left. WGSL and GLSL ES get this on any driver, since their parsers have limits too.
///
///   before: if (a) { x } else if (b) { y } else { rest }
///   after:  reached = false;  if (a) { x } else if (b) { y } else { reached = true };  if (reached) { rest }
void flatten_branches(ir::Module& module);

/// Refuses a kernel that is still too deep, as one with a long chain of helpers can be. Throws CompileError.
void check_nesting(const ir::Module& module);

}  // namespace kernelc::passes
