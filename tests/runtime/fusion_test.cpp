// Which of a pipeline's runs share a shader, and when that is compiled.
#include <algorithm>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

namespace {

constexpr const char* cellwise_kernels = R"(
const twice = gpu.createKernel(function (a) { return a[this.thread.x] * 2; }).setOutput([4]);
const plus = gpu.createKernel(function (a, b) { return a[this.thread.x] + b[this.thread.x]; }).setOutput([4]);
const shift = gpu.createKernel(function (a, by) { return a[this.thread.x] + by; }).setOutput([4]);
const mirror = gpu.createKernel(function (a) { return a[3 - this.thread.x]; }).setOutput([4]);
const head = gpu.createKernel(function (a) { return a[this.thread.x]; }).setOutput([2]);
const slow = gpu.createKernel(function (a) {
  let sum = 0;
  for (let turn = 0; turn < 5000; turn++) sum += a[turn % 4];
  return sum;
}).setOutput([4]);
const noisy = gpu.createKernel(function (a) { return a[this.thread.x] + Math.random(); }).setOutput([4]);
)";

/// A device that keeps its remarks, and pipelines of those kernels.
struct FusingDevice {
  explicit FusingDevice(Tune tune = Tune::automatic) {
    DeviceOptions options = options_for(Backend::compute, tune);
    options.on_diagnostic = [this](const Diagnostic& diagnostic) { said += diagnostic.message + "\n"; };
    device.emplace(options);
    input = device->upload(counting<float>(4, 1));
  }

  [[nodiscard]] Kernel pipeline(const std::string& body, Bounds bounds = Bounds::nan) const {
    return device->compile(cellwise_kernels + ("const p = gpu.createPipeline(function (a) { " + body + " });"),
                           {.kernel = "p", .bounds = bounds});
  }

  std::string remarks_on(const std::string& body, Bounds bounds = Bounds::nan) {
    said.clear();
    pipeline(body, bounds).prepare(Arguments::of(input));
    return said;
  }

  std::string said;
  std::optional<Device> device;
  Array input;
};

std::ptrdiff_t count_plain_shaders(const Kernel& kernel) {
  return std::ranges::count_if(kernel.builds(),
                               [](const Build& build) { return !build.shader.empty() && build.schedule.empty(); });
}

}  // namespace

TEST_CASE("a fused shader stores only the results that something else still needs") {
  FusingDevice fusing;
  CHECK_THAT(fusing.remarks_on("const t = twice(a), u = shift(a, 1); return twice(plus(t, u));"),
             has_text("fused: 4 calls") && has_text("stores 1 of their 4"));
  CHECK_THAT(fusing.remarks_on("const t = twice(a); return [t, shift(t, 1)];"), has_text("stores 2 of their 2"));
  CHECK_THAT(fusing.remarks_on("const t = twice(a), u = shift(t, 1); return mirror(u);"),
             has_text("'twice', 'shift' run as one shader, which stores 1 of their 2"));
}

TEST_CASE("kernels that are not fused say why") {
  FusingDevice fusing;
  CHECK_THAT(fusing.remarks_on("return mirror(twice(a));"), has_text("not fused with twice(a): a thread may read"));
  CHECK_THAT(fusing.remarks_on("return head(twice(a));"), has_text("their grids differ"));
  CHECK_THAT(fusing.remarks_on("return twice(slow(a));"), has_text("too much work"));
  CHECK_THAT(fusing.remarks_on("return noisy(noisy(a));"), has_text("Math.random()"));
  CHECK_THAT(fusing.remarks_on("return twice(mirror(a));", Bounds::error), has_text("could fail"));
}

TEST_CASE("a fused shader is compiled once, and serves other scalars") {
  const FusingDevice fusing;
  const Kernel pipeline = fusing.device->compile(
      cellwise_kernels + std::string("const p = gpu.createPipeline(function (a, by) { return twice(shift(a, by)); });"),
      {.kernel = "p"});
  for (const float by : {0.5F, 1.5F, 2.5F}) CHECK(pipeline(fusing.input, by).download<float>().at(1) == 4 + 2 * by);
  CHECK(count_plain_shaders(pipeline) == 1);
}

TEST_CASE("a loop of small steps is fused only once it has run long enough to pay for that") {
  const FusingDevice fusing;
  const Kernel pipeline = fusing.pipeline("for (let i = 0; i < 960; i++) a = shift(a, 0.5); return a;");
  CHECK(pipeline(fusing.input).download<float>().at(0) == 481);
  CHECK_THAT(fusing.said, !has_text("fused:"));
  pipeline.prepare(Arguments::of(fusing.input));
  CHECK_THAT(fusing.said, has_text("fused: 24 calls"));
  CHECK(pipeline(fusing.input).download<float>().at(0) == 481);
  CHECK(count_plain_shaders(pipeline) == 2);
}

TEST_CASE("a fused kernel draws the random numbers that it would have drawn alone, run after run") {
  const FusingDevice fusing;
  const FusingDevice plain(Tune::off);
  const std::string body = "return twice(noisy(twice(a)));";
  const Kernel fused = fusing.pipeline(body);
  const Kernel unfused = plain.pipeline(body);
  for (int run = 0; run < 3; ++run)
    CHECK(fused(fusing.input).download<float>() == unfused(plain.input).download<float>());
  CHECK_THAT(fusing.said, has_text("fused: 3 calls"));
  CHECK(count_plain_shaders(unfused) == 2);
}

TEST_CASE("fusing does not make two kernels share a driver's budget of turns") {
  const FusingDevice fusing;
  const Kernel pipeline = fusing.device->compile(
      R"(const halve = gpu.createKernel(function (a, n) {
        let s = a[this.thread.x];
        for (let i = 0; i < n; i++) s = s * 0.5 + 1;
        return s;
      }, { output: [4] });
      const p = gpu.createPipeline(function (a, n) { return halve(halve(halve(a, n), n), n); });)",
      {.kernel = "p"});
  pipeline.prepare(Arguments::of(fusing.input, 2));
  for (const int turns : {2, 30000, 1000000}) CHECK(pipeline(fusing.input, turns).download<float>().at(1) == 2);
}

TEST_CASE("of two kernels that fail, the first to run is reported, whatever the order of the arguments") {
  const FusingDevice fusing(GENERATE(Tune::off, Tune::always));
  const Kernel pipeline = fusing.device->compile(
      "const first = gpu.createKernel(function (a) { return a[this.thread.x + 10]; }, { output: [1] });\n"
      "const second = gpu.createKernel(function (a) { return a[this.thread.x + 20]; }, { output: [1] });\n"
      "const plus = gpu.createKernel(function (a, b) { return a[0] + b[0]; }, { output: [1] });\n"
      "const p = gpu.createPipeline(function (a) { const x = first(a), y = second(a); return plus(y, x); });",
      {.kernel = "p", .bounds = Bounds::error});
  CHECK_THROWS_WITH(pipeline(fusing.input).wait(), has_text("index 10"));
}
