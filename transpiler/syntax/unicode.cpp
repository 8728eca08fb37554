// Characters, as libutf8proc knows them.
#include "syntax/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace kernelc::syntax {

char32_t take_character(std::string_view& text) {
  utf8proc_int32_t c = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &c);
  text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  return length > 0 ? c : 0xfffd;
}

std::string to_utf8(char32_t c) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.data(), bytes.data() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(c), bytes.data())};
}

std::size_t display_width(char32_t c) { return c < 0xa0 ? 1 : utf8proc_charwidth(static_cast<utf8proc_int32_t>(c)); }

/// These are ID_Continue, and any character that is newer than libutf8proc.
bool is_name_character(char32_t c) {
  constexpr std::u32string_view exceptions = U"·\u0387፩፪፫፬፭፮፯፰፱᧚\u200c\u200d℘℮゛゜・･";  // Other_ID_Continue.
  constexpr std::string_view categories = "Lu Ll Lt Lm Lo Nl Mn Mc Nd Pc Cn";
  const char* category = utf8proc_category_string(static_cast<utf8proc_int32_t>(c));
  return categories.find(category) != std::string_view::npos || exceptions.find(c) != std::u32string_view::npos;
}

}  // namespace kernelc::syntax
