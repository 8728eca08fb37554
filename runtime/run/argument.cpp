#include "kernelc/argument.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "device/device_state.hpp"
#include "kernelc/columns.hpp"
#include "kernelc/device.hpp"
#include "kernelc/errors.hpp"

namespace kernelc {

namespace {

constexpr double max_safe_integer = 9007199254740991.0;

ScalarType narrowest_whole_type(std::span<const double> values) {
  const auto [low, high] = std::ranges::minmax(values);
  const Element element = narrowest_whole_element(low, high);
  if (element != Element::i53) return element == Element::i32 ? ScalarType::i32 : ScalarType::u32;
  if (std::max(-low, high) <= max_safe_integer) return ScalarType::i53;
  throw ArgumentError("a whole argument lies beyond 2^53, where JavaScript has no exact value; pass a double");
}

std::string names_of(const Outputs& outputs) {
  std::vector<std::string_view> names;
  for (const auto& output : outputs) names.emplace_back(output.first);
  return fmt::format("'{}'", fmt::join(names, "', '"));
}

}  // namespace

Grid::Grid(std::span<const std::int64_t> sizes) : rank_(static_cast<int>(sizes.size())) {
  if (sizes.size() > sizes_.size()) throw ArgumentError(fmt::format("a grid has 1 to 3 axes, not {}", sizes.size()));
  std::ranges::copy(sizes, sizes_.begin());
}

Argument::Argument(Array array, Indexing indexing) : array_(std::move(array)) {
  // An array of no axes, such as a sum, is read as `a[0]`.
  const int rank = std::max(1, static_cast<int>(array_.shape().size()));
  type_ = {.kind = ParameterType::Kind::array, .element = array_.element(), .rank = rank, .indexing = indexing};
}

Argument::Argument(ParameterType::Kind kind, std::span<const double> values, ScalarType scalar)
    : type_{.kind = kind,
            .scalar = scalar == ScalarType::i53 && !values.empty() ? narrowest_whole_type(values) : scalar},
      values_(values.begin(), values.end()) {
  if (kind != ParameterType::Kind::vector) return;
  if (values.empty() || values.size() > max_short_axis) {
    throw ArgumentError(fmt::format("a vector argument has 1 to {} numbers, not {}; upload it as an array",
                                    max_short_axis, values.size()));
  }
  type_.last_axis = static_cast<int>(values.size());
}

Argument Argument::number(double value) {
  const bool negative_zero = value == 0 && std::signbit(value);
  const bool whole = std::trunc(value) == value && std::abs(value) <= max_safe_integer && !negative_zero;
  return {ParameterType::Kind::scalar, {&value, 1}, whole ? ScalarType::i53 : ScalarType::real};
}

Argument Argument::vector(std::span<const double> values) {
  return {ParameterType::Kind::vector, values, ScalarType::real};
}

Argument Argument::object(const Fields& fields) {
  Argument whole;
  whole.type_.kind = ParameterType::Kind::object;
  for (const auto& [key, field] : fields) {
    const int position = static_cast<int>(whole.parts_.size());
    if (std::ranges::count(whole.type_.fields, key, &ParameterType::Field::key) != 0)
      throw ArgumentError(fmt::format("the field '{}' is given twice", key));
    whole.type_.fields.push_back({key, position});
    whole.parts_.push_back(field);
    std::ranges::move(std::exchange(whole.parts_.back().parts_, {}), std::back_inserter(whole.parts_));
    for (Argument& part : std::span(whole.parts_).subspan(position)) part.type_.shift_fields(position + 1);
  }
  return whole;
}

Argument Argument::records(const Fields& columns) {
  if (columns.empty()) throw ArgumentError("an array of objects needs at least one field");
  for (const auto& [key, column] : columns) {
    if (!column.array() || column.array().shape().empty())
      throw ArgumentError(fmt::format("the field '{}' needs an array, with an element for each object", key));
    const auto& [first_key, first] = columns.front();
    if (column.array().shape()[0] != first.array().shape()[0]) {
      throw ArgumentError(fmt::format("the field '{}' has {} elements, and '{}' has {}", key, column.array().shape()[0],
                                      first_key, first.array().shape()[0]));
    }
  }
  Argument list = object(columns);
  list.type_.rank = 1;
  return list;
}

Argument Argument::string(std::string text) {
  Argument tag = 0;
  tag.type_.strings = {std::move(text)};
  return tag;
}

Argument Argument::as_typed_array(std::string name) const {
  Argument typed = *this;
  typed.type_.typed_array = std::move(name);
  return typed;
}

Argument Argument::in_place_of(const Argument& table) const {
  if (!array_ || type_.other_form) return *this;
  Argument named = *this;
  TableHeader& header = named.type_.header = table.type_.header;
  if (table.type_.kind != ParameterType::Kind::object || table.type_.rank == 0) return named;
  // An array of objects has no positions, so none stands for a name.
  for (const ParameterType::Field& field : table.type_.fields) header.columns.push_back({field.key, false});
  header.row_axes = table.type_.rank;
  return named;
}

Argument Argument::as_row_of(const Argument& table) const {
  Argument row = in_place_of(table);
  TableHeader& header = row.type_.header;
  if (!header.columns.empty() && header.row_axes > 0) --header.row_axes;
  return row;
}

Argument Argument::part(const Argument& which) const {
  Argument own = which;
  if (!which.type_.fields.empty() || which.type_.other_form) own.parts_ = parts_;
  return own;
}

Shape Argument::shape() const {
  if (array_ || (type_.rank == 0 && !type_.is_table)) return array_ ? array_.shape() : Shape{};
  for (const ParameterType::Field& field : type_.fields) {
    Shape column = part(parts_.at(field.parameter)).shape();
    if (column.empty()) continue;
    if (type_.rank > 0) column.resize(type_.rank);
    return column;
  }
  return {};
}

Argument Argument::copy() const {
  Argument own = *this;
  if (array_) own.array_ = array_.copy();
  for (Argument& part : own.parts_) part = part.copy();
  return own;
}

Argument Device::upload_data(const Constant& data, Precision precision) const {
  return upload_data(columns_of(data, precision));
}

Argument Device::upload_data(const Columns& columns) const {
  if (columns.empty()) throw ArgumentError("the data has no columns");
  std::vector<Argument> parts;
  for (const Column& column : columns) {
    const bool is_boolean = column.type.scalar == ScalarType::boolean;
    Argument& part = parts.emplace_back(column.array ? upload(*column.array)
                                        : is_boolean ? Argument(column.number != 0)
                                                     : Argument::number(column.number));
    const ScalarType scalar = part.type_.scalar;
    part.type_ = column.type;
    part.type_.scalar = scalar;
    part.type_.shift_fields(-1);
  }
  Argument whole = std::move(parts.front());
  whole.parts_.assign(parts.begin() + 1, parts.end());
  return whole;
}

void Arguments::set(std::string_view name, Argument value) {
  const auto found = std::ranges::find(named, name, &Named::first);
  if (found == named.end()) {
    named.emplace_back(name, std::move(value));
  } else {
    found->second = std::move(value);
  }
}

const Array* Outputs::find(std::string_view name) const {
  const auto found = std::ranges::find(arrays, name, &Named::first);
  return found == arrays.end() ? nullptr : &found->second;
}

const Array& Outputs::operator[](std::string_view name) const {
  if (const Array* array = find(name)) return *array;
  throw ArgumentError(fmt::format("there is no output '{}'; the outputs are {}", name, names_of(*this)));
}

const Array& Outputs::result() const {
  if (arrays.size() == 1) return arrays.front().second;
  if (const Array* array = find("result")) return *array;
  throw ArgumentError(
      fmt::format("there are the outputs {}, and none is called 'result'; pick one by name", names_of(*this)));
}

}  // namespace kernelc
