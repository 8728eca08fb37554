// Finds where a table's titles and header end, and its data begins.
#pragma once

#include <cstddef>
#include <vector>

#include "csv_rows.hpp"

namespace kernelc::formats {

struct Heading {
  Row header;                  ///< It has no cells if the table has no header.
  std::size_t rows = 0;        ///< The rows that are not data.
  bool is_one_column = false;  ///< The data's rows have no separator.
};

/// The first rows of a table: all its heading, and enough data to show which columns hold numbers.
std::vector<Row> read_top(RowReader& reader);

/// Warns where it has to guess. A faulty row is left among the data, whose reader reports it.
Heading find_heading(const std::vector<Row>& top, const Source& source);

}  // namespace kernelc::formats
