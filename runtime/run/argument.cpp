#include "kernelc/argument.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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
