#include <algorithm>
#include <cmath>

#include "runtime/devices.hpp"
#include "support/scratch.hpp"

using namespace kernelc;
using namespace kernelc::testing;
using Floats = std::vector<float>;

namespace {

constexpr const char* scale = "function scale(a, k = 2) { return a[this.thread.y][this.thread.x] * k; }";

constexpr const char* pipeline = R"(
const add = gpu.createKernel(function (v, by) { return v[this.thread.x] + by * this.constants.gain; },
                             { constants: { gain: 1 } });
const first = gpu.createKernel(function (v) { return v[this.thread.x] * this.constants.gain; },
                               { output: [2], constants: { gain: 1 } });
const both = gpu.createPipeline(function (v, steps) {
  for (let i = 0; i < steps; i++) v = add(v, i);
  return { all: v, head: first(v) };
});
const total = gpu.createPipeline(function (v) { return add(v, 1); });
)";

}  // namespace

TEST_CASE("arguments go by position or by name, and the grid comes from the first array") {
  const Device& device = EACH_DEVICE;
  const Kernel kernel = device.compile(scale);
  const Array a = device.upload(counting<float>(6), {2, 3});
  CHECK(kernel(Grid{3, 2}, a, 2.5F).download<float>() == Floats{0, 2.5, 5, 7.5, 10, 12.5});
  CHECK(kernel(kernel(a), 3).download<float>() == Floats{0, 6, 12, 18, 24, 30});
  const Array named = kernel.run({{"k", -1}, {"a", a}}, {.grid = {2, 1}})["result"];
  CHECK(named.shape() == Shape{1, 2});
  CHECK(named.download<float>() == Floats{0, -1});
  CHECK(kernel.default_grid({{"a", a}}) == Grid{3, 2});
}

TEST_CASE("a kernel describes its parameters, and a wrong call names its cause") {
  const Device& device = shared_device(Backend::compute);
  const Kernel kernel = device.compile(scale);
  const std::vector<Parameter> parameters = kernel.parameters();
  REQUIRE(parameters.size() == 2);
  CHECK((parameters[0].name == "a" && parameters[0].rank == 2 && !parameters[0].has_default));
  CHECK((parameters[1].name == "k" && parameters[1].rank == 0 && parameters[1].has_default));

  const Array a = device.upload(counting<float>(6), {2, 3});
  CHECK_THROWS_WITH(kernel(Grid{3, 2}), has_text("'a' of scale(a, k) is missing"));
  CHECK_THROWS_WITH(kernel(a, 1, 2), has_text("given 3 arguments"));
  CHECK_THROWS_WITH(kernel.run({{"b", a}}), has_text("no parameter 'b'"));
  CHECK_THROWS_WITH(kernel(Grid{0, 2}, a), has_text("below 1"));
  CHECK_THROWS_WITH(kernel(Grid{100000, 100000, 100000}, a), has_text("limit of 2147483647 threads"));
  CHECK_THROWS_WITH(kernel(Grid{2000000, 2000000}, a), has_text("the limit is the memory"));
  CHECK_THROWS_WITH(kernel(shared_device(Backend::fragment).upload(counting<float>(1), {1, 1})),
                    has_text("'a' is an array of another device"));
  CHECK_THROWS_WITH(kernel.run({{"a", a}}, {.into = {{"reslut", a}}}), has_text("no output 'reslut'"));
  CHECK_THROWS_WITH(device.compile("function f() { return 1; }")(), has_text("kernelc::Grid"));
  CHECK_THROWS_AS(device.compile("function f() { return nothing; }")(Grid{1}), CompileError);
}

