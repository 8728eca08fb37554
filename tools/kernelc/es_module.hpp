// A shader for a web page: one ES module that holds it, its reflection, and a host from module/.
#pragma once

#include <cstdint>
#include <string>

#include "kernelc/transpiler.hpp"

namespace kernelc::command {

/// The request's target is WGSL or GLSL ES. `size` and `seed` are for a call that gives none; the size may be empty.
std::string es_module(const Shader& shader, const Request& request, const Shape& size, std::uint32_t seed);

}  // namespace kernelc::command
