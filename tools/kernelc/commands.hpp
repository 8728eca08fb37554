// The subcommands. Each gives its exit status, or throws.
#pragma once

#include "options.hpp"

namespace kernelc::command {

int compile_command(const Options& options);
int check_command(const Options& options);
int run_command(const Options& options);
int bench_command(const Options& options);
int devices_command(const Options& options);

}  // namespace kernelc::command
