// Text to syntax trees.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "syntax/ast.hpp"

namespace kernelc::syntax {

enum class Language : std::uint8_t { javascript, typescript, html };

/// The `program` that stands in part of a file, with its names not yet resolved. Throws CompileError.
Node& parse(const Sources& sources, Span range, Language language, Arena& arena);

/// A page's `<script>` element.
struct PageScript {
  Span text;
  std::string source;  ///< Its `src`, if it has one.
  bool is_module = false;
  Language language = Language::javascript;
};

/// The scripts of an HTML page that hold code, in order.
std::vector<PageScript> page_scripts(const Sources& sources, Span page);

}  // namespace kernelc::syntax
