// Sends a long run out in bands of about a tenth of a second, so that a desktop's watchdog does not reset the GPU, and
// so that the run can show progress and be cancelled. A run that is known to be shorter goes out whole.
#pragma once

#include "shaders/compiled.hpp"
#include "shaders/run.hpp"

namespace kernelc::runtime {

/// From the shader's pace if it has been timed, and otherwise from a guess at the device's.
double expected_seconds(const Capabilities& capabilities, const Pace& pace, double operations);

/// The most that any size or scalar, which may bound a loop, has grown; at least 1.
double growth(const Call& before, const Call& now);

/// The largest box of workgroups that starts at number `position`, counting x first, and has at most `budget`.
Subgrid next_subgrid(const Extent& groups, const Extent& max_groups, std::int64_t position, std::int64_t budget);

/// Updates `pace` whenever the run is timed. Throws Cancelled.
void run_in_bands(Engine& engine, Dispatch& dispatch, const Run& job, Pace& pace, double operations);

void throw_if_cancelled(const Engine& engine, const Run& job);

}  // namespace kernelc::runtime
