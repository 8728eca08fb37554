// Says, in a newcomer's terms, why text does not parse.
#pragma once

#include <vector>

#include "syntax/error_list.hpp"
#include "syntax/tree.hpp"

namespace kernelc::syntax {

/// At least one, for a tree that has errors.
std::vector<Diagnostic> syntax_errors(const Sources& sources, const Tree& tree,
                                      const std::vector<std::uint32_t>& failures);

/// tree-sitter reads `b−c`, with U+2212, as one name. Reports the first such symbol in a name, if there is one.
bool report_symbol_in_name(const Sources& sources, Span name, ErrorList& errors);

}  // namespace kernelc::syntax
