// Takes the back end's place in a build that did not find wgpu-native's headers.
#include <fmt/format.h>

#include "webgpu/webgpu.hpp"

namespace kernelc::runtime::webgpu {

namespace {

[[noreturn]] void refuse() {
  throw DeviceError(fmt::format(
      "this kernelc was built without the webgpu back end, which needs wgpu-native: {}, and build again with "
      "-DKERNELC_WGPU_PREFIX=DIR",
      how_to_install));
}

}  // namespace

int count_adapters() { refuse(); }

std::unique_ptr<Driver> open(const DeviceOptions& /*options*/) { refuse(); }

}  // namespace kernelc::runtime::webgpu
