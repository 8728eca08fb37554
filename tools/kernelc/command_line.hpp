// The whole command, as a function.
#pragma once

#include "options.hpp"

namespace kernelc::command {

/// Gives the exit status. A process that runs many command lines can keep its devices open through `open_device`.
int run_command_line(int argc, char** argv, const DeviceOpener& open_device);

}  // namespace kernelc::command
