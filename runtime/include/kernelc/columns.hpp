// Data as people hold it, in the form that a shader reads: a list of records becomes an array for each field.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernelc/host_array.hpp"
#include "kernelc/signature.hpp"

namespace kernelc {

/// One parameter: an object, an array or a scalar.
struct Column {
  ParameterType type;
  std::optional<HostArray> array{};
  double number = 0;

  static Column of(HostArray values) {
    const ParameterType type{.kind = ParameterType::Kind::array,
                             .element = values.element(),
                             .rank = static_cast<int>(values.shape().size()),
                             .booleans = values.booleans()};
    return {type, std::move(values)};
  }

  static Column unusable(std::string reason) {
    return {{.kind = ParameterType::Kind::unusable, .strings = {std::move(reason)}}};
  }
};

/// The first column describes all the data, and each Field::parameter is a position in the list. A field that no
/// kernel can read has the kind `unusable`, which is an error only where a kernel reads it.
using Columns = std::vector<Column>;

/// A string is a tag only if there are few of them. Each other set of them needs another shader.
inline constexpr std::size_t most_tags = 64;

Columns columns_of(const Constant& data, Precision precision);

/// Of data that has two forms, the ParameterType::other_form alone. It always follows the first column.
Columns other_form_of(Columns columns);

/// The element in which a kernel reads these numbers with no whole one rounded, except among fractions. Nothing if
/// that would make two of them equal, as it would time stamps.
std::optional<Element> element_for(std::span<const double> values, Precision precision);

}  // namespace kernelc
