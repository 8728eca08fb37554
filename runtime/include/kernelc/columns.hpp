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
};

/// The first column describes all of `data`, and each Field::parameter is a position in the list. A field that no
/// kernel can read has the kind `unusable`, which is an error only where a kernel reads it.
std::vector<Column> columns_of(const Constant& data, Precision precision);

/// The element in which a kernel reads these numbers with no whole one rounded, except among fractions. Nothing if
/// that would make two of them equal, as it would time stamps.
std::optional<Element> element_for(std::span<const double> values, Precision precision);

}  // namespace kernelc
