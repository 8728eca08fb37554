// Running a kernel on its own outputs.
#include <algorithm>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

namespace {

using Cells = std::vector<float>;

constexpr const char* double_and_count = "function k(u, t) { return u[this.thread.x] * 2 + t; }";

}  // namespace

TEST_CASE("steps feed their result back, count from 0, and give snapshots") {
  const Device& device = EACH_DEVICE;
  const Array start = device.upload(Cells{1, 0});
  std::map<std::int64_t, std::future<HostArray>> snapshots;
  const auto keep = [&](std::int64_t done, const Outputs& now) { snapshots[done] = now.result().download_async(); };
  const Outputs last = run_steps(device.compile(double_and_count), {{"u", start}},
                                 {.steps = 5, .feeds = {{"u"}}, .counter = "t", .every = 2, .on_snapshot = keep});
  CHECK(last.result().download<float>() == Cells{58, 26});
  CHECK(start.download<float>() == Cells{1, 0});
  std::map<std::int64_t, double> firsts;
  for (auto& [done, snapshot] : snapshots) firsts[done] = snapshot.get().get(0);
  CHECK(firsts == std::map<std::int64_t, double>{{2, 5}, {4, 27}, {5, 58}});
}

TEST_CASE("arguments that were given by position are fed and counted too") {
  const Device& device = shared_device(Backend::compute);
  const Outputs last = run_steps(device.compile(double_and_count), Arguments::of(device.upload(Cells{1, 0}), 0),
                                 {.steps = 5, .feeds = {{"u"}}, .counter = "t"});
  CHECK(last.result().download<float>() == Cells{58, 26});
}

TEST_CASE("an output feeds the argument of its name, unless a feed names another") {
  const Device& device = shared_device(Backend::compute);
  const Kernel kernel = device.compile("function k(a, b) { return { a: b[0], b: a[0] + b[0] }; }");
  const Arguments start{{"a", device.upload(Cells{0})}, {"b", device.upload(Cells{1})}};
  CHECK(run_steps(kernel, start, {.steps = 10})["b"].download<float>() == Cells{89});
  CHECK(run_steps(kernel, start, {.steps = 10, .feeds = {{"a", "b"}}})["b"].download<float>() == Cells{512});
}

TEST_CASE("an argument that the kernel writes can feed another") {
  const Device& device = EACH_COMPUTE_DEVICE;
  const Kernel rotate = device.compile("function k(a, b) { b[this.thread.x] = a[(this.thread.x + 1) % 3]; }");
  const Arguments start{{"a", device.upload(Cells{1, 2, 3})}, {"b", device.zeros({3})}};
  CHECK(run_steps(rotate, start, {.steps = 2, .feeds = {{"a", "b"}}})["b"].download<float>() == Cells{3, 1, 2});
}

TEST_CASE("with feeds, only the last step is reduced") {
  const Device& device = shared_device(Backend::compute);
  const Kernel kernel = device.compile(double_and_count);
  const Arguments start{{"u", device.upload(Cells{1, 0})}};
  std::vector<Shape> first_shapes;
  Stepping stepping{.steps = 5, .feeds = {{"u"}}, .counter = "t"};
  stepping.on_first_step = [&](const Outputs& outputs) { first_shapes.push_back(outputs.result().shape()); };
  CHECK(run_steps(kernel, start, stepping, {.reduce = Reduce::sum}).result().download<float>() == Cells{84});
  CHECK(first_shapes == std::vector<Shape>{Shape{2}});
}

TEST_CASE("prepare_steps compiles the shader that the first step uses") {
  const Device& device = shared_device(Backend::compute);
  const Kernel kernel = device.compile(double_and_count);
  const Arguments start{{"u", device.upload(Cells{1, 0})}};
  const Stepping stepping{.steps = 3, .feeds = {{"u"}}, .counter = "t"};
  prepare_steps(kernel, start, stepping);
  CHECK(kernel.builds().size() == 1);
  run_steps(kernel, start, stepping).result().wait();
  CHECK(kernel.builds().size() == 1);
}

TEST_CASE("a given run number counts on, so that each step draws new random numbers") {
  const Kernel kernel = shared_device(Backend::compute).compile("function k() { return Math.random(); }");
  const Cells third = run_steps(kernel, {}, {.steps = 3}, {.grid = {4}, .run_number = 7}).result().download<float>();
  CHECK(third == kernel.run({}, {.grid = {4}, .run_number = 9}).result().download<float>());
  CHECK(third != kernel.run({}, {.grid = {4}, .run_number = 7}).result().download<float>());
}

TEST_CASE("a fault ends a long stepping early, and progress is told until then") {
  const Device device(options_for(Backend::compute));
  const Kernel kernel = device.compile("function k(a, t) { return a[t]; }", {.bounds = Bounds::error});
  std::vector<std::int64_t> told;
  const Stepping stepping{
      .steps = 2'000'000'000, .counter = "t", .on_progress = [&](std::int64_t done) { told.push_back(done); }};
  CHECK_THROWS_AS(run_steps(kernel, {{"a", device.upload(Cells(20))}}, stepping, {.grid = {1}}), RunError);
  REQUIRE(!told.empty());
  CHECK(std::ranges::is_sorted(told));
  CHECK(told.back() <= 20);
}

TEST_CASE("a stepping that cannot be right is refused") {
  const Device& device = shared_device(Backend::compute);
  const Kernel kernel = device.compile(double_and_count);
  const auto step = [&](const Stepping& stepping) {
    run_steps(kernel, {{"u", device.upload(Cells{1})}, {"t", 0}}, stepping);
  };
  CHECK_THROWS_AS(step({.steps = 0}), ArgumentError);
  CHECK_THROWS_AS(step({.every = -1}), ArgumentError);
  CHECK_THROWS_WITH(step({.feeds = {{"v"}}}), has_text("k(u, t) has no parameter 'v'"));
  CHECK_THROWS_WITH(step({.counter = "n"}), has_text("k(u, t) has no parameter 'n'"));
  CHECK_THROWS_WITH(step({.feeds = {{"t"}}, .counter = "t"}), has_text("twice"));
  CHECK_THROWS_WITH(step({.steps = 2, .feeds = {{"u", "w"}}}), has_text("no output 'w'"));
}

TEST_CASE("prepare_steps changes no argument, and leaves the run its random numbers") {
  const Device& device = shared_device(Backend::compute);
  const char* source = "function k(bins, t) { Atomics.add(bins, 0, t + 1); return Math.random(); }";
  const Stepping stepping{.steps = 3, .counter = "t"};
  const Array bins = device.upload(std::vector<std::int32_t>{0});
  const Kernel kernel = device.compile(source);
  prepare_steps(kernel, {{"bins", bins}}, stepping, {.grid = {1}});
  const Cells drawn = run_steps(kernel, {{"bins", bins}}, stepping, {.grid = {1}}).result().download<float>();
  CHECK(bins.download<std::int32_t>().front() == 6);
  CHECK(run_steps(device.compile(source), {{"bins", bins}}, stepping, {.grid = {1}}).result().download<float>() ==
        drawn);
}
