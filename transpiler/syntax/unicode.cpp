#include "syntax/unicode.hpp"

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <utility>

namespace kernelc::syntax {
namespace {

bool within(char32_t c, std::initializer_list<std::pair<char32_t, char32_t>> ranges) {
  return std::ranges::any_of(ranges, [c](auto range) { return range.first <= c && c <= range.second; });
}

}  // namespace

char32_t take_character(std::string_view& text) {
  constexpr char32_t malformed = 0xfffd;
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  const int length = std::countl_one(lead);
  if (length == 0) return lead;
  if (length == 1 || length > 4) return malformed;
  char32_t c = lead & (0x7fU >> length);
  for (int i = 1; i < length; ++i) {
    if (text.empty() || (text.front() & 0xc0) != 0x80) return malformed;
    c = c << 6 | (text.front() & 0x3f);
    text.remove_prefix(1);
  }
  return c;
}

std::string to_utf8(char32_t c) {
  if (c < 0x80) return {static_cast<char>(c)};
  const int length = 2 + static_cast<int>(c >= 0x800) + static_cast<int>(c >= 0x10000);
  std::string bytes(length, '\0');
  for (int i = length - 1; i > 0; --i, c >>= 6) bytes[i] = static_cast<char>(0x80 | (c & 0x3f));
  bytes[0] = static_cast<char>(0xff00U >> length | c);
  return bytes;
}

int count_characters(std::string_view text) {
  int count = 0;
  for (; !text.empty(); ++count) take_character(text);
  return count;
}

std::size_t display_width(char32_t c) {
  const bool wide = within(c, {{0x2e80, 0xa4cf}, {0xac00, 0xd7a3}, {0xff01, 0xff60}, {0x1f300, 0x1faff}});
  return wide ? 2 : 1;
}

bool is_symbol(char32_t c) {
  // The letters and connectors that lie among the blocks below.
  if (within(c, {{0xaa, 0xaa},
                 {0xb5, 0xb5},
                 {0xb7, 0xb7},
                 {0xba, 0xba},
                 {0x200c, 0x200d},
                 {0x203f, 0x2040},
                 {0x2054, 0x2054},
                 {0x2071, 0x2071},
                 {0x207f, 0x207f},
                 {0x2090, 0x209c}})) {
    return false;
  }
  return within(c, {{0x7f, 0xbf},
                    {0xd7, 0xd7},
                    {0xf7, 0xf7},
                    {0x37e, 0x37e},
                    {0x2000, 0x20cf},
                    {0x2190, 0x2bff},
                    {0x2e00, 0x2e7f},
                    {0x3000, 0x3004},
                    {0x3008, 0x3020},
                    {0xe000, 0xf8ff},
                    {0xff00, 0xff0f},
                    {0xff1a, 0xff20},
                    {0xff3b, 0xff3e},
                    {0xff5b, 0xff64},
                    {0xfff0, 0xffff},
                    {0x1f000, 0x1faff}});
}

std::string_view ascii_twin(char32_t c) {
  switch (c) {
    case U'−':
    case U'–':
    case U'—':
    case U'‐':
    case U'‑': return "-";
    case U'×':
    case U'∗':
    case U'⋅': return "*";
    case U'÷':
    case U'∕':
    case U'⁄': return "/";
    case U'‘':
    case U'’': return "'";
    case U'“':
    case U'”': return "\"";
    case U'≤': return "<=";
    case U'≥': return ">=";
    case U'≠': return "!==";
    case U'…': return "...";
    case U'²': return " ** 2";
    case U'³': return " ** 3";
    case U'；':
    case 0x37e: return ";";
    case U'，': return ",";
    case U'（': return "(";
    case U'）': return ")";
    default: return {};
  }
}

}  // namespace kernelc::syntax
