// Decides whose mistake it is when a driver refuses a shader.
#pragma once

#include <exception>
#include <string>

#include "kernelc/transpiler.hpp"

namespace kernelc::runtime {

/// A CompileError in the user's file if the log points into their own GLSL. Otherwise an InternalError, which names
/// a temporary file that holds the shader.
std::exception_ptr explain_rejection(const Shader& shader, const std::string& log);

}  // namespace kernelc::runtime
