// A compiled shader in the forms that run without kernelc. docs/shipping.md describes both.
#pragma once

#include <cstdint>
#include <string>

#include "kernelc/transpiler.hpp"

namespace kernelc {

/// All that a host needs to know to run the shader. An `indent` of -1 gives one line.
std::string reflection_json(const Reflection& reflection, int indent = 2);

/// One ES module for a web page: the shader that `request` gave, its reflection, and a function that runs it. `size`
/// (x first) and `seed` serve a call that gives none. Throws Error unless the request is one that a page can run.
std::string es_module(const Shader& shader, const Request& request, const Shape& size = {}, std::uint32_t seed = 0);

}  // namespace kernelc
