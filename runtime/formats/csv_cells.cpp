#include <array>
#include <charconv>

#include "csv.hpp"

namespace kernelc::formats {
namespace {

bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 15> words{"n/a", "#n/a", "#na", "<na>", "null", "none", "undefined", "missing",
                                                   "\\n", "-",    "--",  "–",    "—",    "?",    "."};
  // "Na" is sodium.
  return text == "NA" || std::ranges::any_of(words, [&](std::string_view word) { return is_word(text, word); });
}

/// Whether the text has points that neither are decimal nor group thousands, as a date or a version has.
bool is_dotted(std::string_view text) {
  if (std::ranges::count(text, '.') < 2) return false;
  for (std::size_t point = text.find('.'); point != npos; point = text.find('.', point + 1)) {
    if (std::min(text.find_first_not_of(digits, point + 1), text.size()) != point + 4) return true;
  }
  return false;
}

bool is_garbled(std::string_view text) {
  if (text.starts_with('#') && (text.ends_with('!') || text.ends_with('?'))) return true;  // A spreadsheet's error.
  const std::string_view bare = trim(text, "+-−()%$€£¥ \u00A0");
  return has_digit(bare) && bare.find_first_not_of("0123456789.,'’ \u00A0\u202F") == npos && !is_dotted(bare);
}

}  // namespace

Cell read_cell(std::string_view text) {
  if (text.empty()) return {};
  std::string number(text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0));
  std::ranges::replace(number, ',', '.');
  const char* const end = number.data() + number.size();
  double value = 0;
  if (const auto parsed = std::from_chars(number.data(), end, value); !number.empty() && parsed.ptr == end) {
    return parsed.ec == std::errc{} ? Cell{Cell::Kind::number, value} : Cell{Cell::Kind::garbled};
  }
  if (is_word(text, "true")) return {Cell::Kind::number, 1};
  if (is_word(text, "false")) return {Cell::Kind::number, 0};
  if (is_missing(text)) return {Cell::Kind::missing};
  return {is_garbled(text) ? Cell::Kind::garbled : Cell::Kind::text};
}

}  // namespace kernelc::formats
