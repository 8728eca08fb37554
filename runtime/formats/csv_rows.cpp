#include "csv_rows.hpp"

#include <sstream>

#include "csv_cells.hpp"

namespace kernelc::formats {
namespace {

std::string_view take_line(std::string_view& text) {
  const auto* const end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

/// A row of data may start with '#' too, in "#N/A", "#DIV/0!" or a name such as "#12".
bool is_comment(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#')) return false;
  const Cell::Kind first = read_cell(line.substr(0, line.find_first_of(",; \t"))).kind;
  return first == Cell::Kind::text && (!has_digit(line) || line.find_first_of(" \t") == line.find_first_not_of('#'));
}

/// Cuts "1 2 # a remark" after its last number.
std::string_view without_remark(std::string_view line) {
  const std::size_t hash = line.find(" # ");
  if (hash == npos || line.find('"') < hash) return line;
  const std::string_view before = trim(line.substr(0, hash));
  return !before.empty() && has_digit(before.substr(before.size() - 1)) ? line.substr(0, hash) : line;
}

std::string with_single_spaces(std::string_view line) {
  std::string spaced;
  for (const char c : trim(line)) {
    const bool is_blank = c == ' ' || c == '\t';
    if (!is_blank || !spaced.ends_with(' ')) spaced += is_blank ? ' ' : c;
  }
  return spaced;
}

/// The last line with a digit is data. This gives what it has outside quotes.
std::string last_data_line(std::string_view text) {
  std::string_view line;
  do {
    const std::size_t start = text.find_last_of("\r\n", text.find_last_of(digits)) + 1;
    std::string_view rest = text.substr(start);
    line = take_line(rest);
    text = text.substr(0, start - std::min<std::size_t>(start, 1));
  } while (is_comment(line) && !text.empty());

  std::string unquoted;
  bool in_quotes = std::ranges::count(line, '"') % 2 == 1;  // The cell began on an earlier line.
  for (const char c : without_remark(line)) {
    if (c == '"') in_quotes = !in_quotes;
    if (c == '"' || !in_quotes) unquoted += c;
  }
  return unquoted;
}

/// Spaces also stand in text, as in "12 kg", so they are separators only between values.
bool has_spaced_values(const std::string& line) {
  std::istringstream words(line);
  int values = 0;
  for (std::string word; words >> word;) {
    const Cell::Kind kind = read_cell(word).kind;
    if (kind == Cell::Kind::number || kind == Cell::Kind::missing) ++values;
  }
  return values > 1;
}

/// In data, a semicolon or a tab can be nothing but the separator.
char find_separator(std::string_view text) {
  const std::string line = last_data_line(text);
  if (line.find(';') != npos) return ';';
  const bool has_comma = line.find(',') != npos;
  const bool has_inner_tab = trim(line).find('\t') != npos;
  if (!has_comma && !has_inner_tab && has_spaced_values(line)) return ' ';
  const bool padded_commas = line.find(",\t") != npos || (has_comma && !has_inner_tab);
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
  std::string_view line;
  do {
    if (rest_.empty()) return nullptr;
    line = take_line(rest_);
    ++line_;
  } while (is_comment(line));

  row_.line = line_;
  row_.cells.clear();
  ended_ = false;
  for (line = without_remark(line);; ++line_) {  // A quoted cell may hold several lines.
    if (separator_ == ' ') {
      feed(with_single_spaces(line));
    } else {
      feed(line);
    }
    feed("\n");
    if (ended_) return &row_;
    if (rest_.empty()) source_.fail("a quote opens here and never closes", "", row_.line);
    line = take_line(rest_);
  }
}

void RowReader::feed(std::string_view text) {
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<RowReader*>(self)->row_.cells.emplace_back(trim({static_cast<const char*>(cell), size}));
  };
  const auto on_row = [](int /*terminator*/, void* self) { static_cast<RowReader*>(self)->ended_ = true; };
  if (csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) != text.size()) {
    source_.fail("a quote stands in the middle of a cell", "put the whole cell in quotes, and double the quotes in it",
                 line_);
  }
}

}  // namespace kernelc::formats
