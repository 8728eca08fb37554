// Tables as spreadsheets save them. This file decides which cells are the data, and what they say.
#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

#include "codecs.hpp"
#include "csv_rows.hpp"

namespace kernelc::formats {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr auto npos = std::string_view::npos;

bool all_digits(std::string_view text) { return !text.empty() && text.find_first_not_of(digits) == npos; }

bool has_digit(std::string_view text) { return text.find_first_of(digits) != npos; }
bool has_letter(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return std::isalpha(c) != 0; });
}

std::optional<double> parse_number(std::string text) {
  std::ranges::replace(text, ',', '.');
  const char* const end = text.data() + text.size();
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  double value = 0;
  const auto parsed = std::from_chars(text.data() + (has_plus ? 1 : 0), end, value);
  if (parsed.ec == std::errc{} && parsed.ptr == end) return value;
  if (strcasecmp(text.c_str(), "true") == 0) return 1;
  if (strcasecmp(text.c_str(), "false") == 0) return 0;
  return std::nullopt;
}

/// A cell that is neither a number nor a failed one, such as "(3)", "n/a" or "#DIV/0!".
bool is_label(const std::string& cell) {
  if (cell.empty() || parse_number(cell)) return false;
  const bool is_missing = cell == "NA" || strcasecmp(cell.c_str(), "n/a") == 0 || cell == "#N/A" ||
                          (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
  return !is_missing && (has_letter(cell) || !has_digit(cell));
}

/// Whether the mark in "1,234" or "1.234" could stand between thousands.
bool may_group_thousands(std::string_view number, char mark) {
  number = trim(number, "+-");
  const std::size_t at = number.find(mark);
  return at >= 1 && at <= 3 && number[0] != '0' && number.size() == at + 4 && all_digits(number.substr(at + 1));
}

/// Watches which decimal mark the numbers use, since "1,234" means one thing in London and another in Paris.
class DecimalMarks {
 public:
  void see(const std::string& number, int line) {
    for (Mark* mark : {&point_, &comma_}) {
      if (number.find(mark->symbol) == npos) continue;
      if (mark->line == 0) *mark = {mark->symbol, number, line};
      if (!may_group_thousands(number, mark->symbol)) mark->is_decimal = true;
    }
  }

  void check(char separator, const Source& source) const {
    const std::string help = "save the numbers with decimal points and without thousands separators";
    if (point_.line != 0 && comma_.line != 0) {
      source.fail(
          fmt::format("'{}' has a comma, but '{}' on line {} has a point", comma_.example, point_.example, point_.line),
          help, comma_.line);
    }
    // Semicolons are what spreadsheets write where the comma is decimal, and the point groups thousands.
    if (separator != ';' && comma_.line != 0 && !comma_.is_decimal) {
      source.fail(fmt::format("'{}' is ambiguous: its comma may be decimal or separate thousands", comma_.example),
                  help, comma_.line);
    }
    if (separator == ';' && point_.line != 0 && !point_.is_decimal) {
      source.warn(fmt::format("the point in '{}' is read as decimal, though it may separate thousands", point_.example),
                  help, point_.line);
    }
  }

 private:
  struct Mark {
    char symbol;
    std::string example;
    int line = 0;
    bool is_decimal = false;
  };
  Mark point_{'.'};
  Mark comma_{','};
};

class TableReader {
 public:
  TableReader(std::string_view text, const Source& source) : rows_(text, source), source_(source) {}

  Numbers read() {
    skip_heading();
    while (const Row* row = rows_.next()) add(*row);
    const std::size_t width = check_widths();
    check_decimal_column(width);
    marks_.check(rows_.separator(), source_);
    if (gap_.line != 0 && (width == 1 || gap_.cells > 1)) {
      source_.warn("this empty row is skipped, as are any others", "write NaN for a missing value", gap_.line);
    }
    return cut_to(width);
  }

 private:
  struct Extent {
    int line = 0;
    std::size_t cells = 0;
    std::size_t filled = 0;
  };

  /// The heading ends at the last row of labels above the first row of numbers. A row between them that mixes the two
  /// is faulty data, and is reported as that.
  void skip_heading() {
    std::optional<Row> faulty;
    int labelled_rows = 0;
    bool header_follows_label = false;
    while (const Row* row = rows_.next()) {
      if (row->filled() == 0) continue;
      if (std::ranges::all_of(row->cells, [](const auto& cell) { return cell.empty() || parse_number(cell); })) {
        if (faulty) add(*faulty);
        check_heading(*row, labelled_rows, header_follows_label);
        return add(*row);
      }
      if (std::ranges::all_of(row->cells, [](const auto& cell) { return cell.empty() || is_label(cell); })) {
        header_follows_label = labelled_rows > 0 && header_.line + 1 == row->line;
        header_ = *row;
        faulty.reset();
        ++labelled_rows;
      } else if (!faulty) {
        faulty = *row;
      }
    }
    if (faulty) add(*faulty);
    source_.fail("it has no row of numbers", "separate the numbers with commas, semicolons or tabs");
  }

  /// In a table of one column, a faulty first value such as "about 1.5" looks like one more row of the heading.
  void check_heading(const Row& data, int labelled_rows, bool header_follows_label) {
    if (labelled_rows == 0) return;
    const std::string& label = header_.cells[header_.filled() - 1];
    const bool may_be_data = data.cells.size() == 1 && (has_digit(label) || !has_letter(label));
    if (may_be_data && header_follows_label) add(header_);
    if (labelled_rows > 1 || (may_be_data && has_digit(label))) {
      source_.warn(fmt::format("the data starts here, and what is above is skipped as a heading, down to {:?}",
                               label.substr(0, 40)),
                   "", data.line);
    }
  }

  void add(const Row& row) {
    // A lone empty cell in quotes is how a table of one column tells a missing value from an empty line.
    const bool is_missing_value = row.cells.size() == 1 && !extents_.empty() && extents_[0].cells == 1;
    if (row.filled() == 0 && !is_missing_value) {
      if (pending_gap_.line == 0) pending_gap_ = {row.line, row.cells.size()};
      return;
    }
    if (gap_.line == 0) gap_ = pending_gap_;
    extents_.push_back({row.line, row.cells.size(), row.filled()});
    for (std::size_t column = 0; column < row.cells.size(); ++column) values_.push_back(value_of(row, column));
    if (row.cells.size() != 2 || !all_digits(trim(row.cells[0], "-")) || !all_digits(row.cells[1])) {
      may_be_decimals_ = false;
    } else if (row.cells[1].size() > 1 && row.cells[1][0] == '0') {
      has_leading_zero_ = true;
    }
  }

  double value_of(const Row& row, std::size_t column) {
    const std::string& cell = row.cells[column];
    empty_.push_back(cell.empty());
    if (cell.empty()) return NAN;
    if (const auto value = parse_number(cell)) {
      marks_.see(cell, row.line);
      return *value;
    }
    source_.fail(fmt::format("column {} is {:?}, which is not a number", column + 1, cell.substr(0, 40)),
                 "every column is data: write plain numbers such as -1234.5, with no units or thousands separators, "
                 "and leave a missing one empty",
                 row.line);
  }

  [[nodiscard]] std::size_t check_widths() const {
    const Extent& widest = *std::ranges::max_element(extents_, {}, &Extent::filled);
    const auto narrow = std::ranges::find_if(extents_, [&](const Extent& row) { return row.cells < widest.filled; });
    if (narrow != extents_.end()) {
      const bool blame_wide = narrow == extents_.begin();
      const Extent& odd = blame_wide ? widest : *narrow;
      const Extent& usual = blame_wide ? *narrow : widest;
      source_.fail(fmt::format("the table is ragged: this row has {} cells, and line {} has {}", odd.cells, usual.line,
                               usual.cells),
                   "", odd.line);
    }
    const std::size_t named = header_.filled();
    if (named > 1 && header_.cells.size() < widest.filled) {
      source_.fail(fmt::format("this row has {} cells, and the header on line {} has {}", widest.filled, header_.line,
                               header_.cells.size()),
                   "if the numbers have decimal commas, separate them with semicolons", widest.line);
    }
    // A column with a name and no values is still a column.
    const std::size_t shortest = std::ranges::min_element(extents_, {}, &Extent::cells)->cells;
    return std::max(widest.filled, std::min(named, shortest));
  }

  /// One column with decimal commas is saved without any separator, and so looks like two columns.
  void check_decimal_column(std::size_t width) const {
    if (width != 2 || !may_be_decimals_ || rows_.separator() != ',' || rows_.separator_is_declared()) return;
    const bool has_one_name = header_.cells.size() == 1;
    if (has_one_name || (has_leading_zero_ && header_.cells.empty())) {
      source_.fail("the table is ambiguous: it may be two columns, or one with decimal commas",
                   "add a first line 'sep=,' for two columns, or 'sep=;' for one", extents_[0].line);
    }
  }

  Numbers cut_to(std::size_t width) {
    std::size_t from = 0;
    std::size_t to = 0;
    bool warned = false;
    for (const Extent& row : extents_) {
      for (std::size_t column = 0; column < width; ++column) {
        if (empty_[from + column] && !std::exchange(warned, true)) {
          source_.warn(fmt::format("column {} is empty; every empty cell is read as NaN", column + 1), "", row.line);
        }
        values_[to++] = values_[from + column];
      }
      from += row.cells;
    }
    values_.resize(to);
    Shape shape{static_cast<std::int64_t>(extents_.size())};
    if (width > 1) shape.push_back(static_cast<std::int64_t>(width));
    return {shape, std::move(values_)};
  }

  RowReader rows_;
  const Source& source_;
  Row header_;
  std::vector<Extent> extents_;
  std::vector<double> values_;  ///< Every cell of every row in `extents_`.
  std::vector<bool> empty_;
  DecimalMarks marks_;
  Extent pending_gap_;  ///< The first empty row, which becomes `gap_` if data follows it.
  Extent gap_;
  bool may_be_decimals_ = true;
  bool has_leading_zero_ = false;
};

}  // namespace

Numbers read_csv(const Source& source) {
  const std::string text = source.read_utf8();
  return TableReader(text, source).read();
}

void write_csv(OutputFile& file, const HostArray& array, char separator) {
  const std::size_t width = array.shape().size() == 2 ? array.shape()[1] : 1;
  std::string text;
  for (std::size_t i = 0; i < array.size(); ++i) {
    append_number(text, array, i);
    text += (i + 1) % width == 0 ? '\n' : separator;
    if (text.size() >= text_piece) file.write(std::exchange(text, {}));
  }
  file.write(text);
}

}  // namespace kernelc::formats
