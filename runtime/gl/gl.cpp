#include "gl/gl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "gl/gl_driver.hpp"

namespace kernelc::runtime::gl {

namespace {

constexpr int compute_version = 43;

/// Newest first, since a driver may give exactly the version that it is asked for.
std::vector<Version> versions_for(const DeviceOptions& options) {
  constexpr Version es{30, true};
  if (options.gl == GlVersion::gl_3_3) return {{33}};
  if (options.gl == GlVersion::es_3_0) return {es};
  if (options.backend == Backend::compute) return {{45}, {44}, {compute_version}};
  return {{45}, {44}, {compute_version}, {41}, {40}, {33}, es};
}

std::unique_ptr<Driver> open_device(int number, const DeviceOptions& options) {
  auto context = std::make_unique<Context>(number, versions_for(options));
  const bool may_compute = options.backend != Backend::fragment && !options.rgba8;
  if (may_compute && context->version().number >= compute_version) return make_compute_driver(std::move(context));
  return make_fragment_driver(std::move(context), options.rgba8);
}

}  // namespace

int count_devices() { return static_cast<int>(egl_devices().size()); }

std::unique_ptr<Driver> open(const DeviceOptions& options) {
  const int count = count_devices();
  if (options.device) {
    if (*options.device >= 0 && *options.device < count) return open_device(*options.device, options);
    throw DeviceError(
        fmt::format("there is no GL device {}: this machine has {}, numbered from 0", *options.device, count));
  }
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [](int number) { return egl_devices()[number].is_fallback; });
  std::vector<std::string> problems;
  std::optional<int> first_software;
  for (const int number : order) {
    try {
      // Only an open device can tell whether it is a CPU.
      auto driver = open_device(number, options);
      if (!driver->capabilities().info.software || (number == order.back() && !first_software)) return driver;
      first_software = first_software.value_or(number);
    } catch (const DeviceError& error) {
      problems.emplace_back(error.what());
    }
  }
  if (first_software) return open_device(*first_software, options);
  throw DeviceError(fmt::format("{}", fmt::join(problems, "\n")));
}

}  // namespace kernelc::runtime::gl
