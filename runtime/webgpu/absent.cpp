// Takes the back end's place in a build that did not find wgpu-native's headers.
#include "driver/driver.hpp"

std::vector<kernelc::runtime::Adapter> kernelc::runtime::webgpu_adapters() {
  throw DeviceError(std::string("this kernelc was built without the webgpu back end, which needs wgpu-native: ") +
                    how_to_install_wgpu + ", and build again with -DKERNELC_WGPU_PREFIX=DIR");
}
