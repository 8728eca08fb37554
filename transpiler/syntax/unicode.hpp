// What the compiler needs to know of characters.
#pragma once

#include <string>
#include <string_view>

namespace kernelc::syntax {

/// Removes the first character of UTF-8 text that is not empty. A malformed byte gives U+FFFD.
char32_t take_character(std::string_view& text);

std::string to_utf8(char32_t c);

/// The cells that it takes on a terminal. A control character is shown as one blank.
std::size_t display_width(char32_t c);

/// Whether JavaScript allows it in a name.
bool is_name_character(char32_t c);

}  // namespace kernelc::syntax
