// Finds where a table's titles and header end, and its data begins.
#include <cctype>

#include "csv.hpp"

namespace kernelc::formats {
namespace {

using Kind = Cell::Kind;

constexpr std::size_t sampled_rows = 1000;

bool has(const Row& row, Kind kind) {
  return std::ranges::any_of(row.cells, [&](const std::string& cell) { return read_cell(cell).kind == kind; });
}

bool has_letter(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return std::isalpha(c) != 0; });
}

bool is_year(double value) { return value >= 1500 && value <= 2200 && value == std::trunc(value); }

/// Whether the numbers of a row look like the names of columns.
struct Numbering {
  explicit Numbering(const Row& row) {
    std::vector<double> numbers;
    bool plain = true;
    for (const std::string& text : row.cells) {
      const Cell cell = read_cell(text);
      if (cell.kind != Kind::number) continue;
      numbers.push_back(cell.value);
      plain = plain && all_digits(text);
    }
    size = numbers.size();
    if (size == 0) return;
    const bool rises = std::ranges::adjacent_find(numbers, std::not_fn(std::less{})) == numbers.end();
    const bool falls = std::ranges::adjacent_find(numbers, std::not_fn(std::greater{})) == numbers.end();
    years = plain && (rises || falls) && std::ranges::all_of(numbers, is_year);
    counts = plain && rises && numbers.back() == static_cast<double>(size - 1);
    ascends = rises && size >= (plain ? 2 : 4);
  }

  std::size_t size = 0;
  bool years = false;
  bool counts = false;   ///< 0, 1, 2, ..., which is how pandas names columns that have no names.
  bool ascends = false;  ///< For too long to be likely in data.
};

class HeadingFinder {
 public:
  HeadingFinder(const TableText& table, const Source& source) : source_(source) {
    // All of the heading, and enough data to show which columns hold numbers.
    std::size_t with_numbers = 0;
    for_each_row(table, source, [&](const Row& row) {
      rows_.push_back(row);
      return !has(row, Kind::number) || ++with_numbers < sampled_rows;
    });
    // The last rows are the surest to be data, so they decide what each column holds.
    for (const Row& row : rows_) {
      if (!has(row, Kind::number)) continue;
      width_ = row.filled();
      heading_.is_one_column = row.cells.size() == 1;
      holds_text_.resize(std::max(holds_text_.size(), width_));
      for (std::size_t column = 0; column < width_; ++column) {
        const Cell cell = read_cell(row.cells[column]);
        if (cell.kind == Kind::text || !std::isnan(cell.value)) holds_text_[column] = cell.kind == Kind::text;
      }
    }
  }

  /// The heading ends at the last row of labels above the first row that is plainly data.
  Heading find() {
    const std::size_t data = std::ranges::find_if(rows_, [&](const Row& row) { return is_data(row); }) - rows_.begin();
    if (data == rows_.size() && width_ == 0) return of_text();
    for (std::size_t i = 0; i < data; ++i) {
      if (is_labels(rows_[i])) end_at(i);
    }
    if (heading_.rows > 0) check_labels();
    if (heading_.rows == 0 || (heading_.header.filled() == 1 && width_ > 1)) look_for_numbered_columns();
    return heading_;
  }

 private:
  /// Among text, only its place tells the header.
  Heading of_text() {
    if (std::ranges::count_if(rows_, [](const Row& row) { return row.filled() > 0; }) < 2) refuse_all_text(source_);
    end_at(next_filled(0));
    // Such a name is more likely a number with its unit.
    const auto starts_with_digit = [](const std::string& cell) { return has_digit(cell.substr(0, 1)); };
    if (std::ranges::any_of(heading_.header.cells, starts_with_digit)) refuse_all_text(source_);
    heading_.is_one_column = heading_.header.cells.size() == 1;
    heading_.is_all_text = true;
    return heading_;
  }

  [[nodiscard]] bool holds_text(std::size_t column) const { return column < holds_text_.size() && holds_text_[column]; }

