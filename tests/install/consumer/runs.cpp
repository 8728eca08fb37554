#include <kernelc/kernelc.hpp>
#include <vector>

int main() {
  const kernelc::Device device({.backend = kernelc::Backend::automatic});
  const kernelc::Kernel scale =
      device.compile("function scale(a, by) { return a[this.thread.x] * by; }", {.kernel = "scale"});
  const kernelc::Array a = device.upload(kernelc::parse_array("1\n2\n", kernelc::Format::csv, "a table"));
  return scale(kernelc::Grid{2}, a, 2.5F).download<float>() == std::vector{2.5F, 5.F} ? 0 : 1;
}