TEST_CASE("a whole scalar keeps its low bits, and a small vector reads as an array") {
  const Device& device = EACH_DEVICE;
  const Kernel low_bits = device.compile("function f(n) { return n % 1000; }");
  CHECK(low_bits(Grid{1}, -2'000'000'001).download<float>() == Floats{-1});
  CHECK(low_bits(Grid{1}, 4'000'000'002U).download<float>() == Floats{2});
  CHECK(low_bits(Grid{1}, 1'000'000'000'003).download<float>() == Floats{3});
  CHECK_THROWS_WITH(Argument(std::int64_t{1} << 60), has_text("2^53"));

  const Kernel pick = device.compile("function f(v, flip) { return v[flip ? 2 - this.thread.x : this.thread.x]; }");
  CHECK(pick(Grid{3}, std::array{1.5F, 2.5F, 3.5F}, true).download<float>() == Floats{3.5, 2.5, 1.5});
}

TEST_CASE("outputs of several widths are split into their arrays") {
  const auto gl = GENERATE(GlVersion::automatic, GlVersion::gl_3_3, GlVersion::es_3_0);
  const Backend backend = EACH_BACKEND;
  const Device& device = shared_device(backend, backend == Backend::fragment ? gl : GlVersion::automatic);
  constexpr int cells = 20000;
  const Outputs outputs =
      device.compile("function f() { const x = this.thread.x; return { a: [x, 1, 2], b: [3, 4, 5, 6, 7, -x], c: x }; }")
          .run({}, {.grid = {cells}});
  CHECK(outputs["a"].download<float>({.offset = {cells - 1}}) == Floats{cells - 1, 1, 2});
  CHECK(outputs["b"].download<float>({.offset = {cells - 1}}) == Floats{3, 4, 5, 6, 7, 1 - cells});
  CHECK((outputs["c"].download<float>() == counting<float>(cells)));
  CHECK_THROWS_WITH(outputs.result(), has_text("'a', 'b', 'c'"));
}

TEST_CASE("rgba8 packing loses no bit") {
  const Device device({.gl = GENERATE(GlVersion::automatic, GlVersion::es_3_0), .rgba8 = true, .cache = ""});
  CHECK(device.info().backend == Backend::fragment);
  const Floats values{0.1F, -1e30F, 1, 16777215, INFINITY};
  CHECK(device.compile("function f(a) { return a[this.thread.x]; }")(device.upload(values)).download<float>() ==
        values);
  CHECK_THROWS_AS(Device({.backend = Backend::compute, .rgba8 = true}), ArgumentError);
}

TEST_CASE("a grid may have more workgroups than one dispatch takes") {
  const Device& device = EACH_DEVICE;
  constexpr int cells = 20'000'003;
  const Array result = device.compile("function f() { return this.thread.x; }", {.result = Element::i32})(Grid{cells});
  for (const int cell : {0, 1 << 24, cells - 1}) CHECK(result.download<int>({{cell}, {1}}).front() == cell);
}

TEST_CASE("more arrays than the device can bind share one") {
  const Device& device = EACH_DEVICE;
  const int count = device.info().limits.bindings + 3;
  std::string parameters;
  std::string sum = "0";
  Arguments arguments;
  for (int i = 0; i < count; ++i) {
    const std::string name = "a" + std::to_string(i);
    parameters += name + ",";
    sum += " + " + name + "[this.thread.x]";
    arguments.set(name, device.upload(counting<std::uint8_t>(3 + i, i)));
  }
  const Array result = device.compile("function f(" + parameters + ") { return " + sum + "; }").run(arguments).result();
  const auto base = static_cast<float>(count * (count - 1)) / 2;
  CHECK(result.download<float>() == Floats{base, base + count, base + 2 * count});
}

TEST_CASE("a run may write an array that it reads") {
  const Device& device = EACH_DEVICE;
  const Array a = device.upload(counting<float>(5000));
  const RunOptions into_a{.into = {{"result", a}}};
  const Array same = device.compile("function f(a) { return a[this.thread.x] + 1; }").run({{"a", a}}, into_a).result();
  CHECK(same == a);
  CHECK((a.download<float>() == counting<float>(5000, 1)));

  device.compile("function f(a) { return a[a.length - 1 - this.thread.x]; }").run({{"a", a}}, into_a);
  Floats reversed = counting<float>(5000, 1);
  std::reverse(reversed.begin(), reversed.end());
  CHECK((a.download<float>() == reversed));

  const Kernel twice = device.compile("function f(a, b) { return a[this.thread.x] - b[0]; }");
  twice.run({{"a", a}, {"b", a}}, into_a);
  CHECK(a.download<float>().back() == -4999);
  CHECK_THROWS_WITH(twice.run({{"a", a}, {"b", a}}, {.grid = {3}, .into = {{"result", a}}}), has_text("shape [3]"));
}

TEST_CASE("constants override the script's, and large ones are bound") {
  const Device& device = EACH_DEVICE;
  HostArray table(Element::i32, {100});
  for (std::size_t i = 0; i < 100; ++i) table.set(i, static_cast<double>(i * i));
  const Kernel kernel = device.compile(
      "const own = [" +
          [] {
            std::string numbers;
            for (int i = 0; i < 80; ++i) numbers += std::to_string(i) + ".5,";
            return numbers;
          }() +
          "]; function f() { return this.constants.table[this.thread.x] * this.constants.k + own[this.thread.x]; }",
      {.constants = {{"table", table}, {"k", 2}}});
  table.set(79, 0);
  CHECK(kernel(Grid{80}).download<float>().back() == 2 * 79 * 79 + 79.5);
}

TEST_CASE("a pipeline runs through the same handle") {
  const Device& device = EACH_DEVICE;
  const Array v = device.upload(counting<float>(3));
  const Kernel both = device.compile(pipeline, {.kernel = "both", .constants = {{"gain", 10}, {"first.gain", -1}}});
  both.prepare({{"v", v}, {"steps", 3}});
  const std::size_t prepared = both.builds().size();
  const Outputs outputs = both.run({{"v", v}, {"steps", 3}});
  CHECK(outputs["all"].download<float>() == Floats{30, 31, 32});
  CHECK(outputs["head"].download<float>() == Floats{-30, -31});
  CHECK(both.builds().size() == prepared);

  const Kernel total = device.compile(pipeline, {.kernel = "total"});
  CHECK(total.run({{"v", v}}, {.reduce = Reduce::sum}).result().download<float>() == Floats{6});
  total.run({{"v", v}}, {.into = {{"result", v}}});
  CHECK(v.download<float>() == Floats{1, 2, 3});
  CHECK_THROWS_WITH(device.compile(pipeline, {.kernel = "both", .constants = {{"frist.gain", 1}}}),
                    has_text("'frist'"));
}

TEST_CASE("load follows imports on disk") {
  const Scratch directory;
  directory.write("lib.js", "export function twice(x) { return 2 * x; }");
  directory.write("k.js",
                  "import { twice } from './lib.js';\n"
                  "export default function () { return twice(this.thread.x); }");
  const Device& device = shared_device(Backend::compute);
  CHECK(device.load(directory / "k.js")(Grid{2}).download<float>() == Floats{0, 2});
  CHECK_THROWS_WITH(device.load(directory / "none.js"), has_text("none.js"));
}

TEST_CASE("each run draws new random numbers, the same on every back end") {
  const char* source = "function f() { return Math.random(); }";
  const Kernel reference = shared_device(Backend::compute).compile(source, {.seed = 7});
  const Kernel kernel = EACH_DEVICE.compile(source, {.seed = 7});
  const Floats first = kernel(Grid{8}).download<float>();
  const Floats second = kernel(Grid{8}).download<float>();
  CHECK(first != second);
  CHECK(reference.run({}, {.grid = {8}, .run_number = 1}).result().download<float>() == second);
}

TEST_CASE("regions on two devices and two threads equal the whole run", "[threads]") {
  const char* source = "function f() { return this.thread.y * this.output.x + this.thread.x + Math.random(); }";
  const Backend backend = EACH_BACKEND;
  const Floats whole = shared_device(backend).compile(source)(Grid{37, 21}).download<float>();
  const auto rows = [&](int first, int count) {
    const Device device(options_for(backend));
    const RunOptions options{.grid = {37, 21}, .region = GridRegion{{0, first}, {37, count}}};
    return device.compile(source).run({}, options).result().download<float>();
  };
  auto top = std::async(std::launch::async, rows, 0, 8);
  auto bottom = std::async(std::launch::async, rows, 8, 13);
  Floats joined = top.get();
  for (const float value : bottom.get()) joined.push_back(value);
  CHECK(joined == whole);
  CHECK_THROWS_WITH(rows(20, 2), has_text("outside the grid"));
}

TEST_CASE("eight threads share one device and one kernel", "[threads]") {
  const Device& device = EACH_DEVICE;
  const Kernel add = device.compile("function f(a, k) { return a[this.thread.x] + k; }");
  std::vector<std::future<Floats>> results;
  results.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    results.push_back(std::async(std::launch::async, [&, thread] {
      Array a = device.upload(counting<float>(100 + thread));
      for (int step = 0; step < 50; ++step) a = thread % 2 == 0 ? add(a, thread) : add(a, static_cast<float>(thread));
      return a.download<float>();
    }));
  }
  for (int thread = 0; thread < 8; ++thread) {
    CHECK(results[thread].get() == counting<float>(100 + thread, static_cast<float>(50 * thread)));
  }
}

TEST_CASE("devices are listed with their limits", "[transfer]") {
  const DeviceList list = list_devices();
  REQUIRE_FALSE(list.devices.empty());
  for (const DeviceInfo& device : list.devices) {
    CHECK_FALSE(device.name.empty());
    CHECK(device.limits.array_bytes >= (1 << 24));
    CHECK(device.limits.texture_3d >= 256);
  }
  CHECK((list.devices.back().backend == Backend::webgpu) == (KERNELC_HAS_WEBGPU != 0));
  CHECK_THROWS_WITH(Device({.backend = EACH_BACKEND, .device = 99}), has_text("99: this machine has"));
}

TEST_CASE("floats that are declared whole are computed with exactly, as an argument or as a run's constant") {
  const Device device = shared_device(Backend::compute);
  const Kernel product =
      device.compile("a => a[0] * this.constants.b[0] + this.constants.c", {.constants = {{"b", 0}, {"c", 2}}});
  Array array = device.upload(std::vector{4097.0F});
  const auto run = [&] {
    return product.run(Arguments::of(array), {.constants = {{"b", array}}}).result().download<double>();
  };
  CHECK(run() != std::vector{4097.0 * 4097 + 2});
  array.declare_whole(13);
  CHECK(run() == std::vector{4097.0 * 4097 + 2});
  CHECK_THROWS_AS(array.declare_whole(25), ArgumentError);
}

TEST_CASE("a kernel's own tuning comes before its device's") {
  const Device device({.backend = Backend::compute, .tune = Tune::off});
  const Kernel kernel = device.compile("a => 2 * a[this.thread.x]", {.tune = Tune::always});
  kernel(device.filled(Element::f32, {4096}, 1)).wait();
  CHECK_FALSE(kernel.builds().back().schedule.empty());
}
