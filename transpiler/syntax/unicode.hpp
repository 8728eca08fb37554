// Characters, as libutf8proc knows them.
#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace kernelc::syntax {

/// Removes the first character of UTF-8 text that is not empty. A malformed byte gives U+FFFD.
inline char32_t take_character(std::string_view& text) {
  utf8proc_int32_t c = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &c);
  text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  return length > 0 ? c : 0xfffd;
}

inline std::string to_utf8(char32_t c) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.data(), bytes.data() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(c), bytes.data())};
}

/// The cells that it takes on a terminal. A control character is shown as one blank.
inline std::size_t display_width(char32_t c) {
  return c < 0xa0 ? 1 : utf8proc_charwidth(static_cast<utf8proc_int32_t>(c));
}

}  // namespace kernelc::syntax
