// Finds the scripts in an HTML page.
#pragma once

#include <string>
#include <vector>

#include "syntax/parse.hpp"

namespace kernelc::syntax {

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
