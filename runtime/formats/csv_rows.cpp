// Finds a table's separator, and has libcsv split its rows into cells.
#include <csv.h>

#include <sstream>

#include "csv.hpp"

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
  std::string spaced(trim(line));
  std::ranges::replace(spaced, '\t', ' ');
  spaced.erase(std::unique(spaced.begin(), spaced.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
               spaced.end());
  return spaced;
}

std::vector<std::string> cells_of_comment(std::string_view line, char separator) {
  line = trim(line, "# \t");
  std::istringstream text(separator == ' ' ? with_single_spaces(line) : std::string(line));
  std::vector<std::string> cells;
  for (std::string cell; std::getline(text, cell, separator);) cells.emplace_back(trim(cell, "\" \t"));
  return cells;
}

/// The last line with a digit is data, or else the last of all. This gives what it has outside quotes.
std::string last_data_line(std::string_view text) {
  text = trim(text, "\r\n");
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
char guess_separator(std::string_view text) {
  const std::string line = last_data_line(text);
  if (line.find(';') != npos) return ';';
  const bool has_comma = line.find(',') != npos;
  const bool has_inner_tab = trim(line).find('\t') != npos;
  if (!has_comma && !has_inner_tab && has_spaced_values(line)) return ' ';
  const bool padded_commas = line.find(",\t") != npos || (has_comma && !has_inner_tab);
  return line.find('\t') != npos && !padded_commas ? '\t' : ',';
}

}  // namespace

TableText find_separator(std::string_view text) {
  std::string_view rest = text;
  const std::string_view first = trim(take_line(rest), "\" ");
  if (first.starts_with("sep=") && first.size() >= 5) return {rest, first[4], true};  // Excel's convention.
  return {text, guess_separator(text)};
}

std::vector<std::string> comment_above(const TableText& table, int line, std::size_t width) {
  std::string_view rest = table.rows;
  std::string_view above;
  for (int number = table.is_declared ? 2 : 1; number < line; ++number) above = take_line(rest);
  if (!is_comment(above)) return {};
  // numpy.savetxt writes the header as it is given, so it may have commas above data that has none.
  std::vector<std::string> names = cells_of_comment(above, ',');
  return names.size() == width ? names : cells_of_comment(above, table.separator);
}

void for_each_row(const TableText& table, const Source& source, const std::function<bool(const Row&)>& visit,
                  const std::function<void(const Row&)>& visit_comment) {
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, table.separator);
  csv_set_blk_size(&parser, 1 << 16);

  struct State {
    Row row;
    bool is_open = false;  ///< The row has not ended, since a quoted cell may hold several lines.
  } state;
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<State*>(self)->row.cells.emplace_back(trim({static_cast<const char*>(cell), size}));
  };
  const auto on_row = [](int /*terminator*/, void* self) { static_cast<State*>(self)->is_open = false; };

  std::string_view rest = table.rows;
  for (int number = table.is_declared ? 2 : 1; !rest.empty(); ++number) {
    std::string_view line = take_line(rest);
    if (!state.is_open) {
      if (is_comment(line)) {
        if (visit_comment) visit_comment({number, cells_of_comment(line, table.separator)});
        continue;
      }
      line = without_remark(line);
      state.row.line = number;
      state.row.cells.clear();
      state.is_open = true;
    }
    const std::string text = (table.separator == ' ' ? with_single_spaces(line) : std::string(line)) + '\n';
    if (csv_parse(&parser, text.data(), text.size(), on_cell, on_row, &state) != text.size()) {
      source.fail("a quote stands in the middle of a cell", "put the whole cell in quotes, and double the quotes in it",
                  number);
    }
    if (!state.is_open && !visit(state.row)) return;
  }
  if (state.is_open) source.fail("a quote opens here and never closes", "", state.row.line);
}

}  // namespace kernelc::formats
