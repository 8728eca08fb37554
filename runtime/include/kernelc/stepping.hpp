// Runs a kernel many times, each step on the outputs of the one before. The arrays stay on the device.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernelc/kernel.hpp"

namespace kernelc {

/// An argument that receives an output of the step before.
struct Feed {
  std::string argument;
  std::string output{};  ///< By default "result", or else the only output, or else the one of the argument's name.
};

/// The callbacks run on the caller's thread, and may call kernelc. One that throws ends the stepping.
struct Stepping {
  std::int64_t steps = 1;
  std::vector<Feed> feeds{};  ///< Besides these, each output feeds the argument of its own name.
  std::string counter{};      ///< The argument that receives the step's number, from 0.
  std::int64_t every = 0;     ///< A snapshot follows every this many steps, and the last step. 0 is none.
  /// Gets outputs that are only queued. With Array::download_async(), the device need not wait for the host.
  std::function<void(std::int64_t steps_done, const Outputs& outputs)> on_snapshot{};
  /// Gets the first step's outputs, likewise, so that a caller who cannot use their shapes wastes no long run.
  std::function<void(const Outputs& outputs)> on_first_step{};
  std::function<void(std::int64_t steps_done)> on_progress{};  ///< Follows each wait for the device.
  /// Gets every step's outputs as soon as they are queued, and before `on_snapshot` does.
  std::function<void(std::int64_t steps_done, const Outputs& outputs)> on_step{};
  /// Follows every step but the last, with the arguments of the next. Those and Kernel::run_counts() are a run's state.
  std::function<void(std::int64_t steps_done, const Arguments& next)> on_fed{};
  /// Goes on from such a state: so many of the `steps` are done already.
  std::int64_t first_step = 0;
};

/// Queues the steps, and gives the last one's outputs. With `feeds`, RunOptions::reduce applies to that step alone.
/// About ten times a second it calls Device::wait(), so a fault ends a long run early.
Outputs run_steps(const Kernel& kernel, Arguments arguments, const Stepping& stepping, const RunOptions& options = {});

/// Kernel::prepare() for the steps. With a counter, it runs step 0 on copies of the arrays, and prepares step 1.
void prepare_steps(const Kernel& kernel, Arguments arguments, const Stepping& stepping, const RunOptions& options = {});

}  // namespace kernelc
