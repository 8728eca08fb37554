// Text to syntax trees.
#pragma once

#include <cstdint>

#include "syntax/ast.hpp"

namespace kernelc::syntax {

enum class Language : std::uint8_t { javascript, typescript, html };

/// The `program` that stands in part of a file, with its names not yet resolved. Throws CompileError.
Node& parse(const Sources& sources, Span range, Language language, Arena& arena);

}  // namespace kernelc::syntax
