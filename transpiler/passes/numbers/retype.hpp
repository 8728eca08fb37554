// Carries out a Plan: sets every type, and makes every conversion explicit.
#pragma once

#include "passes/numbers/plan.hpp"

namespace kernelc::passes::numbers {

void retype(ir::Module& module, const Plan& plan);

}  // namespace kernelc::passes::numbers
