// What JavaScript refuses before it runs anything, and tree-sitter's grammar lets through.
#pragma once

#include "syntax/ast.hpp"
#include "syntax/error_list.hpp"

namespace kernelc::syntax {

/// Names that are declared twice are left to resolve_names().
void find_early_errors(Node& program, ErrorList& errors);

}  // namespace kernelc::syntax
