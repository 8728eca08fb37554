// The IR's text form, for tests and for `--emit ir`.
#pragma once

#include <string>

#include "ir/ir.hpp"

namespace kernelc::ir {

std::string_view name_of(Type type);
std::string to_text(const Expr& expr);
std::string to_text(const Module& module);

}  // namespace kernelc::ir
