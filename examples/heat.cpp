// Heat spreads from a flame that circles a plate. build/examples/heat writes heat_100.png to heat_400.png.
#include <iostream>
#include <kernelc/kernelc.hpp>

constexpr const char* source = R"(
function heat(u, step) {
  const { x, y } = this.thread;
  const angle = step / 64;
  if (Math.hypot(x - 64 - 40 * Math.cos(angle), y - 64 - 40 * Math.sin(angle)) < 4) return 1;
  return (4 * u[y][x] + u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]) / 8;
})";

int main() try {
  const kernelc::Device device;
  const kernelc::Kernel heat = device.compile(source, {.bounds = kernelc::Bounds::zero});
  const kernelc::Array cold = device.filled(kernelc::Element::f32, {128, 128}, 0);

  const auto save = [](std::int64_t steps_done, const kernelc::Outputs& outputs) {
    kernelc::write_array("heat_" + std::to_string(steps_done) + ".png", outputs.result().download());
  };
  kernelc::run_steps(heat, {{"u", cold}},
                     {.steps = 400, .feeds = {{"u"}}, .counter = "step", .every = 100, .on_snapshot = save});
  device.wait();
} catch (const kernelc::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
