// AST + signature → IR. This settles JavaScript's scopes and order of evaluation, copies a helper for each call, and
// turns arrays and objects into plain variables. It knows one type of number.
#pragma once

#include <memory>

#include "ir/ir.hpp"
#include "kernelc/transpiler.hpp"

namespace kernelc::lower {

struct Lowered {
  std::unique_ptr<ir::Module> module;
  std::vector<Diagnostic> errors;  ///< If there are any, the module is incomplete.
  Usage usage;
};

/// The module refers to the script and the request.
Lowered lower(const Script& script, const Entry& kernel, const Request& request);

}  // namespace kernelc::lower
