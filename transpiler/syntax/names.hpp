// Links each identifier to the binding that it names.
#pragma once

#include <vector>

#include "syntax/ast.hpp"

namespace kernelc::syntax {

struct Unit {
  Node* program = nullptr;
  bool shares_names = false;  ///< Its top-level names are visible in every other unit, as a page's scripts' are.
};

/// Fills in Node::binding and Node::declared, and writes out `Math.` in the calls of its functions by other names.
/// Throws CompileError for a name that is declared twice.
void resolve_names(const std::vector<Unit>& units, const Sources& sources, Arena& arena);

}  // namespace kernelc::syntax
