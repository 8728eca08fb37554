// The runtime's one use of the file formats. It is a unit of its own, so that a program that reads no file, such as the
// Node addon, links none of the image libraries.
#include "kernelc/device.hpp"
#include "kernelc/formats.hpp"

namespace kernelc {

Kernel Device::load(const std::filesystem::path& file, const KernelOptions& options) const {
  return compile(read_script({file}, options.resolver), options);
}

}  // namespace kernelc
