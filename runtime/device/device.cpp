#include "kernelc/device.hpp"

#include <fmt/format.h>

#include <array>

#include "device/device_state.hpp"
#include "gl/gl.hpp"
#include "kernelc/formats.hpp"
#include "run/kernel_state.hpp"
#include "webgpu/webgpu.hpp"

namespace kernelc {

using runtime::Access;

namespace {

std::unique_ptr<runtime::Driver> open_driver(const DeviceOptions& options) {
  const bool needs_fragment = options.rgba8 || options.gl != GlVersion::automatic;
  if (needs_fragment && (options.backend == Backend::compute || options.backend == Backend::webgpu)) {
    throw ArgumentError(fmt::format("{} needs the fragment back end, not {}",
                                    options.rgba8 ? "rgba8 packing" : "GL 3.3 or GLES 3.0", name_of(options.backend)));
  }
  return options.backend == Backend::webgpu ? runtime::webgpu::open(options) : runtime::gl::open(options);
}

void list(DeviceList& found, Backend backend, int (*count)()) {
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const DeviceError& error) {
      found.problems.emplace_back(error.what());
    }
  };
  attempt([&] {
    for (int number = 0, end = count(); number < end; ++number) {
      attempt([&] { found.devices.push_back(Device({.backend = backend, .device = number}).info()); });
    }
  });
}

}  // namespace

std::string_view name_of(Backend backend) {
  constexpr std::array<std::string_view, 4> names{"auto", "fragment", "compute", "webgpu"};
  return names.at(static_cast<std::size_t>(backend));
}

DeviceList list_devices() {
  DeviceList found;
  list(found, Backend::automatic, runtime::gl::count_devices);
  list(found, Backend::webgpu, runtime::webgpu::count_adapters);
  return found;
}

Device::Device() : Device(DeviceOptions{}) {}

Device::Device(const DeviceOptions& options)
    : state_(std::make_shared<runtime::DeviceState>(options, [&] { return open_driver(options); })) {}

const DeviceInfo& Device::info() const { return state_->capabilities().info; }

const Target& Device::target() const { return state_->capabilities().target; }

Kernel Device::load(const std::filesystem::path& file, const KernelOptions& options) const {
  return compile(read_script({file}, options.resolver), options);
}

Kernel Device::compile(std::string_view source, const KernelOptions& options) const {
  return compile(Script({{options.file_name, std::string(source)}}, options.resolver), options);
}

Kernel Device::compile(const Script& script, const KernelOptions& options) const {
  return Access::kernel(std::make_shared<runtime::KernelState>(state_, script, options));
}

Array Device::upload(const HostArray& values) const {
  Array array = empty(values.element(), values.shape());
  array.upload(values);
  return array;
}

Array Device::upload_image(std::span<const std::uint8_t> pixels, std::int64_t width, std::int64_t height,
                           const ImageLayout& layout) const {
  Array image = empty(Element::unorm8, {height, width, 4});
  image.upload_image(pixels, layout);
  return image;
}

Array Device::empty(Element element, const Axes& shape) const {
  state_->check_shape(element, shape, "an array");
  return Access::new_array(state_, element, Shape(shape.begin(), shape.end()));
}

Array Device::filled(Element element, const Axes& shape, double value) const {
  Array array = empty(element, shape);
  array.fill(value);
  return array;
}

void Device::wait() const {
  state_->call([](runtime::Engine& engine) {
    engine.driver->finish();
    engine.downloads.finish(engine);
    engine.faults.check_all();
  });
}

void Device::cancel() const { ++state_->shared.cancellations; }

}  // namespace kernelc
