// The webgpu back end, on wgpu-native, which is opened at run time.
#pragma once

#include <memory>

#include "driver/driver.hpp"

namespace kernelc::runtime::webgpu {

inline constexpr const char* how_to_install =
    "install version 27 (micromamba create -p DIR -c conda-forge wgpu-native=27, or a release from "
    "github.com/gfx-rs/wgpu-native)";

/// At least one. Throws DeviceError, which says what to install.
int count_adapters();

/// Throws DeviceError.
std::unique_ptr<Driver> open(const DeviceOptions& options);

}  // namespace kernelc::runtime::webgpu
