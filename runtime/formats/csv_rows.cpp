#include "csv_rows.hpp"

namespace kernelc::formats {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view take_line(std::string_view& text) {
  const auto* const end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

/// The last line with a digit is data, in which a semicolon or a tab can be nothing but the separator.
char find_separator(std::string_view text) {
  const std::size_t digit = text.find_last_of("0123456789");
  text.remove_prefix(text.find_last_of("\r\n", digit) + 1);
  const std::string_view line = take_line(text);
  if (line.find(';') != npos) return ';';
  const bool padded_commas = line.find(",\t") != npos || (trim(line).find('\t') == npos && line.find(',') != npos);
  return line.find('\t') != npos && !padded_commas ? '\t' : ',';
}

}  // namespace

RowReader::RowReader(std::string_view text, const Source& source) : rest_(text), source_(source) {
  std::string_view after = text;
  const std::string_view first = trim(take_line(after), "\" ");
  declared_ = first.starts_with("sep=") && first.size() >= 5;  // Excel's convention.
  separator_ = declared_ ? first[4] : find_separator(text);
  if (declared_) {
    rest_ = after;
    line_ = 1;
  }
  csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(&parser_, separator_);
  csv_set_blk_size(&parser_, text_piece);
}

const Row* RowReader::next() {
  if (rest_.empty()) return nullptr;
  row_.line = line_ + 1;
  row_.cells.clear();
  for (ended_ = false; !ended_; ++line_) {  // A quoted cell may hold several lines.
    if (rest_.empty()) source_.fail("a quote opens here and never closes", "", row_.line);
    feed(take_line(rest_));
    feed("\n");
  }
  return &row_;
}

void RowReader::feed(std::string_view text) {
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<RowReader*>(self)->row_.cells.emplace_back(trim({static_cast<const char*>(cell), size}));
  };
  const auto on_row = [](int /*terminator*/, void* self) { static_cast<RowReader*>(self)->ended_ = true; };
  if (csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) != text.size()) {
    source_.fail("a quote stands in the middle of a cell", "put the whole cell in quotes, and double the quotes in it",
                 line_ + 1);
  }
}

}  // namespace kernelc::formats
