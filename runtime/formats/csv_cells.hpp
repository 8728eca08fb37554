// What one cell of a table says.
#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>

namespace kernelc::formats {

struct Cell {
  enum class Kind {
    empty,
    missing,  ///< A program's word for no value, such as NA or null.
    number,
    garbled,  ///< A number that cannot be read, such as "$1,234.50" or "#DIV/0!".
    text,     ///< Anything else, such as a name or a date.
  };

  Kind kind = Kind::empty;
  double value = NAN;
};

/// A number's decimal mark may be a point or a comma.
Cell read_cell(std::string_view text);

/// Whether the text is this word, in any letter case.
bool is_word(std::string_view text, std::string_view word);

inline constexpr auto npos = std::string_view::npos;
inline constexpr std::string_view digits = "0123456789";

inline bool has_digit(std::string_view text) { return text.find_first_of(digits) != std::string_view::npos; }

inline bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

inline std::string_view trim(std::string_view text, std::string_view blanks = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

}  // namespace kernelc::formats
