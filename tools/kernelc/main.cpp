#include "command_line.hpp"

int main(int argc, char** argv) {
  using namespace kernelc;
  return command::run_command_line(argc, argv, [](const DeviceOptions& options) { return Device(options); });
}
