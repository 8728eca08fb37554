// A plan's shaders, from the transpiler's text to the driver's executable.
#pragma once

#include <exception>
#include <list>
#include <map>
#include <memory>

#include "device/engine.hpp"
#include "kernelc/kernel.hpp"
#include "kernelc/plan.hpp"

namespace kernelc::runtime {

/// How fast a shader has been seen to run.
struct Pace {
  double seconds_per_operation = 0;  ///< 0 until a run has been timed.
  Call timed_call;
};

/// Any thread may make one and read its shader. The rest belongs to the device's thread.
class Compiled {
 public:
  /// Runs the transpiler. Throws CompileError.
  Compiled(KernelShaders& owner, const Request& request);
  Compiled(KernelShaders& owner, Transpiled transpiled);
  /// One of the runtime's own shaders, which no kernel's log shows.
  explicit Compiled(Plan::Step step);

  [[nodiscard]] const Plan::Step& step() const { return *step_; }
  [[nodiscard]] const Shader& shader() const { return step_->shader; }
  [[nodiscard]] const Reflection& reflection() const { return shader().reflection; }
  [[nodiscard]] Faults::Sites fault_sites() const { return {step_, &reflection().faults}; }
  /// Its text and its compile times, for the log.
  [[nodiscard]] Build build() const;

  /// Has the driver start on it, and says whether executable() would return at once.
  bool ready(Engine& engine);
  /// Throws CompileError for a mistake in the user's own GLSL, and InternalError for one in ours.
  Executable& executable(Engine& engine);
  /// The array of an input that is a table.
  DeviceArray& table(Engine& engine, std::size_t input);

  Pace pace;
  std::list<Compiled> later_steps;  ///< Of the plan whose first step this is.

 private:
  void start(Engine& engine);

  KernelShaders* owner_ = nullptr;
  std::shared_ptr<const Plan::Step> step_;
  bool rgba8_ = false;
  double transpile_ms_ = 0;
  double driver_ms_ = 0;
  std::shared_ptr<Executable> executable_;
  bool finished_ = false;
  std::exception_ptr rejection_;
  std::map<std::size_t, DeviceArray> tables_;
};

/// A CompileError in the user's file if the log points into their own GLSL. Otherwise an InternalError, which says
/// where to find the shader.
std::exception_ptr explain_rejection(const Shader& shader, const std::string& log);

}  // namespace kernelc::runtime
