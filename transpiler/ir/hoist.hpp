// Gives chosen subexpressions a statement and a variable of their own. What was evaluated only on a condition still is:
//
//   before: x = c ? f(a) + 1 : 0
//   after:  if (c) { t = f(a); u = t + 1 } else { u = 0 };  x = u
#pragma once

#include <functional>

#include "ir/ir.hpp"

namespace kernelc::ir {

/// Says whether to hoist an expression. `is_assigned` if all between it and an assignment to a variable of its own type
/// are plain operations, with no call among them. `is_root` if it is all that the statement evaluates.
struct HoistContext {
  bool is_assigned;
  bool is_root;
};
using HoistTest = std::function<bool(const Expr&, HoistContext)>;

/// A select that passes the test becomes an `if`.
void hoist(Module& module, Block& block, const HoistTest& test);

}  // namespace kernelc::ir
