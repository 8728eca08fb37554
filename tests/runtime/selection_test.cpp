// Timing tuned shaders against the plain one. The driver's clock is bent, so that no outcome depends on real speed.
#include "tuning/selection.hpp"

#include <algorithm>
#include <set>

#include "runtime/troubled_device.hpp"
#include "tuning/trial.hpp"

using namespace kernelc;
using namespace kernelc::runtime;
using namespace kernelc::testing;

namespace {

constexpr const char* smoothing = R"(function smooth(a) {
  let sum = 0;
  for (let k = 0; k < 40; k++) sum += a[this.thread.x + k] * a[k];
  return sum;
})";
constexpr int cells = 1 << 16;

/// A device that tunes by default, and the remarks that it has made.
struct Tuning {
  DeviceOptions options() {
    DeviceOptions result = options_for(Backend::compute, Tune::automatic);
    result.on_diagnostic = [this](const Diagnostic& remark) { remarks += render(remark); };
    return result;
  }

  [[nodiscard]] Array ramp() const { return device.upload(counting<float>(cells)); }

  Trouble trouble;
  std::string remarks;
  Device device = troubled_device(options(), trouble);
};

std::vector<std::uint32_t> bits_in(const Array& array) {
  const std::vector<float> values = array.download<float>();
  std::vector<std::uint32_t> bits(values.size());
  std::ranges::transform(values, bits.begin(), [](float value) { return std::bit_cast<std::uint32_t>(value); });
  return bits;
}

std::vector<std::uint32_t> untuned_bits(const char* source) {
  const Device& device = shared_device(Backend::compute);
  return bits_in(device.compile(source)(device.upload(counting<float>(cells))));
}

}  // namespace

TEST_CASE("a rehearsal keeps whichever of the tuned and the plain shader is faster") {
  const bool tuned_is_slower = GENERATE(false, true);
  Tuning tuning;
  tuning.trouble.slows_tuned = tuned_is_slower;
  tuning.trouble.hiccup = tuning.trouble.dispatches + 2;  // It falls in the first timing of the plain shader.
  const Kernel kernel = tuning.device.compile(smoothing);
  const Array a = tuning.ramp();
  const Array receiver = tuning.ramp();
  const RunOptions options{.into = {{"result", receiver}}};
  kernel.prepare({{"a", a}}, options);
  CHECK(receiver.download<float>() == counting<float>(cells));
  CHECK_THAT(tuning.remarks, has_text("timed 3 schedules"));
  CHECK(kernel.builds().back().schedule.empty() == tuned_is_slower);
  CHECK((tuning.remarks.find("kept the fastest: one cell per invocation") != std::string::npos) == tuned_is_slower);

  // The verdict stands, and the loser never runs again.
  const int slow_dispatches = tuning.trouble.slow_dispatches;
  CHECK((bits_in(kernel.run({{"a", a}}, options).result()) == untuned_bits(smoothing)));
  CHECK(tuning.trouble.slow_dispatches == slow_dispatches);
}

TEST_CASE("a trial leaves an array that is overwritten in place, or changed by atomics, as it was") {
  Tuning tuning;
  const Array a = tuning.ramp();
  const Kernel increment = tuning.device.compile(
      "function f(a) { let v = a[this.thread.x]; for (let i = 0; i < 40; i++) v += 1; return v; }");
  increment.prepare({{"a", a}}, {.into = {{"result", a}}});
  CHECK_THAT(std::exchange(tuning.remarks, ""), has_text("timed "));
  increment.run({{"a", a}}, {.into = {{"result", a}}});
  CHECK((a.download<float>() == counting<float>(cells, 40)));

  const Array bins = tuning.device.upload(std::vector<int>(4));
  const Kernel count = tuning.device.compile("function f(bins) { Atomics.add(bins, this.thread.x % 4, 1); }");
  count.prepare({{"bins", bins}}, {.grid = {cells}});
  count(Grid{cells}, bins);
  CHECK(bins.download<int>() == std::vector(4, cells / 4));
  CHECK_THAT(tuning.remarks, has_text("timed "));
}

TEST_CASE("a fault in a trial is nobody's, and the real run still reports its own") {
  Tuning tuning;
  const Kernel kernel = tuning.device.compile(smoothing, {.bounds = Bounds::error});
  const Array a = tuning.ramp();
  kernel.prepare({{"a", a}});
  CHECK_THAT(tuning.remarks, has_text("timed "));
  CHECK_NOTHROW(tuning.device.wait());
  CHECK_THROWS_AS(kernel(a).wait(), RunError);
}

TEST_CASE("an array that nothing has written puts the trial off until the first run") {
  Tuning tuning;
  const Kernel kernel = tuning.device.compile(smoothing);
  kernel.prepare({{"a", tuning.device.empty(Element::f32, {cells})}});
  CHECK_THAT(tuning.remarks, !has_text("timed "));
  CHECK((bits_in(kernel(tuning.ramp())) == untuned_bits(smoothing)));
  CHECK_THAT(tuning.remarks, has_text("timed "));
}

