// Rounding an angle past 2^24 to a float moves it by whole radians. So a whole angle that may be so large loses its
// full turns first, in integer arithmetic.
//
//   before: sin(stamp)
//   after:  sin(reducedAngle(stamp))
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes::numbers {

/// Whether this is `sin`, `cos` or `tan` of a whole number that a float may not hold.
bool takes_large_angle(const ir::Expr& e);

/// Returns whether it changed anything.
bool reduce_whole_angles(ir::Module& module);

}  // namespace kernelc::passes::numbers
