// One shader, from the transpiler's text to the driver's program.
#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "device/device_array.hpp"
#include "kernelc/transpiler.hpp"

namespace kernelc::runtime {

struct Engine;
class KernelShaders;

/// How fast a shader has been seen to run.
struct Pace {
  double seconds_per_operation = 0;  ///< 0 until a run has been timed.
  Call timed_call;
};

/// Any thread may make one and read its shader. The rest belongs to the device's thread.
class Compiled {
 public:
  /// Runs the transpiler. Throws CompileError.
  Compiled(KernelShaders& routine, const Request& request);

  [[nodiscard]] const Shader& shader() const { return *shader_; }
  [[nodiscard]] const Reflection& reflection() const { return shader_->reflection; }
  [[nodiscard]] Faults::Sites fault_sites() const { return {shader_, &reflection().faults}; }
  [[nodiscard]] double transpile_ms() const { return transpile_ms_; }

  /// Has the driver start on it, and says whether executable() would return at once.
  bool ready(Engine& engine);
  /// Throws CompileError for a mistake in the user's own GLSL, and InternalError for one in ours.
  Executable& executable(Engine& engine);
  /// The array of an input that is a table.
  DeviceArray& table(Engine& engine, std::size_t input);

  Pace pace;

 private:
  void start(Engine& engine);

  KernelShaders& routine_;
  std::shared_ptr<const Shader> shader_;
  bool rgba8_;
  double transpile_ms_ = 0;
  double driver_ms_ = 0;
  std::unique_ptr<Executable> program_;
  bool finished_ = false;
  std::exception_ptr rejection_;
  std::vector<std::unique_ptr<DeviceArray>> tables_;
};

}  // namespace kernelc::runtime
