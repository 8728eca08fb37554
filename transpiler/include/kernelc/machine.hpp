// What is cheap on the hardware that runs a shader. It steers the choice of a schedule, and never a cell's value.
#pragma once

namespace kernelc {

struct Machine {
  bool is_cpu = false;
};

}  // namespace kernelc
