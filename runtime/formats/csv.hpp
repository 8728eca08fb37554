// The steps of reading a table: what a cell says, how text splits into rows, and where the data begins.
#pragma once

#include <cmath>

#include "codecs.hpp"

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

inline bool has_digit(std::string_view text) { return text.find_first_of(digits) != npos; }

inline bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

struct Row {
  int line = 0;
  std::vector<std::string> cells;

  /// Spreadsheets pad rows with empty cells.
  [[nodiscard]] std::size_t filled() const {
    return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); });
  }
};

struct TableText {
  std::string_view rows;
  char separator = ',';      ///< A space stands for any run of blanks.
  bool is_declared = false;  ///< A line `sep=;` came before the rows.
};

TableText find_separator(std::string_view text);

/// Visits the rows for as long as `visit` returns true. The comments among them go to `visit_comment`.
void for_each_row(const TableText& table, const Source& source, const std::function<bool(const Row&)>& visit,
                  const std::function<void(const Row&)>& visit_comment = {});

/// The cells of the comment just above a line, where numpy.savetxt puts its header; none if there is no such comment.
std::vector<std::string> comment_above(const TableText& table, int line, std::size_t width);

struct Heading {
  Row header;                  ///< It has no cells if the table has no header.
  std::size_t rows = 0;        ///< The rows that are not data.
  bool is_one_column = false;  ///< The data's rows have no separator.
  bool is_all_text = false;    ///< No row has a number, so the table can be read only by name.
};

[[noreturn]] void refuse_all_text(const Source& source);

/// Warns where it has to guess. A faulty row is left among the data, whose reader reports it.
Heading find_heading(const TableText& table, const Source& source);

}  // namespace kernelc::formats
