// What goes wrong at run time: faults in kernels, drivers that fail, and runs that take too long.

#include <algorithm>
#include <fstream>
#include <random>
#include <set>

#include "runtime/troubled_device.hpp"
#include "shaders/launch.hpp"

using namespace kernelc;
using namespace kernelc::runtime;
using namespace kernelc::testing;
using Floats = std::vector<float>;

namespace {

constexpr const char* shifted = "function f(a, by) {\n  return a[this.thread.x + by];\n}";

std::ptrdiff_t entries_in(const char* directory) {
  return std::distance(std::filesystem::directory_iterator(directory), {});
}

}  // namespace

TEST_CASE("a fault names its line, its index and its thread") {
  const Backend backend = EACH_BACKEND;
  const Device& device =
      shared_device(backend, backend == Backend::fragment ? GlVersion::es_3_0 : GlVersion::automatic);
  const Kernel kernel =
      device.compile("function f(a) {\n  return a[this.thread.x === 299 && this.thread.y === 250 ? -12 : 0];\n}",
                     {.bounds = Bounds::error});
  const RunOptions options{.grid = {300, 300}, .region = GridRegion{{10, 20}, {290, 280}}};
  try {
    kernel.run({{"a", device.upload(Floats{1})}}, options).result().wait();
    FAIL("the run did not fail");
  } catch (const RunError& error) {
    const Diagnostic& fault = error.diagnostics().front();
    CHECK(fault.location.line == 2);
    CHECK_THAT(fault.message, has_text("-12") && has_text("thread x = 299, y = 250"));
  }
}

TEST_CASE("a fault marks all that is made from its result, and nothing else") {
  const Device device(options_for(EACH_BACKEND));
  const Kernel kernel = device.compile(shifted, {.bounds = Bounds::error});
  const Array a = device.upload(counting<float>(4));
  Array bad = kernel(a, 1);
  const Array good = kernel(a, 0);
  Array later = bad.copy();
  for (int step = 0; step < 600; ++step) later = kernel(later, 0);  // More runs than there are status slots.
  auto future = bad.download_async();

  CHECK(good.download<float>() == counting<float>(4));
  CHECK_THROWS_AS(later.download<float>(), RunError);
  CHECK_THROWS_AS(future.get(), RunError);
  CHECK_THROWS_AS(kernel.run({{"a", bad}, {"by", 0}}, {.reduce = Reduce::argmax}).result().wait(), RunError);
  CHECK_NOTHROW(device.wait());
  bad.upload(counting<float>(4));
  CHECK(kernel(bad, 0).download<float>() == counting<float>(4));

  kernel(a, -1);
  CHECK_THROWS_AS(device.wait(), RunError);
  CHECK_NOTHROW(device.wait());
}

TEST_CASE("the turn limit stops a runaway kernel at its line, and the device goes on") {
  const Device& device = EACH_DEVICE;
  const Kernel kernel = device.compile("function f(step) {\n  let x = 0;\n  while (x < 10) x += step;\n  return x;\n}",
                                       {.turn_limit = 1000});
  CHECK_THROWS_WITH(kernel(Grid{4}, 0.0).wait(), has_text("kernel.js:3:"));
  CHECK(kernel(Grid{1}, 4.0).download<float>() == Floats{12});
}

TEST_CASE("after running out of memory, the device still works") {
  Trouble trouble;
  const Device device = troubled_device(options_for(EACH_BACKEND), trouble);
  const Kernel kernel = device.compile(shifted);
  const Array a = device.upload(counting<float>(4));
  trouble.largest_buffer = 1 << 20;
  const Array large = kernel(Grid{1 << 20}, a, 0);
  CHECK_THROWS_AS(kernel(Grid{4}, large, 0).wait(), OutOfMemory);
  CHECK_THROWS_AS(device.upload(Floats(2 << 20)), OutOfMemory);
  CHECK_THROWS_AS(device.empty(Element::f32, {1 << 20}).wait(), OutOfMemory);
  CHECK(kernel(Grid{3}, a, 1).download<float>() == Floats{1, 2, 3});
  CHECK_NOTHROW(device.wait());
}

TEST_CASE("a lost device fails every wait, and can be dropped") {
  Trouble trouble;
  const Device device = troubled_device(options_for(EACH_BACKEND), trouble);
  const Kernel kernel = device.compile(shifted);
  const Array a = kernel(device.upload(counting<float>(4)), 0);
  a.wait();
  trouble.lost = true;
  CHECK_THROWS_AS(kernel(a, 0).download<float>(), DeviceError);
  CHECK_THROWS_AS(a.download_async().get(), DeviceError);
  CHECK_THROWS_AS(device.wait(), DeviceError);
}

TEST_CASE("a device that cannot filter floats loses no digit of a sample") {
  Trouble trouble{.filters_f32 = false};
  const Device device = troubled_device(options_for(EACH_BACKEND), trouble);
  const Kernel sample = device.compile("function f(a) { return this.sample(a, this.thread.x + 0.25); }");
  Array a = device.upload(Floats{100000, 100001, 100003, -7});
  a.set_sample_format(GENERATE(SampleFormat::automatic, SampleFormat::f32));
  CHECK(sample(Grid{2}, a).download<float>() == Floats{100000.25, 100001.5});
  a.upload(Floats{100005}, {{1}, {1}});
  CHECK(sample(Grid{1}, a).download<float>() == Floats{100001.25});
}

TEST_CASE("a long chain of short runs reuses its buffers, and each run goes out whole") {
  Trouble trouble;
  const Device device = troubled_device(options_for(EACH_BACKEND), trouble);
  const Kernel add = device.compile("function f(a) { return a[this.thread.x] + 1; }");
  Array a = add(add(device.upload(Floats{0})));
  a.wait();
  trouble.allocations = trouble.dispatches = 0;
  for (int step = 0; step < 5000; ++step) a = add(a);
  CHECK(a.download<float>() == Floats{5002});
  CHECK(trouble.allocations == 0);
  CHECK(trouble.dispatches == 5000);
}

