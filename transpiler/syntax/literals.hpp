// The values of number and string literals.
#pragma once

#include <string>
#include <string_view>

namespace kernelc::syntax {

/// Any literal but a BigInt: decimal, 0x, 0o, 0b or legacy octal, with `_` between digits.
double number_value(std::string_view literal);

/// The text between a string's quotes, with its escapes decoded and CRLF as LF.
std::string unescape(std::string_view raw);

}  // namespace kernelc::syntax
