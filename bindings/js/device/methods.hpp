// The methods of ../src/device.ts that are the same in Node and in a page. Each platform adds those that move data,
// wait, or deal with its garbage collector.
#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <span>

#include "values.hpp"

namespace kernelc::binding {

/// A call from JavaScript. The arguments that it leaves out are undefined.
struct Invocation {
  [[nodiscard]] js::Value operator[](std::size_t position) const { return arguments.at(position); }

  js::Engine engine;
  std::array<js::Value, 4> arguments;
};

class BoundDevice {
 public:
  struct Method {
    const char* name;
    js::Value (*call)(BoundDevice& device, const Invocation& call);
  };

  static std::span<const Method> methods();

  /// `open` gets the options with their callbacks filled in.
  BoundDevice(DeviceOptions options, const std::function<Device(const DeviceOptions&)>& open,
              std::unique_ptr<Executor> executor);

  [[nodiscard]] Future array(js::Value handle) const { return handles.get<FutureArray>(handle_from(handle)); }
  [[nodiscard]] std::shared_ptr<const Program> program(js::Value handle) const {
    return handles.get<const Program>(handle_from(handle));
  }

  /// What the device has said, on any thread, since JavaScript last asked.
  struct Messages {
    std::mutex mutex;
    std::vector<Diagnostic> warnings;
    std::vector<std::string> log;
  } messages;
  Stream stream;
  Handles handles{stream};
};

}  // namespace kernelc::binding
