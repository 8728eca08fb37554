// Carries out a Plan: sets every type, and makes every conversion explicit.
//
//   before: multiply(x, 0.5)        with x a thread coordinate
//   after:  multiply.f32(convert.f32(x), 0.5)
#pragma once

#include "passes/meaning/numbers/plan.hpp"

namespace kernelc::passes::numbers {

void retype(ir::Module& module, const Plan& plan);

}  // namespace kernelc::passes::numbers
