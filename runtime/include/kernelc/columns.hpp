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

/// The first is the whole, and its fields count positions among them all. What no kernel can read is `unusable`, which
/// is an error only where one tries to.
std::vector<Column> columns_of(const Constant& data, Precision precision);

/// The element in which a kernel reads these numbers with no whole one rounded, except among fractions. Nothing if
/// that would make two of them equal, as it would time stamps.
std::optional<Element> element_for(std::span<const double> values, Precision precision);

}  // namespace kernelc
