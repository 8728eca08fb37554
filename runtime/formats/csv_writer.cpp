// Writes arrays as the columns of a table.
#include <csv.h>

#include <set>

#include "codecs.hpp"

namespace kernelc {
namespace {

std::size_t rows_in(const HostArray& array) { return array.shape().empty() ? 1 : array.shape()[0]; }
std::size_t columns_in(const HostArray& array) { return array.shape().size() == 2 ? array.shape()[1] : 1; }

std::string as_cell(const std::string& name, char separator) {
  if (name.find_first_of(std::string("\"#\r\n") + separator) == std::string::npos) return name;
  std::string quoted(csv_write(nullptr, 0, name.data(), name.size()), '\0');
  csv_write(quoted.data(), quoted.size(), name.data(), name.size());
  return quoted;
}

std::string header_of(const NamedArrays& columns, char separator) {
  std::set<std::string> taken;
  for (const auto& [name, array] : columns) {
    if (array.shape().size() != 2) taken.insert(name);
  }
  std::vector<std::string> names;
  for (const auto& [name, array] : columns) {
    for (std::size_t i = 0; i < columns_in(array); ++i) {
      std::string own = array.shape().size() == 2 ? fmt::format("{}_{}", name, i) : name;
      while (array.shape().size() == 2 && !taken.insert(own).second) own += '_';
      names.push_back(as_cell(own, separator));
    }
  }
  // numpy.loadtxt, which reads tables with spaces, takes a header only as a comment.
  return fmt::format("{}{}\n", separator == ' ' ? "# " : "", fmt::join(names, std::string(1, separator)));
}

}  // namespace

void write_table(OutputFile& file, Format format, const NamedArrays& columns, bool has_header) {
  if (!is_table(format) || columns.empty()) throw Error("a table is a .csv, .tsv or .txt file of one column or more");
  const std::size_t rows = rows_in(columns.front().second);
  for (const auto& [name, array] : columns) {
    check_writable(format, array.shape());
    if (rows_in(array) == rows) continue;
    throw Error(fmt::format("a table's columns have one length, but '{}' has {} rows and '{}' has {}",
                            columns.front().first, rows, name, rows_in(array)));
  }
  const char separator = format == Format::csv ? ',' : format == Format::tsv ? '\t' : ' ';
  std::string text = has_header ? header_of(columns, separator) : "";
  for (std::size_t row = 0; row < rows; ++row) {
    for (const auto& [name, array] : columns) {
      const std::size_t width = columns_in(array);
      for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
        formats::append_number(file, text, array, i);
        text += separator;
      }
    }
    if (text.ends_with(separator)) text.back() = '\n';
  }
  file.write(text);
}

}  // namespace kernelc
