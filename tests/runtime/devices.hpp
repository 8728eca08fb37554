// The devices that the runtime's tests share, since opening one takes longer than most tests do.
#pragma once

#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "kernelc/kernelc.hpp"
#include "support/catch.hpp"

namespace kernelc::testing {

inline std::vector<Backend> compute_backends() {
  if (KERNELC_HAS_WEBGPU != 0) return {Backend::compute, Backend::webgpu};
  return {Backend::compute};
}

inline std::vector<Backend> backends() {
  std::vector<Backend> all = compute_backends();
  all.push_back(Backend::fragment);
  return all;
}

/// Options that keep nothing on disk.
inline DeviceOptions options_for(Backend backend, Tune tune = Tune::off) {
  return {.backend = backend, .tune = tune, .cache = ""};
}

inline const Device& shared_device(Backend backend, GlVersion gl = GlVersion::automatic) {
  // Never destroyed: a driver's own exit handlers may run first.
  static auto& devices = *new std::map<std::pair<Backend, GlVersion>, Device>();
  DeviceOptions options = options_for(backend);
  options.gl = gl;
  const Device& device = devices.try_emplace({backend, gl}, options).first->second;
  UNSCOPED_INFO("on " << name_of(backend) << ", " << device.info().driver);
  return device;
}

template <class T>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace kernelc::testing

/// These run the rest of a test once for each back end.
#define EACH_BACKEND GENERATE(from_range(kernelc::testing::backends()))
#define EACH_DEVICE kernelc::testing::shared_device(EACH_BACKEND)
#define EACH_COMPUTE_DEVICE kernelc::testing::shared_device(GENERATE(from_range(kernelc::testing::compute_backends())))