TEST_CASE("a rehearsal times no kernel on what skipped atomics, or a copy of an unwritten array, would leave") {
  Tuning tuning;
  const std::string start = GENERATE("b = same(a).clone();", "count(bins);");
  const Kernel pipeline = tuning.device.compile(
      std::string("const o = { output: [65536] }, smooth = gpu.createKernel(") + smoothing + R"(, o);
      const same = gpu.createKernel(function (a) { return a[this.thread.x]; }, { output: [4] });
      const count = gpu.createKernel(function (bins) { Atomics.add(bins, 0, 1); }, { output: [1] });
      const p = gpu.createPipeline(function (a, bins) { let b = a; )" +
          start + " return smooth(b); });",
      {.kernel = "p"});
  const Arguments arguments = Arguments::of(tuning.ramp(), tuning.device.upload(std::vector<std::int32_t>{0}));
  pipeline.prepare(arguments);
  const std::string smooth_is_timed = "kernel.js:1:45: remark: timed ";
  CHECK_THAT(tuning.remarks, !has_text(smooth_is_timed));
  pipeline.run(arguments).result().wait();
  CHECK_THAT(tuning.remarks, has_text(smooth_is_timed));
}

TEST_CASE("with no memory for a trial, the kernel still runs") {
  Tuning tuning;
  const Kernel kernel = tuning.device.compile(smoothing);
  const Array a = tuning.ramp();
  const RunOptions options{.into = {{"result", tuning.ramp()}}};
  tuning.device.wait();
  tuning.trouble.largest_buffer = cells;
  kernel.prepare({{"a", a}}, options);
  CHECK_THAT(tuning.remarks, has_text("no memory"));
  CHECK((bits_in(kernel.run({{"a", a}}, options).result()) == untuned_bits(smoothing)));
}

TEST_CASE("a tuned shader that the driver never finishes holds up no run") {
  Tuning tuning;
  tuning.trouble.stalls_tuned_compiles = true;
  const Kernel kernel = tuning.device.compile(smoothing);
  const Array a = tuning.ramp();
  kernel.prepare({{"a", a}});
  CHECK_THAT(tuning.remarks, has_text("runs start without it"));
  CHECK((bits_in(kernel(a)) == untuned_bits(smoothing)));
}

TEST_CASE("a single run that is wrongly guessed to be long waits for no tuned shader") {
  Trouble trouble{.is_instant_gpu = true};
  const Device device = troubled_device(options_for(Backend::compute, Tune::automatic), trouble);
  const Kernel kernel = device.compile(
      "function f(a) { let s = 0; for (let k = 0; k < 30000; k++) s += a[k] * a[this.thread.x]; return s; }");
  kernel(Grid{2048, 2048}, device.upload(counting<float>(cells))).wait();
  CHECK(kernel.builds().size() == 1);
}

TEST_CASE("a stride that changes at each call needs two shaders, and not one for each value") {
  const Device device(options_for(Backend::compute, GENERATE(Tune::off, Tune::always)));
  const Kernel kernel = device.compile(R"(function stage(a, length, step) {
    const start = Math.floor(this.thread.x / length) * length;
    return a[(this.thread.x - start) * step];
  })");
  // At this size, the compiler bounds each scalar as tightly as its first call allows.
  constexpr int size = 1 << 14;
  const Array a = device.upload(counting<float>(size));
  for (int length = 2; length <= size; length *= 2) {
    const int stride = size / length;
    CHECK(kernel(a, length, stride).download<float>().back() == static_cast<float>(size - stride));
  }
  CHECK(kernel.builds().size() <= 2);
}

TEST_CASE("alternatives are of other kinds first, and then unlike those already chosen") {
  using schedule::Tiles;
  const std::vector<Schedule> ranked{Tiles{.run = 4}, Tiles{.runs = 4}, Tiles{.rows = 4}, Tiles{.run = 4, .depth = 8},
                                     schedule::PrivatisedAtomics{}};
  CHECK(choose_alternatives(ranked, 1) == std::vector{ranked[4]});
  CHECK(choose_alternatives(ranked, 3) == std::vector{ranked[4], ranked[3], ranked[1]});
  CHECK(choose_alternatives(ranked, SIZE_MAX).size() == 4);
  CHECK(choose_alternatives({ranked[0]}, 3).empty());
}

TEST_CASE("interleaved timing finds the fastest, wherever the clocks rise or the noise falls") {
  const std::vector<double> seconds{1.1, 1, 1.2, 5};
  const int event = GENERATE(range(0, 14));
  const bool is_noise = GENERATE(false, true);
  int timings = 0;
  int of_slowest = 0;
  const auto time = [&](std::size_t i) {
    const int now = timings++;
    of_slowest += i == 3 ? 1 : 0;
    return seconds[i] * ((is_noise ? now == event : now < event) ? 2.5 : 1);
  };
  const std::vector<double> best = time_interleaved(seconds.size(), 3, time, [] { return false; });
  CHECK(std::ranges::min_element(best) - best.begin() == 1);
  CHECK(of_slowest == 2);
}
