// Past these, source is refused, so that no later stage runs out of stack or time.
#pragma once

#include <cstddef>

namespace kernelc::syntax {

/// The words, numbers, signs and line breaks in all of a script's files. Parsing takes up to 900 bytes for each.
inline constexpr std::size_t max_tokens = 1'500'000;
/// Statements, expressions and parentheses within one another. A chain such as `a + b - c` is one level.
inline constexpr int max_nesting = 500;
/// The operators of one such chain. It is a tree that leans left, and no stage may recurse down that side.
inline constexpr std::size_t max_chain = 10'000;
/// The tags of a page that may be left unclosed; fewer, if many others follow them.
inline constexpr std::size_t max_open_tags = 30'000;
/// The errors reported for one file.
inline constexpr std::size_t max_errors = 20;

}  // namespace kernelc::syntax
