// Text to syntax trees, with their names resolved.
#pragma once

#include "syntax/ast.hpp"

namespace kernelc::syntax {

enum class Language : std::uint8_t { javascript, typescript, html };

/// The `program` that stands in part of a file, with its names not yet resolved. Throws CompileError.
Node& parse(const Sources& sources, Span range, Language language, Arena& arena);

struct Unit {
  Node* program = nullptr;
  bool shares_names = false;  ///< Its top-level names are visible in every other unit, as a page's scripts' are.
};

/// Fills in Node::binding and Node::declared, and writes out `Math.` in the calls of its functions by other names.
/// Throws CompileError for a name that is declared twice.
void resolve_names(const std::vector<Unit>& units, const Sources& sources, Arena& arena);

/// A `<script>` element, or the code in an attribute.
struct PageScript {
  Span text;
  std::string source;  ///< Its `src`, if it has one, with `%20` and the like decoded.
  bool is_module = false;
  Language language = Language::javascript;
  bool is_handler = false;  ///< It is an attribute such as `onload`, or a `javascript:` link.
};

/// The scripts of a page that hold code, in order. As in a browser, no markup is an error. Throws CompileError
/// for a page that is past a limit.
std::vector<PageScript> page_scripts(const Sources& sources, Span page);

}  // namespace kernelc::syntax
