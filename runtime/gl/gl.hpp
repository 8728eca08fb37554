// The fragment and the compute back end, on OpenGL through EGL.
#pragma once

#include <memory>

#include "driver/driver.hpp"

namespace kernelc::runtime::gl {

/// Throws DeviceError if there is no EGL driver.
int count_devices();

/// Makes a context, which stays current on this thread. Throws DeviceError.
std::unique_ptr<Driver> open(const DeviceOptions& options);

}  // namespace kernelc::runtime::gl
