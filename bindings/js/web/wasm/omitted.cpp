// What a page's module leaves out, to be smaller, and what stands in for each.
#include <unicode.h>

#include <array>
#include <cwchar>
#include <cwctype>

#include "run/invoke.hpp"
#include "syntax/unicode.hpp"

// The package hands over only JavaScript, so the other two grammars are never asked for.
extern "C" const struct TSLanguage* tree_sitter_typescript() {
  throw kernelc::InternalError("a page has no TypeScript");
}
extern "C" const struct TSLanguage* tree_sitter_html() { throw kernelc::InternalError("a page has no HTML"); }

namespace kernelc {

// The JavaScript engine runs the package's pipelines.
Outputs runtime::invoke_pipeline(KernelState& /*kernel*/, const Matched& /*arguments*/, const RunOptions& /*options*/,
                                 Run::Purpose /*purpose*/) {
  throw InternalError("a page has no interpreter for pipelines");
}

// In place of libutf8proc's tables, these use tree-sitter's copy of ICU's macros, and the C library.
namespace syntax {

char32_t take_character(std::string_view& text) {
  std::int32_t length = 0;
  UChar32 c = 0;
  U8_NEXT(text.data(), length, std::ssize(text), c);
  text.remove_prefix(c < 0 ? 1 : length);
  return c < 0 ? 0xfffd : c;
}

std::string to_utf8(char32_t c) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, c);
  return {bytes.data(), length};
}

std::size_t display_width(char32_t c) { return c < 0xa0 ? 1 : std::max(wcwidth(static_cast<wchar_t>(c)), 0); }

/// Marks and joiners have no width. The engine has already accepted the names in any function that it hands over.
bool is_name_character(char32_t c) {
  constexpr std::u32string_view punctuation = U"_·\u0387‿⁀⁔℘℮゛゜・･＿";
  const bool is_mark = c >= 0x300 && display_width(c) == 0 && c != 0x200b && c != 0x2060 && c != 0xfeff;
  return std::iswalnum(c) != 0 || is_mark || punctuation.find(c) != std::u32string_view::npos;
}

}  // namespace syntax
}  // namespace kernelc
