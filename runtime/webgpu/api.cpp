#include "webgpu/api.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <optional>
#include <utility>

#include "driver/driver.hpp"

namespace kernelc::runtime::webgpu {

namespace {

/// The layout of the API's structures changes with each major version.
constexpr std::uint32_t major_version = 27;

[[noreturn]] void refuse(std::string_view problem) {
  throw DeviceError(fmt::format(
      "the webgpu back end needs wgpu-native, but {}; {}, and set KERNELC_WGPU_LIBRARY to its libwgpu_native.so",
      problem, how_to_install_wgpu));
}

void* open_library() {
  constexpr int mode = RTLD_NOW | RTLD_LOCAL;
  const char* chosen = std::getenv("KERNELC_WGPU_LIBRARY");
  void* library = dlopen(chosen != nullptr ? chosen : KERNELC_WGPU_DEFAULT_LIBRARY, mode);
  if (library == nullptr && chosen == nullptr) library = dlopen("libwgpu_native.so", mode);
  if (library == nullptr) refuse(dlerror());
  return library;
}

Api load() {
  Api api;
  // A build that was not given its version reports 0.
  const std::uint32_t major = api.GetVersion() >> 24;
  if (major != 0 && major != major_version) refuse(fmt::format("the library is version {}", major));

  // Without a list of back ends, wgpu falls back to OpenGL in silence.
  WGPUInstanceExtras extras{.chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
                            .backends = WGPUInstanceBackend_Primary,
                            .flags = WGPUInstanceFlag_DiscardHalLabels};
  const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
  api.instance = api.CreateInstance(&descriptor);
  if (api.instance == nullptr) refuse("it does not start");
  return api;
}

struct Failure {
  WGPUErrorType type;
  std::string message;
};

/// wgpu reports an error on the thread that caused it, before the call returns.
thread_local std::optional<Failure> failure;

}  // namespace

void* find_function(const char* name) {
  static void* const library = open_library();
  void* function = dlsym(library, name);
  if (function == nullptr) refuse(fmt::format("the library has no {}", name));
  return function;
}

const Api& wgpu() {
  static const Api api = load();
  return api;
}

std::string text_of(WGPUStringView view) {
  if (view.data == nullptr) return {};
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

WGPUUncapturedErrorCallbackInfo error_callback() {
  return {.callback = [](const WGPUDevice*, WGPUErrorType type, WGPUStringView message, void*, void*) {
    if (!failure) failure = {type, text_of(message)};
  }};
}

void check(std::string_view doing) {
  const std::optional<Failure> found = std::exchange(failure, std::nullopt);
  if (!found) return;
  // wgpu-native 27 gives most failed allocations the type of a validation error.
  if (found->type == WGPUErrorType_OutOfMemory || found->message.find("Not enough memory") != std::string::npos) {
    throw OutOfMemory(fmt::format("out of device memory while {}", doing));
  }
  throw DeviceError(fmt::format("WebGPU failed while {}: {}", doing, found->message));
}

}  // namespace kernelc::runtime::webgpu
