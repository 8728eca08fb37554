// Reduces an angle, however large, to a count of quarter turns and a remainder.
#pragma once

#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {

/// The angle is quadrant × π/2 + rest, give or take whole turns. The rest is at most about π/4 in size.
struct ReducedAngle {
  Expr quadrant;
  Expr rest;
};

/// What a routine may take for granted of its angle, and what it needs of the rest.
enum class AngleReduction {
  moderate,  ///< The angle is small, or NaN. The rest has the bits that `absolute` would give.
  absolute,  ///< The rest's error is small beside 1, as a sine or a cosine needs.
  relative,  ///< It is small beside the rest itself, as a tangent needs near a pole.
};

/// Whether AngleReduction::moderate will do.
bool is_moderate_angle(const Expr& x);

/// Adds to a routine's code. The rest is NaN if the angle is not finite.
ReducedAngle reduce_angle(Routines& r, Builder& code, const Expr& x, AngleReduction reduction);

}  // namespace kernelc::passes::builtins
