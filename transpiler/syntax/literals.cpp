// The values of number, BigInt and string literals.
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>

#include "syntax/bigint.hpp"
#include "syntax/parse_steps.hpp"
#include "syntax/unicode.hpp"

namespace kernelc::syntax {
namespace {

/// Rounds once, as JavaScript does, while the digits fit a long double's 64 bits.
double in_base(std::string_view digits, int base) {
  long double value = 0;
  for (const char& c : digits) {
    int digit = 0;
    std::from_chars(&c, &c + 1, digit, base);
    value = value * base + digit;
  }
  return static_cast<double>(value);
}

double decimal(std::string_view text) {
#ifdef __EMSCRIPTEN__  // Its library cannot read a double with from_chars, and has no locale that could mislead strtod.
  return std::strtod(std::string(text).c_str(), nullptr);
#else
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{}) return value;
  const bool is_tiny = text.find('-') != std::string_view::npos || text.starts_with("0.0") || text.starts_with(".0");
  return is_tiny ? 0 : std::numeric_limits<double>::infinity();
#endif
}

/// Removes up to `count` digits, and gives the character with that number.
std::string take_code(std::string_view& raw, std::size_t count, int base) {
  std::uint32_t code = 0;
  const char* end = std::from_chars(raw.data(), raw.data() + std::min(count, raw.size()), code, base).ptr;
  raw.remove_prefix(end - raw.data());
  return to_utf8(std::min<std::uint32_t>(code, 0x10ffff));
}

/// Removes what follows a backslash.
std::string take_escape(std::string_view& raw) {
  const char c = raw.front();
  if (c >= '0' && c <= '7') return take_code(raw, 3, 8);
  raw.remove_prefix(raw.starts_with("\r\n") ? 2 : 1);
  if (c == 'u' && raw.starts_with('{')) {
    raw.remove_prefix(1);
    std::string character = take_code(raw, raw.size(), 16);
    if (raw.starts_with('}')) raw.remove_prefix(1);
    return character;
  }
  if (c == 'u' || c == 'x') return take_code(raw, c == 'u' ? 4 : 2, 16);
  if (c == '\n' || c == '\r') return {};
  const std::size_t control = std::string_view("ntrbfv").find(c);
  return {control == std::string_view::npos ? c : std::string_view("\n\t\r\b\f\v")[control]};
}

}  // namespace

double number_value(std::string_view literal) {
  std::string text(literal);
  std::erase(text, '_');
  if (text.size() > 1 && text[0] == '0') {
    const std::string_view digits = std::string_view(text).substr(2);
    if (text[1] == 'x' || text[1] == 'X') return in_base(digits, 16);
    if (text[1] == 'o' || text[1] == 'O') return in_base(digits, 8);
    if (text[1] == 'b' || text[1] == 'B') return in_base(digits, 2);
    if (text.find_first_not_of("01234567") == std::string::npos) return in_base(text, 8);
  }
  return decimal(text);
}

std::optional<BigInt> bigint_value(std::string_view digits) {
  const int prefix = digits.size() > 2 && digits[0] == '0' ? digits[1] | 0x20 : 0;
  const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
  BigInt value = 0;
  for (const char& c : digits.substr(base == 10 ? 0 : 2)) {
    int digit = 0;
    if (std::from_chars(&c, &c + 1, digit, base).ec == std::errc{}) value = value * base + digit;
    if (!fits_three_words(value)) return std::nullopt;
  }
  return value;
}

std::string unescape(std::string_view raw) {
  std::string text;
  while (!raw.empty()) {
    const char c = raw.front();
    raw.remove_prefix(1);
    if (c == '\\' && !raw.empty()) {
      text += take_escape(raw);
    } else if (c != '\r') {
      text += c;
    }
  }
  return text;
}

}  // namespace kernelc::syntax
