// Runs a pipeline. Its function is interpreted on the caller's thread, and each kernel that it calls is queued.
#pragma once

#include "run/invoke.hpp"

namespace kernelc::runtime {

/// Leaves what a kernel returns, as a call by position wants it; or, if it returns nothing, the first array it changed.
void drop_changed_arguments(Outputs& outputs, const Entry& kernel, const Arguments& arguments);

Outputs invoke_pipeline(KernelState& kernel, const Matched& arguments, const RunOptions& options, Intent intent);

}  // namespace kernelc::runtime
