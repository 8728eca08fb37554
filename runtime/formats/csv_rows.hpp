// Finds a table's separator, and has libcsv split its rows into cells.
#pragma once

#include <csv.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "codecs.hpp"

namespace kernelc::formats {

struct Row {
  int line = 0;
  std::vector<std::string> cells;

  /// Spreadsheets pad rows with empty cells.
  [[nodiscard]] std::size_t filled() const {
    return std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); }).base() -
           cells.begin();
  }
};

/// Gives a table's rows one at a time, without its comments. A separator of ' ' stands for any run of blanks.
class RowReader {
 public:
  RowReader(std::string_view text, const Source& source);
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  ~RowReader() { csv_free(&parser_); }

  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] bool separator_is_declared() const { return declared_; }

  /// Null at the end. The row lasts until the next call.
  const Row* next();

 private:
  void feed(std::string_view text);

  std::string_view rest_;
  const Source& source_;
  char separator_ = ',';
  bool declared_ = false;
  csv_parser parser_{};
  Row row_;
  int line_ = 0;
  bool ended_ = false;
};

}  // namespace kernelc::formats
