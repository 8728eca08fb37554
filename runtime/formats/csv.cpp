// Tables as spreadsheets, pandas and NumPy save them. This file gathers the cells under the heading into an array,
// and into columns by name.
#include "csv.hpp"

#include <array>

namespace kernelc::formats {
namespace {

/// Whether the mark in "1,234" or "1.234" could stand between thousands.
bool may_group_thousands(std::string_view number, char mark) {
  number = trim(number, "+-");
  const std::size_t at = number.find(mark);
  return at >= 1 && at <= 3 && number[0] != '0' && number.size() == at + 4 && all_digits(number.substr(at + 1));
}

/// The first cell of some kind.
struct Example {
  int line = 0;  ///< 0 until there is one.
  std::string text;

  void offer(const std::string& cell, int its_line) {
    if (line == 0) *this = {its_line, cell.substr(0, 40)};
  }
};

/// Where the numbers use a point, or a comma: "1,234" means one thing in London and another in Paris.
struct Mark : Example {
  bool is_decimal = false;  ///< In some number, it cannot stand between thousands.

  void see(char symbol, const std::string& number, int its_line) {
    if (number.find(symbol) == npos) return;
    offer(number, its_line);
    if (!may_group_thousands(number, symbol)) is_decimal = true;
  }
};

bool is_total(std::string_view label) {
  constexpr std::array words{"total", "totals", "grand total", "sum"};
  return std::ranges::any_of(words, [&](const char* word) { return is_word(trim(label, ":"), word); });
}

class TableReader {
 public:
  TableReader(std::string_view text, const Source& source)
      : table_(find_separator(text)), source_(source), heading_(find_heading(table_, source)) {}

  HostArray read_by_position() {
    if (heading_.is_all_text) refuse_all_text(source_);  // It says more than a fault in the rows would.
    read_rows();
    return by_position(source_);
  }

  Columns read_both_ways() {
    defers_faults_ = true;
    read_rows();
    const std::vector<std::string> names = column_names();
    Columns table = new_object(1);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty()) continue;
      const auto read = [&](const Source& source) { return Columns{by_name(i, source)}; };
      add_field(table, names[i], defer_faults("", source_.name(), options_of_field(source_, names[i]), read));
    }
    const auto read = [&](const Source& source) { return Columns{Column::of(by_position(source))}; };
    if (table.size() == 1) return read(source_);
    Column array = defer_faults("", source_.name(), source_.options(), read).front();
    if (array.array) {
      for (std::size_t i = 0; i < names.size(); ++i)
        array.type.header.columns.push_back({names[i], columns_[i].text.line == 0 && !columns_[i].has_booleans()});
      return with_other_form(array, std::move(table));
    }
    if (std::ranges::none_of(table, [](const Column& column) { return column.array.has_value(); }))
      throw Error(array.type.strings.front());
    table.front().type.strings = array.type.strings;
    return table;
  }

 private:
  struct Extent {
    int line = 0;
    std::size_t cells = 0;
    std::size_t filled = 0;
  };

  /// What has been seen in a column.
  struct Contents {
    Example number;
    Example text;
    Example missing;
    Example garbled;
    Mark point;
    Mark comma;
    std::vector<bool> booleans;  ///< Which of its cells are true or false.
    Tags tags;                   ///< Its cells, for as long as it has no number.

    [[nodiscard]] bool has_booleans() const {
      return std::find(booleans.begin(), booleans.end(), true) != booleans.end();
    }
  };

  void read_rows() {
    std::size_t count = 0;
    std::vector<Row> comments;
    const auto take_row = [&](const Row& row) {
      if (++count > heading_.rows) add(row);
      return true;
    };
    for_each_row(table_, source_, take_row, [&](const Row& comment) {
      if (count >= std::max<std::size_t>(heading_.rows, 1)) comments.push_back(comment);
    });
    width_ = check_widths();
    check_split_column();
    drop_padding();
    tell_of_gaps();
    tell_of_totals();
    tell_of_comments(comments);
  }

  HostArray by_position(const Source& source) {
    if (heading_.is_all_text) refuse_all_text(source);
    for (std::size_t i = 0; i < width_; ++i) check_cells(i, source);
    check_decimal_marks(source);
    tell_of_nan(source);
    numbers_.shape = {std::ssize(extents_)};
    if (width_ > 1) numbers_.shape.push_back(static_cast<std::int64_t>(width_));
    numbers_.locate = [this](std::size_t index) { return place_of(index / width_, index % width_); };
    return to_array(numbers_, source);
  }

