// A compiled shader in the forms that run without kernelc. docs/shipping.md describes both.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernelc/transpiler.hpp"

namespace kernelc {

/// All that a host needs to know to run the shader. An `indent` of -1 gives one line.
std::string reflection_json(const Reflection& reflection, int indent = 2);

/// One ES module for a web page: the shader that `request` gave, its reflection, and a function that runs it. `size`
/// (x first) and `seed` serve a call that gives none. Throws Error unless the request is one that a page can run.
std::string es_module(const Shader& shader, const Request& request, const Shape& size = {}, std::uint32_t seed = 0);

/// One kernel of an ES module.
struct ExportedKernel {
  std::string name;  ///< The module exports its function by this.
  Shader shader;
  Request request;
  Shape size{};
  std::uint32_t seed = 0;
};

/// One ES module whose kernels can take each other's results on the device. They need one target, and distinct names
/// that are identifiers. A lone kernel needs no name, since it is the default export too.
std::string es_module(const std::vector<ExportedKernel>& kernels);

}  // namespace kernelc
