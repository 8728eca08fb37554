// Gives everything a name that every dialect accepts and that is its own. A user's name keeps its ASCII letters and
// digits, behind `user_`; nothing else of the user's text reaches the shader. Also lists the uniforms, and names the
// bindings, in the reflection.
//
//   before: user_a__b, user_a$b, user_θ
//   after:  user_a_b, user_a_b_2, user_ceb8
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

void assign_names(ir::Module& module);

/// The variables that stand outside all functions, in the order of their declarations.
std::vector<ir::Variable*> module_variables(const ir::Module& module);

}  // namespace kernelc::passes