  [[nodiscard]] Column by_name(std::size_t index, const Source& source) const {
    const Contents& column = columns_[index];
    const Shape shape{std::ssize(extents_)};
    check_cells(index, source);
    if (column.text.line != 0) return column.tags.column(shape, source);
    // The other columns matter only if this one leaves it open what its marks mean.
    const auto is_open = [](const Mark& mark) { return mark.line != 0 && !mark.is_decimal; };
    if (is_open(column.point) || is_open(column.comma) || (column.point.line != 0 && column.comma.line != 0))
      check_decimal_marks(source);
    if (column.missing.line != 0) tell_of_missing(index, source);
    Numbers own{.shape = shape, .locate = [&](std::size_t row) { return place_of(row, index); }};
    for (std::size_t i = index; i < numbers_.values.size(); i += width_) {
      own.values.push_back(numbers_.values[i]);
      own.spellings.push_back(numbers_.spellings[i]);
    }
    own.booleans = column.booleans;
    return Column::of(to_array(own, source));
  }

  /// One for each column, or none.
  [[nodiscard]] std::vector<std::string> column_names() const {
    std::vector<std::string> names = heading_.header.cells;
    if (names.size() > width_ && table_.separator != ' ') names.resize(width_);
    if (names.empty()) names = comment_above(table_, extents_.front().line, width_);
    if (names.size() != width_) names.clear();
    return names;
  }

  [[nodiscard]] Place place_of(std::size_t row, std::size_t column) const {
    return {fmt::format("column {}", column + 1), extents_[row].line};
  }

  void add(const Row& row) {
    // A lone empty cell in quotes is how a table of one column tells a missing value from an empty line.
    if (row.filled() == 0 && !(row.cells.size() == 1 && heading_.is_one_column)) {
      int& first = row.cells.size() > 1 ? empty_row_ : blank_line_;
      if (first == 0) first = row.line;
      return;
    }
    extents_.push_back({row.line, row.cells.size(), row.filled()});
    columns_.resize(std::max(columns_.size(), row.cells.size()));
    for (std::size_t column = 0; column < row.cells.size(); ++column) add_cell(row.cells[column], column, row.line);
    last_label_ = row.cells[0];
    may_be_split_ = may_be_split_ && may_be_one_number(row);
    if (may_be_split_ && row.cells[1].size() > 1 && row.cells[1][0] == '0') has_leading_zero_ = true;
  }

  /// "1,5" or "12 500".
  [[nodiscard]] bool may_be_one_number(const Row& row) const {
    if (row.cells.size() != 2 || !all_digits(trim(row.cells[0], "-"))) return false;
    const std::string& rest = row.cells[1];
    if (table_.separator == ',') return all_digits(rest);
    return table_.separator == ' ' && may_group_thousands(row.cells[0] + ' ' + rest.substr(0, rest.find('.')), ' ');
  }

  void add_cell(const std::string& text, std::size_t index, int line) {
    const Cell cell = read_cell(text);
    numbers_.add(cell.value, text, source_.options());
    Contents& column = columns_[index];
    if (column.number.line == 0) column.tags.add(text);
    column.booleans.push_back(is_word(text, "true") || is_word(text, "false"));
    switch (cell.kind) {
      case Cell::Kind::empty:
      case Cell::Kind::missing: return column.missing.offer(text, line);
      case Cell::Kind::text: column.text.offer(text, line); break;
      case Cell::Kind::number:
        for (Mark* mark : {&point_, &column.point}) mark->see('.', text, line);
        for (Mark* mark : {&comma_, &column.comma}) mark->see(',', text, line);
        if (!std::isnan(cell.value)) column.number.offer(text, line);
        break;
      case Cell::Kind::garbled: column.garbled.offer(text, line);
    }
    if (!defers_faults_) check_cells(index, source_);
  }

  /// A column holds numbers or text, and not both.
  void check_cells(std::size_t index, const Source& source) const {
    const Contents& column = columns_[index];
    const bool is_garbled = column.garbled.line != 0;
    if (!is_garbled && (column.text.line == 0 || column.number.line == 0)) return;
    const Example& cell = is_garbled ? column.garbled : column.text;
    source.fail(fmt::format("column {} is {:?}, which is not a number{}", index + 1, cell.text,
                            is_garbled ? "" : fmt::format(", though line {} has one there", column.number.line)),
                "write plain numbers such as -1234.5, with no units or thousands separators, and leave a missing one "
                "empty; start a row that is not data with '# '",
                cell.line);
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
    // Between spaces, a name of two words cannot be told from two names.
    const Row& header = heading_.header;
    const std::size_t named = table_.separator == ' ' ? 0 : header.filled();
    if (named > 1 && header.cells.size() < widest.filled) {
      source_.fail(fmt::format("this row has {} cells, and the header on line {} has {}", widest.filled, header.line,
                               header.cells.size()),
                   "if the numbers have decimal commas, separate them with semicolons", widest.line);
    }
    // A column with a name and no values is still a column.
    const std::size_t shortest = std::ranges::min_element(extents_, {}, &Extent::cells)->cells;
    return std::max(widest.filled, std::min(named, shortest));
  }

