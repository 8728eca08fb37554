// AST + signature → IR. This settles JavaScript's scopes and order of evaluation, copies a helper for each call, and
// turns arrays and objects into plain variables. It knows one type of number.
#pragma once

#include <memory>
#include <set>

#include "ir/ir.hpp"
#include "kernelc/transpiler.hpp"

namespace kernelc::lower {

struct Lowered {
  std::unique_ptr<ir::Module> module;
  std::vector<Diagnostic> errors;  ///< If there are any, the module is incomplete.
  Usage usage;
  std::size_t progress = 0;  ///< How many values were worked out, or were ready to store, before the first error.
};

/// The module refers to the script and the request.
Lowered lower(const Script& script, const Entry& kernel, const Request& request);

/// The same, with the parameters at these positions in their ParameterType::other_form. lower() chooses them.
Lowered lower_in_forms(const Script& script, const Entry& kernel, const Request& request,
                       const std::set<int>& other_forms);

}  // namespace kernelc::lower
