// One name may serve for several variables in turn, as `var` invites. Each can then have a shape of its own:
//
//   for (...) { var v = [1, 2]; ... }
//   for (...) { var v = [4, 5, 6]; ... }
#pragma once

#include "syntax/ast.hpp"

namespace kernelc::lower {

/// Whether `name` is the target of a declaration or an assignment whose value never meets an earlier one: no read of
/// the variable can see either of them, depending on the path.
bool starts_live_range(const syntax::Node& name);

}  // namespace kernelc::lower