  /// One column with decimal commas, or with spaces between thousands, looks like two columns.
  void check_split_column() const {
    if (width_ != 2 || !may_be_split_ || table_.is_declared) return;
    const std::size_t names = heading_.header.cells.size();
    if (names != 1 && !(has_leading_zero_ && names == 0)) return;
    if (table_.separator == ' ') {
      source_.fail("the table is ambiguous: it may be two columns, or one with spaces between thousands",
                   "separate two columns with commas, or take the spaces out of one", extents_[0].line);
    }
    source_.fail("the table is ambiguous: it may be two columns, or one with decimal commas",
                 "add a first line 'sep=,' for two columns, or 'sep=;' for one", extents_[0].line);
  }

  void check_decimal_marks(const Source& source) const {
    const std::string help = "save the numbers with decimal points and without thousands separators";
    if (point_.line != 0 && comma_.line != 0) {
      source.fail(
          fmt::format("'{}' has a comma, but '{}' on line {} has a point", comma_.text, point_.text, point_.line), help,
          comma_.line);
    }
    // Semicolons are what spreadsheets write where the comma is decimal, and the point groups thousands.
    if (table_.separator != ';' && comma_.line != 0 && !comma_.is_decimal) {
      source.fail(fmt::format("'{}' is ambiguous: its comma may be decimal or separate thousands", comma_.text), help,
                  comma_.line);
    }
    if (table_.separator == ';' && point_.line != 0 && !point_.is_decimal) {
      source.warn(fmt::format("the point in '{}' is read as decimal, though it may separate thousands", point_.text),
                  help, point_.line);
    }
  }

  /// A blank line could be a missing value only in a table of one column, and many a file ends in one.
  void tell_of_gaps() const {
    const bool blank_counts = width_ == 1 && blank_line_ != 0 && blank_line_ < extents_.back().line;
    const int line = blank_counts ? blank_line_ : empty_row_;
    if (line != 0) source_.warn("this empty row is skipped, as are any others", "write NaN for a missing value", line);
  }

  void tell_of_nan(const Source& source) const {
    std::vector<std::string> of_text;
    std::optional<std::size_t> gapped;
    for (std::size_t i = 0; i < width_; ++i) {
      const Contents& column = columns_[i];
      if (column.text.line != 0) {
        of_text.push_back(fmt::format("column {} ({:?})", i + 1, column.text.text));
      } else if (column.missing.line != 0 && (!gapped || column.missing.line < columns_[*gapped].missing.line)) {
        gapped = i;
      }
    }
    if (!of_text.empty()) {
      source.warn(fmt::format("a column with no number is read as NaN: {}", fmt::join(of_text, ", ")));
    }
    if (gapped) tell_of_missing(*gapped, source);
  }

  void tell_of_missing(std::size_t column, const Source& source) const {
    const auto& [line, text] = columns_[column].missing;
    source.warn(fmt::format("column {} is {}; every empty cell or missing value is read as NaN", column + 1,
                            text.empty() ? "empty" : fmt::format("{:?}", text)),
                "", line);
  }

  void tell_of_totals() const {
    if (!is_total(last_label_)) return;
    source_.warn("this row is read as data, though it may hold the sums of the others",
                 "if it does, delete it or start it with '# '", extents_.back().line);
  }

  /// Text such as "# of visits" may start a row of data. Where a number belongs, the '#' can only set the row aside.
  void tell_of_comments(const std::vector<Row>& comments) const {
    if (table_.separator == ' ' || columns_.front().text.line == 0) return;
    const auto found = std::ranges::find_if(
        comments, [&](const Row& comment) { return comment.cells.size() == width_ && !is_total(comment.cells[0]); });
    if (found == comments.end()) return;
    source_.warn("this row is skipped as a comment, though it has a cell for each column",
                 "if it is data, put its first cell in quotes", found->line);
  }

  /// Leaves `width_` cells of each row.
  void drop_padding() {
    std::size_t from = 0;
    std::size_t to = 0;
    for (const Extent& row : extents_) {
      for (std::size_t column = 0; column < width_; ++column, ++to) {
        numbers_.values[to] = numbers_.values[from + column];
        numbers_.spellings[to] = numbers_.spellings[from + column];
      }
      from += row.cells;
    }
    numbers_.values.resize(to);
    numbers_.spellings.resize(to);
  }

  TableText table_;
  const Source& source_;
  Heading heading_;
  std::vector<Extent> extents_;
  std::vector<Contents> columns_;
  std::size_t width_ = 0;
  bool defers_faults_ = false;  ///< A faulty cell does not end the reading, since the other columns may be of use.
  Numbers numbers_;             ///< Every cell of every row in `extents_`.
  Mark point_;
  Mark comma_;
  std::string last_label_;  ///< The first cell of the latest row.
  int empty_row_ = 0;       ///< The first row of nothing but separators.
  int blank_line_ = 0;
  bool may_be_split_ = true;
  bool has_leading_zero_ = false;
};

}  // namespace

HostArray read_csv(const Source& source) { return TableReader(source.read_utf8(), source).read_by_position(); }

Columns read_csv_data(const Source& source) { return TableReader(source.read_utf8(), source).read_both_ways(); }

}  // namespace kernelc::formats
