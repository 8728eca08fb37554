// Turns a call into a job, on the caller's thread: checks it, finds or compiles its plain shader, and makes its
// outputs.
#pragma once

#include <span>
#include <vector>

#include "run/kernel_state.hpp"

namespace kernelc::runtime {

enum class Intent { run, prepare };

/// One for each parameter, null where it takes its default. Throws ArgumentError.
using Matched = std::vector<const Argument*>;
Matched match_arguments(const Entry& entry, const Arguments& arguments);

Grid default_grid(KernelState& kernel, const Entry& entry, const Matched& arguments);

/// Runs one kernel. `options.grid` overrides the script's.
Outputs invoke_kernel(KernelState& kernel, const Entry& entry, const Matched& arguments, const RunOptions& options,
                      Intent intent);

/// A new array for the answer of a reduction over values of this type.
Array new_answer(const std::shared_ptr<DeviceState>& device, Reduce kind, const Array& values);

/// Throws ArgumentError unless `array` can receive the output `name`.
void check_receiver(const Array& array, std::string_view name, Element element, const Shape& shape);

}  // namespace kernelc::runtime