TEST_CASE("devices that are made and dropped leave no thread or descriptor behind") {
  const DeviceOptions options = options_for(EACH_BACKEND);
  const auto cycle = [&] { CHECK(Device(options).upload(Floats{1}).download<float>() == Floats{1}); };
  cycle();
  const auto descriptors = entries_in("/proc/self/fd");
  const auto threads = entries_in("/proc/self/task");
  for (int i = 0; i < 8; ++i) cycle();
  CHECK(entries_in("/proc/self/fd") <= descriptors);
  CHECK(entries_in("/proc/self/task") <= threads + 2);  // A joined thread is listed for a moment more.
}

TEST_CASE("a long run shows progress, and can be cancelled", "[threads]") {
  const char* source =
      "function f(n) { let h = this.thread.x; for (let i = 0; i < n; i++) h = (Math.imul(h, 31) + i) | 0; return h; }";
  const Device* to_cancel = nullptr;
  std::vector<double> shares;
  DeviceOptions options = options_for(EACH_BACKEND);
  options.on_progress = [&](double share) {
    shares.push_back(share);
    if (to_cancel != nullptr) to_cancel->cancel();
  };
  const Device device(options);
  const Kernel kernel = device.compile(source, {.result = Element::i32});
  // The work doubles until a run is long on this device, however fast that is.
  constexpr int cells = 1 << 20;
  int turns = device.info().software ? 50 : 10000;
  Array result;
  while (shares.size() < 2) (result = kernel(Grid{cells}, turns *= 2)).wait();
  CHECK(shares.back() == 1);
  CHECK(shares.front() < 1);
  std::uint32_t last = cells - 1;
  for (int i = 0; i < turns; ++i) last = last * 31 + i;
  CHECK(result.download<int>().back() == static_cast<int>(last));

  shares.clear();
  to_cancel = &device;
  CHECK_THROWS_AS(kernel(Grid{4 * cells}, 4 * turns).wait(), Cancelled);
  CHECK(shares.size() == 1);
  CHECK(kernel(Grid{2}, 0).download<int>() == std::vector<int>{0, 1});
}

TEST_CASE("subgrids cover each workgroup once, within the limits", "[transfer]") {
  std::mt19937 random(5);
  const auto up_to = [&](int most) { return static_cast<std::int64_t>(1 + random() % most); };
  for (int round = 0; round < 300; ++round) {
    const Extent groups{up_to(7), up_to(7), up_to(7)};
    const Extent limit{up_to(8), up_to(8), up_to(8)};
    std::set<Extent> seen;
    for (std::int64_t position = 0; position < volume(groups);) {
      const std::int64_t budget = up_to(100);
      const auto [first, count] = next_subgrid(groups, limit, position, budget);
      REQUIRE((volume(count) >= 1 && volume(count) <= budget));
      for (int axis = 0; axis < 3; ++axis) {
        REQUIRE((count.at(axis) <= limit.at(axis) && first.at(axis) + count.at(axis) <= groups.at(axis)));
      }
      for (std::int64_t i = 0; i < volume(count); ++i) {
        seen.insert({first[0] + i % count[0], first[1] + i / count[0] % count[1], first[2] + i / count[0] / count[1]});
      }
      position += volume(count);
      REQUIRE(std::ssize(seen) == position);
    }
  }
}

TEST_CASE("each driver rejects a bad shader without ending the process", "[transfer]") {
  const Backend backend = EACH_BACKEND;
  // A driver needs a thread of its own.
  auto attempt = std::async(std::launch::async, [&] {
    const Reflection reflection;
    open_driver(options_for(backend))->compile({.text = "nonsense", .reflection = reflection})->finish();
  });
  CHECK_THROWS_AS(attempt.get(), ShaderRejected);
}

TEST_CASE("a rejected shader is our bug and is saved, unless the mistake is in the user's GLSL", "[transfer]") {
  const Shader shader{
      .text = "the text",
      .reflection = {.native_code = {{10, {{.file = "a.js", .line = 4}, {.file = "a.js", .line = 5}}}}}};
  const auto message = [&](const std::string& log) -> std::string {
    try {
      std::rethrow_exception(explain_rejection(shader, log));
    } catch (const Error& error) {
      return error.what();
    }
  };
  for (const char* log : {"0:11(3): error: oops", "0(11) : error C1008: oops", "ERROR: 0:11: oops"}) {
    CHECK_THAT(message(log), has_text("a.js:5") && has_text("native function: oops"));
  }
  const std::string ours = message("0:12(3): error: oops");
  CHECK_THAT(ours, has_text("bug in kernelc") && has_text("oops"));
  const std::size_t start = ours.find(" in /") + 4;
  const std::string path = ours.substr(start, ours.find(":\n") - start);
  CHECK(read_text(path, 100) == "the text");
  std::filesystem::remove(path);
}

TEST_CASE("a driver's complaint about a native function is placed in the user's file") {
  const Device& device = shared_device(GENERATE(Backend::compute, Backend::fragment));
  const Kernel kernel = device.compile(
      "gpu.addNativeFunction('half_of', `float half_of(float x) {\n  return x / unknown;\n}`);\n"
      "const k = gpu.createKernel(function () { return half_of(this.thread.x); }, { output: [2] });");
  CHECK_THROWS_AS(kernel.prepare(), CompileError);
  CHECK_THROWS_WITH(kernel().wait(), has_text("kernel.js:2:") && has_text("unknown"));
}
