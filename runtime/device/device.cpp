#include "kernelc/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "device/device_state.hpp"

namespace kernelc {

namespace runtime {

namespace {

std::vector<Adapter> adapters_for(Backend backend) {
  return backend == Backend::webgpu ? webgpu_adapters() : gl_adapters();
}

/// The first real GPU, or else the first software renderer. Only an open device can tell which it is.
std::unique_ptr<Driver> open_best(std::vector<Adapter> adapters, const DeviceOptions& options) {
  std::ranges::stable_sort(adapters, {}, &Adapter::is_last_resort);
  std::vector<std::string> problems;
  const Adapter* software = nullptr;
  for (const Adapter& adapter : adapters) {
    try {
      auto driver = adapter.open(options);
      if (!driver->capabilities().info.software || (&adapter == &adapters.back() && software == nullptr)) return driver;
      if (software == nullptr) software = &adapter;
    } catch (const DeviceError& error) {
      problems.emplace_back(error.what());
    }
  }
  if (software != nullptr) return software->open(options);
  throw DeviceError(fmt::format("{}", fmt::join(problems, "\n")));
}

std::vector<DeviceState*> devices_of(DeviceState& first) {
  std::vector devices{&first};
  if (!first.splitter) return devices;
  for (const auto& peer : first.splitter->peers()) devices.push_back(peer.get());
  return devices;
}

}  // namespace

std::unique_ptr<Driver> open_driver(const DeviceOptions& options) {
  const bool needs_fragment = options.rgba8 || options.gl != GlVersion::automatic;
  if (needs_fragment && (options.backend == Backend::compute || options.backend == Backend::webgpu)) {
    throw ArgumentError(fmt::format("{} needs the fragment back end, not {}",
                                    options.rgba8 ? "rgba8 packing" : "GL 3.3 or GLES 3.0", name_of(options.backend)));
  }
  const std::vector<Adapter> adapters = adapters_for(options.backend);
  if (!options.device) return open_best(adapters, options);
  if (*options.device >= 0 && *options.device < std::ssize(adapters)) return adapters[*options.device].open(options);
  throw DeviceError(fmt::format("there is no {} {}: this machine has {}, numbered from 0",
                                options.backend == Backend::webgpu ? "WebGPU adapter" : "GL device", *options.device,
                                adapters.size()));
}

}  // namespace runtime

std::string_view name_of(Backend backend) {
  constexpr std::array<std::string_view, 4> names{"auto", "fragment", "compute", "webgpu"};
  return names.at(static_cast<std::size_t>(backend));
}

DeviceList list_devices() {
  DeviceList found;
  for (const Backend backend : {Backend::automatic, Backend::webgpu}) {
    // Counting the devices fails too if there is none, and says what to install.
    for (int number = 0, count = 1; number < count; ++number) {
      try {
        if (number == 0) count = static_cast<int>(runtime::adapters_for(backend).size());
        found.devices.push_back(Device({.backend = backend, .device = number}).info());
      } catch (const DeviceError& error) {
        found.problems.emplace_back(error.what());
      }
    }
  }
  return found;
}

std::vector<int> all_gpus(Backend backend) {
  const std::vector<runtime::Adapter> adapters = runtime::adapters_for(backend);
  if (adapters.size() == 1) return {0};
  std::vector<int> gpus;
  for (int number = 0; number < std::ssize(adapters); ++number) {
    try {
      if (!Device({.backend = backend, .device = number}).info().software) gpus.push_back(number);
    } catch (const DeviceError&) {
      continue;  // EGL lists some GPUs once more, under a driver that cannot open them.
    }
  }
  return gpus.empty() ? std::vector{Device({.backend = backend}).info().number} : gpus;
}

Device::Device() : Device(DeviceOptions{}) {}

Device::Device(const DeviceOptions& options) : state_(runtime::open_devices(options)) {}

const DeviceInfo& Device::info() const { return state_->capabilities().info; }

const Target& Device::target() const { return state_->capabilities().target; }

void Device::wait() const {
  // A fault reaches other devices with the halos, and must be thrown just once.
  std::exception_ptr first_fault;
  for (runtime::DeviceState* device : runtime::devices_of(*state_)) {
    try {
      device->call([](runtime::Engine& engine) {
        engine.driver->wait();
        engine.deliver_downloads(0);
        engine.faults.check_all();
      });
    } catch (const Error&) {
      if (!first_fault) first_fault = std::current_exception();
    }
  }
  if (first_fault) std::rethrow_exception(first_fault);
}

void Device::cancel() const {
  for (runtime::DeviceState* device : runtime::devices_of(*state_)) ++device->shared.cancellations;
}

}  // namespace kernelc
