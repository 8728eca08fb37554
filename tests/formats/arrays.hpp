// Short ways to make and look into a HostArray.
#pragma once

#include <string>
#include <vector>

#include "kernelc/formats.hpp"

using Values = std::vector<double>;

inline Values values_of(const kernelc::HostArray& array) {
  Values values(array.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = array.get(i);
  return values;
}

inline kernelc::HostArray array_of(kernelc::Element element, const kernelc::Shape& shape, const Values& values) {
  kernelc::HostArray array(element, shape);
  for (std::size_t i = 0; i < array.size(); ++i) array.set(i, values.at(i));
  return array;
}

/// An array, and the text of the warnings that reading it gave.
struct Parsed {
  kernelc::HostArray array;
  std::string warnings;
};

inline Parsed parse(const std::string& name, std::string_view contents, kernelc::ReadOptions options = {}) {
  std::string warnings;
  options.warn = [&](const kernelc::Diagnostic& warning) { warnings += render(warning); };
  const kernelc::HostArray array = parse_array(contents, kernelc::format_of(name).value(), name, options);
  return {array, warnings};
}
