// Runs a pipeline. Its function is interpreted on the caller's thread, and each kernel that it calls is queued.
#pragma once

#include "core/invoke.hpp"

namespace kernelc::runtime {

Outputs invoke_pipeline(KernelState& kernel, const Matched& arguments, const RunOptions& options, Intent intent);

}  // namespace kernelc::runtime
