// Copies of rows. A row is what some leading indices leave of an array, from all of it down to one element.
#pragma once

#include "kernelc/array.hpp"

namespace kernelc::runtime {

struct Row {
  Array array;
  Shape indices{};  ///< They must lie within the array.
};

/// A new array, with the axes that the row has.
Array copy_of(const Row& row);
/// A new array with one more axis, from rows of one shape and element type.
Array stack(const std::vector<Row>& rows);
/// The two have one shape and element type.
void copy_row(const Row& from, const Row& to);
/// Sets each element. Throws ArgumentError if the element type is whole, and cannot hold the value.
void fill_row(const Row& row, double value);

}  // namespace kernelc::runtime
