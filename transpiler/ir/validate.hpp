// Checks the rules at the top of ir.hpp and those of the module's phase, so that a broken pass is named here and not by
// a driver.
#pragma once

#include <string_view>

#include "ir/ir.hpp"

namespace kernelc::ir {

/// Throws InternalError, naming `pass`.
void validate(const Module& module, std::string_view pass);

}  // namespace kernelc::ir