  /// The row's first text in a column of numbers.
  [[nodiscard]] const std::string* label_in(const Row& row) const {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (!holds_text(column) && read_cell(row.cells[column]).kind == Kind::text) return &row.cells[column];
    }
    return nullptr;
  }

  [[nodiscard]] bool is_data(const Row& row) const {
    if (!has(row, Kind::text)) return row.filled() > 0;
    if (width_ == 0) return row.line > 1 && has(row, Kind::garbled);
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (holds_text(column) && !std::isnan(read_cell(row.cells[column]).value)) return false;
    }
    return has(row, Kind::number) && label_in(row) == nullptr && row.cells.size() >= width_;
  }

  [[nodiscard]] bool is_labels(const Row& row) const {
    return has(row, Kind::text) && !has(row, Kind::number) && (label_in(row) != nullptr || row.cells.size() < width_);
  }

  void end_at(std::size_t index) {
    heading_.header = rows_[index];
    heading_.rows = index + 1;
  }

  /// Of the rows that run down to this one, the first with a label for each column. Those below it hold units, or are
  /// faulty data. One column's name cannot be told from a title.
  [[nodiscard]] const Row& names_down_to(std::size_t last) const {
    const Row* names = &rows_[last];
    const std::size_t least = std::max({width_, names->filled(), std::size_t{2}});
    for (std::size_t i = last; i-- > 0 && rows_[i].filled() > 0;) {
      const Row& row = rows_[i];
      if (is_labels(row) && row.filled() >= least && row.cells.size() == rows_[last].cells.size()) names = &row;
    }
    return *names;
  }

  /// With one column of numbers, a faulty first value such as "about 1.5" looks like one more row of the heading.
  void check_labels() {
    const std::size_t index = heading_.rows - 1;
    const Row& row = rows_[index];
    const std::string label = label_in(row) != nullptr ? *label_in(row) : row.cells[row.filled() - 1];
    const bool may_be_data = std::ranges::count(holds_text_, false) == 1 && (has_digit(label) || !has_letter(label));
    const Row* const above = index > 0 && rows_[index - 1].line + 1 == row.line ? &rows_[index - 1] : nullptr;
    const bool follows_header = above != nullptr && is_labels(*above) && label_in(*above) != nullptr;
    if (may_be_data && (follows_header || (has_digit(label) && !has_letter(label)))) {
      heading_.header = follows_header ? *above : Row{};
      heading_.rows = index;
      return;
    }
    heading_.header = names_down_to(index);
    const bool has_more = std::any_of(rows_.begin(), rows_.begin() + index, [](const Row& title) {
      return has(title, Kind::text) && !has(title, Kind::number);
    });
    if (has_more || (may_be_data && has_digit(label))) {
      source_.warn(
          fmt::format("the data starts here, and what is above is skipped as a heading, down to {:?}",
                      label.substr(0, 40)),
          heading_.header.line != row.line ? fmt::format("line {} names the columns", heading_.header.line) : "",
          rows_[next_filled(heading_.rows)].line);
    }
  }

  [[nodiscard]] std::size_t next_filled(std::size_t index) const {
    while (index + 1 < rows_.size() && rows_[index].filled() == 0) ++index;
    return index;
  }

  /// Columns may be named by numbers, as in "id,2019,2020" and ",0,1". A row of numbers alone is always data.
  void look_for_numbered_columns() {
    const std::size_t index = next_filled(heading_.rows);
    const Row& row = rows_[index];
    const Numbering names(row);
    if (!names.years && !names.counts && !names.ascends) return;
    std::vector<double> below;
    bool has_corner = row.cells[0].empty() && names.size + 1 == row.filled();
    for (std::size_t i = index + 1; i < rows_.size(); ++i) {
      if (rows_[i].filled() > 0 && rows_[i].cells[0].empty()) has_corner = false;
      for (const std::string& text : rows_[i].cells) below.push_back(read_cell(text).value);
    }
    std::erase_if(below, [](double value) { return std::isnan(value); });
    if (below.empty()) return;
    const bool years_stand_out = names.years && 2 * std::ranges::count_if(below, is_year) < std::ssize(below);
    const bool has_fraction = std::ranges::any_of(below, [](double value) { return value != std::trunc(value); });

    std::optional<bool> is_sure;  // That it is a header; nothing if it is data.
    if (const std::string* label = label_in(row)) {
      if (!has_digit(*label)) is_sure = names.years || (names.counts && names.size > 1);
    } else if (has_corner && (names.counts || years_stand_out)) {
      is_sure = names.size > 1 || holds_text(0) || rows_[next_filled(index + 1)].cells[0] == "0";
    } else if (has(row, Kind::text) && years_stand_out) {
      is_sure = names.size > 1;
    }

    if (is_sure) {
      end_at(index);
      if (!*is_sure) source_.warn("this row is skipped as a header, though it holds numbers", "", row.line);
    } else if ((names.counts && has_fraction) || (years_stand_out && names.size > 1)) {
      source_.warn("this row is read as data, though it may be a header of numbers",
                   "if it is a header, delete it or start it with '# '", row.line);
    }
  }

  std::vector<Row> rows_;
  const Source& source_;
  std::vector<bool> holds_text_;  ///< For each column.
  std::size_t width_ = 0;         ///< Of the last row that has a number.
  Heading heading_;
};

}  // namespace

void refuse_all_text(const Source& source) {
  source.fail("it has no row of numbers", "separate the numbers with commas, semicolons, tabs or spaces");
}

Heading find_heading(const TableText& table, const Source& source) { return HeadingFinder(table, source).find(); }

}  // namespace kernelc::formats
