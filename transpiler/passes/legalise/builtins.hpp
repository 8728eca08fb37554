// Gives each operation its JavaScript meaning on a GPU, whose own `%`, `/`, `min`, `pow` and NaN comparisons differ. An
// operation stays as it is where the facts show that the two agree, and otherwise becomes a call of a routine:
//
//   i % 3 with i >= 0   →  i % 3
//   x < y               →  isLess(x, y), which also asks isnan(): a driver may turn !(x < y) into x >= y
//
// Every variant of an operation gives the same bits, so a schedule that learns more facts changes no result.
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

void expand_builtins(Routines& routines);

}  // namespace kernelc::passes
