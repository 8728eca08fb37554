// The little that the compiler needs to know of characters.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kernelc::syntax {

/// Removes the first character of UTF-8 text that is not empty. A malformed byte gives U+FFFD.
char32_t take_character(std::string_view& text);
std::string to_utf8(char32_t c);
int count_characters(std::string_view text);

/// The cells that it takes on a terminal: 2 for East Asian scripts and emoji.
std::size_t display_width(char32_t c);

/// Punctuation and symbols, which JavaScript allows in no name.
bool is_symbol(char32_t c);

/// The ASCII that a word processor or a web page turns into `c`, or nothing.
std::string_view ascii_twin(char32_t c);

}  // namespace kernelc::syntax
