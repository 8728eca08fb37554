// One run of a shader, and how it goes to the driver.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shaders/kernel_shaders.hpp"
#include "shaders/log.hpp"

namespace kernelc::runtime {

/// Its pointers stay valid because a handle's destructor goes through the same queue, and so comes later.
struct Run {
  enum class Purpose {
    run,
    helper,     ///< One of the runtime's own kernels, which shows no progress.
    trial,      ///< Only timed; its faults are nobody's concern.
    rehearsal,  ///< Compiled, and perhaps timed, but its outputs are not written.
  };

  /// Of a run that is one piece of a split one.
  struct Piece {
    double progress_before = 0;  ///< The share of the whole that other pieces have done.
    double share = 1;
    bool is_worth_tuning = true;
    std::shared_ptr<Log> log{};  ///< The pieces' lines are shown together, when the last of them lets go of this.
  };

  Variant* variant = nullptr;
  Call call;
  std::vector<DeviceArray*> inputs;   ///< One for each of the call's arguments; null for a scalar.
  std::vector<DeviceArray*> outputs;  ///< One for each of the shader's; for a reduction, only the answer.
  std::optional<Reduce> reduce;
  std::uint32_t seed = 0;
  std::uint32_t run_number = 0;
  std::optional<std::uint64_t> cancellations;  ///< The count when it was queued. With none, it is never cancelled.
  Purpose purpose = Purpose::run;
  /// False once a pipeline's rehearsal has left an input unlike what a real run would read.
  bool has_true_inputs = true;
  Faults::Sites fault_sites{};  ///< In place of the shader's own, so that a helper's fault names its caller.
  std::int64_t sample = 0;      ///< A trial may send only this many of its workgroups; 0 for all.
  bool is_split = false;        ///< It goes to the Splitter, and not to the device.
  std::optional<Piece> piece{};
};

/// The shape of an output over the call's region.
Shape output_shape(const Output& output, const Call& call, int grid_rank);

/// Points the run's outputs at new arrays, which are just what its plan gives.
std::vector<DeviceArray> new_outputs(Run& run);

/// Binds and sends each step of the shader's plan. The textures that the run samples must be up to date.
/// `operations` is a rough count of the whole run's, from which its time is estimated.
void launch(Engine& engine, Compiled& shader, const Run& run, double operations);

/// Updates `pace` whenever the run is timed. Throws Cancelled.
void run_in_bands(Engine& engine, Dispatch& dispatch, const Run& run, Pace& pace, double operations);

/// A band of fewer workgroups, of so many invocations each, would leave part of the device idle.
std::int64_t least_band(const Capabilities& capabilities, std::int64_t invocations);

inline void throw_if_cancelled(const Engine& engine, const Run& run) {
  if (run.cancellations && *run.cancellations != engine.shared.cancellations) throw Cancelled();
}

/// From the shader's pace if it has been timed, and otherwise from a guess at the device's.
double expected_seconds(const Capabilities& capabilities, const Pace& pace, double operations);

/// The most that any size or scalar, which may bound a loop, has grown; at least 1.
double growth(const Call& before, const Call& now);

/// The largest subgrid of workgroups that starts at number `position`, counting x first, and has at most `budget`.
Subgrid next_subgrid(const Extent& groups, const Extent& max_groups, std::int64_t position, std::int64_t budget);

}  // namespace kernelc::runtime
