// The IR has no declarations, and a shader needs them. Each variable is declared in the innermost block that holds all
// its uses, at its first assignment where it can be. One that several functions name becomes a global, which is safe
// since nothing recurses.
//
//   before: if (c) { t = a; u = t } else { u = 0 }
//   after:  declare u; if (c) { declare t = a; u = t } else { u = 0 }
#pragma once

#include "ir/walk.hpp"

namespace kernelc::passes {

/// Those of an invocation's own variables that more than one of the functions name.
ir::VariableSet shared_variables(const std::vector<ir::Function*>& functions);

void place_variables(ir::Module& module);

}  // namespace kernelc::passes
