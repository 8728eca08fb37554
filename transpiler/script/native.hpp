// Reads the signature of a function in the user's own GLSL.
#pragma once

#include <string>

#include "script/value.hpp"

namespace kernelc::script {

/// Throws Stuck if the source does not define `name` with types that a kernel can pass.
NativeFunction read_native(const std::string& name, const Text& source);

/// Puts the GLSL of gpu.js's `injectNative` above a function's own. A shader gets it once, however many it calls.
NativeFunction with_prelude(NativeFunction native, const Text& prelude);

}  // namespace kernelc::script
