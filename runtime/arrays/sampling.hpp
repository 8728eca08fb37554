// Keeps the texture that `this.sample` filters in step with its array. The elements never leave the device's memory
// on their way, except on the fragment back end.
#pragma once

#include "device/device_array.hpp"

namespace kernelc::runtime {

struct Engine;

/// Makes the texture at its first use, and later rewrites the parts that are stale. Throws LimitError.
const Sampled& sampled(Engine& engine, DeviceArray& array);

}  // namespace kernelc::runtime
