// Code that the numbers pass adds around an expression. It is written in `number`s, and typed with the user's own.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/build.hpp"

namespace kernelc::passes::numbers {

using HelperBody = std::function<void(ir::Builder&, const std::vector<ir::Expr>& parameters)>;

/// A call of a new function that changes nothing and returns a number. Whatever fails in it is reported at `span`.
ir::Expr call_new_helper(ir::Module& module, std::string name, std::vector<ir::Expr> arguments, ir::Span span,
                         const HelperBody& body);

}  // namespace kernelc::passes::numbers
