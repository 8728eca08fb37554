// The compiler: text in, text out. It needs no GPU, opens no file and keeps no state, so any thread may call it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernelc/diagnostic.hpp"
#include "kernelc/reflection.hpp"
#include "kernelc/schedule.hpp"
#include "kernelc/script.hpp"
#include "kernelc/signature.hpp"
#include "kernelc/target.hpp"

namespace kernelc {

enum class Optimise {
  off,
  if_faster,  ///< Takes the cost model's best schedule if that is expected to beat one cell for each invocation.
  for_trial,  ///< Takes it whatever the gain, for a host that will time it against the others.
  always,     ///< Tunes in any case, for tests. A small grid gets the schedule that tests the most.
};

/// Calls of several kernels on one grid, which one shader is to perform. Its arguments are all that the calls take and
/// give. One that a call gives has only a shape, and later calls must read it cell by cell; see Input::is_cellwise.
struct Fusion {
  struct Stage {
    Entry kernel;
    /// These two are of its own untuned shader, so that it chooses the same types for all numbers.
    Signature signature;
    std::optional<Call> call;
    std::vector<int> reads;   ///< The position of each of its arguments among the shader's.
    std::vector<int> writes;  ///< Likewise, of each of its outputs.
  };

  std::vector<Stage> stages{};
  std::vector<int> stored{};  ///< The positions of the shader's outputs. The stages' others never reach memory.
};

struct Request {
  Signature signature{};
  Target target{};
  /// A run that the shader must serve. It also serves any other for which its assumptions hold.
  std::optional<Call> call{};
  Optimise optimise = Optimise::off;  ///< Tunes the shader for `call`.
  /// Tunes it with this schedule and not the cost model's choice, if it is among Shader::candidates.
  std::optional<Schedule> schedule{};
  /// Tunes it for this run instead, which the untuned shader for `call` must serve. The two shaders then choose the
  /// same types for all numbers and outputs.
  std::optional<Call> tuned_for{};
  bool keep_ir = false;
  /// The pass after which the IR is kept; by default, `mapping`. Any other name is an Error, which lists the passes.
  std::string ir_after{};
  /// If it has stages, the shader computes them in place of the kernel. It then needs `call`.
  Fusion fusion{};
};

struct Shader {
  std::string text;
  Reflection reflection;
  std::vector<Diagnostic> diagnostics;  ///< Warnings, and the optimiser's remarks.
  std::string ir;                       ///< With Request::keep_ir: the text form, after Request::ir_after.

  Schedule schedule;
  /// The tuned schedules on offer, best first; none if the shader is not tuned. Request::schedule may narrow them.
  std::vector<Schedule> candidates;
  double expected_gain = 1;  ///< The cost model's speed-up over one cell per invocation.
  double work_per_cell = 1;  ///< A rough count of a cell's operations, for Request::call.
  double code_size = 0;      ///< The operations that the driver compiles, once it has inlined the calls.
  /// Its loops may take more turns than the driver allows, which then fails the run.
  bool may_spend_loop_budget = false;
  /// Its threads add floats to cells that they share. A tuned shader may then be more accurate, as well as faster.
  bool accumulates_floats = false;
};

/// The kernel's own dispatch; see also compile_plan(). Throws CompileError.
Shader compile(const Script& script, const Entry& kernel, const Request& request);

/// What a kernel's text says about how to call it.
struct Usage {
  std::vector<ParameterType> parameters;  ///< Floats, or arrays of floats of the rank that their use shows.
  int thread_axes = 1;                    ///< The highest axis of `this.thread` that it reads.
  std::vector<std::string> outputs;       ///< The names of Reflection::outputs.
  std::vector<int> changed;               ///< The positions of the parameters that it changes.
  std::vector<int> other_forms;           ///< The positions of those that it takes in their ParameterType::other_form.
  bool returns_one_number = false;        ///< It has one output, which has no components.
};

/// Never throws for a fault in the kernel: it reports what it could see. `signature` gives what is already known.
Usage infer_usage(const Script& script, const Entry& kernel, const Signature& signature = {});

}  // namespace kernelc
