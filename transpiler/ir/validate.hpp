// Checks the rules at the top of ir.hpp, so that a broken pass is named here and not by a driver.
#pragma once

#include <string_view>

#include "ir/ir.hpp"

namespace kernelc::ir {

/// `is_typed` once the numbers pass has run. Throws InternalError, naming `pass`.
void validate(const Module& module, std::string_view pass, bool is_typed);

}  // namespace kernelc::ir
