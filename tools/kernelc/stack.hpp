// The outputs of many runs, as a sweep or a time series has them, and how outputs become the rows of a table.
#pragma once

#include "command_line.hpp"

namespace kernelc::command {

/// Gives each output a new first axis, with a place for each run. The key tells the runs apart.
class Stack {
 public:
  Stack(std::string key_name, Element key_element, std::int64_t count)
      : key_(std::move(key_name), HostArray(key_element, {count})) {}

  /// The places are filled in order.
  void put(std::int64_t index, double key, const NamedArrays& layers);

  /// A copy of some places of each output.
  [[nodiscard]] NamedArrays first_places(std::int64_t count) const;

  [[nodiscard]] const NamedArrays::value_type& key() const { return key_; }
  [[nodiscard]] const NamedArrays& arrays() const { return arrays_; }

 private:
  NamedArrays::value_type key_;
  NamedArrays arrays_;
};

/// One place of what Stack::first_places() gave.
NamedArrays layers_at(const NamedArrays& stacked, std::int64_t index);

using NamedShapes = std::vector<std::pair<std::string, Shape>>;

/// The rows that one run's outputs take in a table: one if they are reduced, and else one for each cell. Throws Error
/// if they do not fit side by side.
std::int64_t rows_of_run(const NamedShapes& outputs, bool is_reduced);

/// The outputs as columns of one length. A single number is repeated in each row of its run. With `is_stacked`, they
/// have a first axis of runs, whose rows follow each other.
NamedArrays as_columns(const NamedArrays& arrays, bool is_stacked, bool is_reduced);

}  // namespace kernelc::command
