#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "command_line.hpp"

int main(int argc, char** argv) {
  using namespace kernelc;
  const int status =
      command::run_command_line(argc, argv, [](const DeviceOptions& options) { return Device(options); });
  // NVIDIA's driver holds up a process's exit for any shader that it is still compiling, and that may be for ever.
  std::fflush(nullptr);
  std::thread([status] {
    std::this_thread::sleep_for(std::chrono::seconds(2));
    std::_Exit(status);
  }).detach();
  return status;
}
