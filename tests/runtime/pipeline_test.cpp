// What passes between a pipeline's function, which runs on the host, and its kernels.
#include <algorithm>
#include <cmath>
#include <future>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

namespace {

using Floats = std::vector<float>;
using Words = std::vector<std::int32_t>;

Kernel pipeline_of(const Device& device, const std::string& kernels, const std::string& body) {
  return device.compile(kernels + "\nconst p = gpu.createPipeline(function (a) { " + body + " });", {.kernel = "p"});
}

}  // namespace

TEST_CASE("a pipeline's grid gives a kernel only the sizes that its script leaves open") {
  const Device& device = shared_device(Backend::compute);
  const Kernel pipeline = pipeline_of(device,
                                      "const line = gpu.createKernel(() => 1).setOutput([n]);\n"
                                      "const band = gpu.createKernel(() => 1).setOutput({ x: 3, y: n });\n"
                                      "const free = gpu.createKernel(() => 1);",
                                      "return { line: line(), band: band(), free: free() };");
  const Outputs shared = pipeline.run({{"a", 0}}, {.grid = {2, 4}});
  CHECK(shared["line"].shape() == Shape{2});
  CHECK(shared["band"].shape() == Shape{4, 3});
  CHECK(shared["free"].shape() == Shape{4, 2});

  const Outputs own = pipeline.run({{"a", 0}}, {.grid = {2}, .grids = {{"band", Grid{5, 6}}}});
  CHECK(own["line"].shape() == Shape{2});
  CHECK(own["band"].shape() == Shape{6, 5});
  CHECK_THROWS_WITH(pipeline.run({{"a", 0}}, {.grid = {2}}), has_text("kernel.js:2:") && has_text("grids[\"band\"]"));
  CHECK_THROWS_WITH(pipeline.run({{"a", 0}}, {.grids = {{"bnad", Grid{1}}}}), has_text("'bnad'"));
  CHECK_THROWS_WITH(pipeline.run({{"a", 0}}, {.grid = {2, 4}, .reduce = Reduce::sum}), has_text("needs one output"));
}

TEST_CASE("an array that a pipeline makes keeps its whole numbers") {
  const Device& device = EACH_DEVICE;
  const auto gap = [&](const std::string& array) {
    return pipeline_of(device, "const gap = gpu.createKernel((t) => t[1] - t[0], { output: [1] });",
                       "return gap(" + array + ");")(0)
        .download()
        .get(0);
  };
  CHECK(gap("[1700000000, 1700000001]") == 1);
  CHECK(gap("[4000000001, 4000000003]") == 2);
  CHECK(gap("[1700000000001, 1700000000004]") == 3);
  CHECK(gap("new Float64Array([-1700000000001, -1700000000005])") == -4);
  CHECK(gap("[0.5, 1, 1.496e11]") == 0.5);
  CHECK_THROWS_WITH(gap("[1700000000, 1700000001, 0.5]"), has_text("floats cannot tell apart"));
  CHECK(pipeline_of(device, "", "return [new Int8Array([1]), [0.5]];")(0).download().get(1) == 0.5);
}

TEST_CASE("a pipeline sees what atomics leave in its arrays") {
  const Device& device = EACH_COMPUTE_DEVICE;
  const auto pipeline = [&](const std::string& body) {
    return pipeline_of(
        device,
        "const add = gpu.createKernel(function (bins, by) { Atomics.add(bins, 0, by); return 7; }, { output: [2] });",
        body);
  };
  const Kernel through_alias =
      pipeline("const o = { b: new Int32Array(1) }, b = o.b; add(b, 1); add(o.b, b[0]); return b;");
  through_alias.prepare({{"a", 0}});
  CHECK(through_alias(0).download<std::int32_t>() == Words{6});
  const Kernel until_full = pipeline("const b = new Int32Array(1); while (b[0] < 5) add(b, 1); return b;");
  until_full.prepare({{"a", 0}});
  CHECK(until_full(0).download<std::int32_t>() == Words{6});
  CHECK(pipeline("return add(new Int32Array(1), 1);")(0).download<float>() == Floats{7, 7});

  const Array bins = device.upload(Words{1}, {1});
  const Kernel before = pipeline("const old = a.toArray(); add(a, 1); return old;");
  before.prepare({{"a", bins}});
  CHECK(before(bins).download<std::int32_t>() == Words{1});
  CHECK(bins.download<std::int32_t>() == Words{3});
}

TEST_CASE("a caller's whole result keeps its type, so a write that it cannot hold fails") {
  const Device& device = EACH_COMPUTE_DEVICE;
  const Array whole = device.compile("function f(a) { return a[this.thread.x] | 0; }")(device.upload(Floats{3, 4}));
  const std::string halve = "const halve = gpu.createKernel(function (a) { a[this.thread.x] /= 2; });";
  CHECK_THROWS_WITH(device.compile(halve)(whole.copy()).download(), has_text("cannot hold this value"));
  CHECK(pipeline_of(device, halve, "const b = a.clone(); halve(b); return b;")(whole).download<float>() ==
        Floats{1.5, 2});
  CHECK_THROWS_WITH(pipeline_of(device, halve, "halve(a); return a;")(whole).download(), has_text("cannot hold"));
  CHECK(whole.element() == Element::i32);
  CHECK(device.compile(halve)(device.upload(Words{3, 4})).download<std::int32_t>() == Words{1, 2});
}

TEST_CASE("what a pipeline asks of an array and cannot have is an error at its line") {
  const Device& device = shared_device(Backend::compute);
  const Array a = device.upload(Words{1, 2, 3, 4, 5, 6}, {2, 3});
  for (const auto& [body, says] : std::vector<std::pair<std::string, std::string>>{
           {"return this.sum(a, 2);", "the axis 2"},
           {"return this.cumsum(a, 0);", "along the last axis"},
           {"return this.max(this.zeros([0]));", "at least one element"},
           {"return this.sort([[1], [2, 3]]);", "rows have one length"},
           {"return this.zeros([1, 1, 1, 1, 1]);", "limit of 4 axes"},
           {"a[0][0] = 0.5; return a;", "cannot hold 0.5"},
           {"return add(a[0], a);", "given those elements twice"},
           {"const b = Int32Array.of(1); return add(b, [b]);", "that array twice"},
           {"const b = Int32Array.of(1); return add.setConstants({ b })(b, a);", "that array twice"},
           {"return clear([new Uint8Array(1), new Float32Array(1)]);", "arrays of different types"},
       }) {
    CAPTURE(body);
    const std::string add =
        "const add = gpu.createKernel((to, from) => Atomics.add(to, 0, from[0][0]), { output: [1] }),"
        "clear = gpu.createKernel((rows) => { rows[0][0] = 0; }, { output: [1] });";
    CHECK_THROWS_WITH(pipeline_of(device, add, body)(a), has_text("kernel.js:2:") && has_text(says));
  }
}

TEST_CASE("a fault ends a pipeline where it reads the result, and names both lines") {
  const Device& device = EACH_DEVICE;
  const Kernel pipeline = pipeline_of(
      device,
      "const k = gpu.createKernel(function (n) { if (n > 2) throw new Error('far'); return 0.5; }, { output: [4] });",
      "while (this.sum(k(a)) > 0) a++; return a;");
  CHECK_THROWS_AS(pipeline(0), RunError);
  CHECK_THROWS_WITH(pipeline(0), has_text("kernel.js:1:") && has_text("far") && has_text("kernel.js:2:"));
}

TEST_CASE("a rehearsal ends where a pipeline reads, and changes none of its arrays") {
  const Device& device = EACH_DEVICE;
  const Kernel pipeline = pipeline_of(device, "", "a[0] = 5; a.fill(7, 1); return this.cumsum(a);");
  const Array a = device.upload(Words{1, 2, 3});
  pipeline.prepare({{"a", a}});
  CHECK(a.download<std::int32_t>() == Words{1, 2, 3});
  CHECK(pipeline(a).download<double>() == std::vector<double>{5, 12, 19});
  CHECK(a.download<std::int32_t>() == Words{5, 7, 7});
}

TEST_CASE("what a pipeline sets wins over the options, and lasts for one run") {
  const Device& device = shared_device(Backend::compute);
  const Kernel pipeline = device.compile(
      "const k = gpu.createKernel(function () { return this.constants.c + this.constants.d; }).setOutput([1]);\n"
      "const p = gpu.createPipeline(() => ({ before: k(), after: k.setOutput([3]).setConstants({ c: 5 })() }));",
      {.constants = {{"c", 1}, {"d", 10}}});
  for (int run = 0; run < 2; ++run) {
    const Outputs outputs = pipeline.run({}, {.grids = {{"k", Grid{2}}}});
    CHECK(outputs["before"].download<float>() == Floats{11, 11});
    CHECK(outputs["after"].download<float>() == Floats{15, 15, 15});
  }
}

TEST_CASE("a kernel draws new random numbers after its constants are set") {
  const Outputs outputs =
      pipeline_of(shared_device(Backend::compute), "const k = gpu.createKernel(() => Math.random()).setOutput([4]);",
                  "return [k(), k.setConstants({ a })()];")
          .run({{"a", 0}});
  CHECK(outputs["0"].download<float>() != outputs["1"].download<float>());
}

TEST_CASE("a reduction joins the kernels whose results nothing else needs, and keeps its bits") {
  const Device& device = EACH_COMPUTE_DEVICE;
  constexpr int count = 20011;
  Floats values(count);
  for (int i = 0; i < count; ++i) values[i] = std::sin(static_cast<float>(i));
  const Array a = device.upload(values);
  const auto compile = [&](Tune tune) {
    return device.compile(
        "function scale(a, k) { return k * a[this.thread.x]; }\n"
        "function times(a, b) { return a[this.thread.x] * b[this.thread.x]; }\n"
        "createPipeline(function (a, k) {\n"
        "  const kept = scale(a, k);\n"
        "  return { total: this.sum(times(kept, scale(kept, k))), least: this.min(times(a, kept)), kept };\n"
        "});",
        {.tune = tune});
  };
  const Kernel joined = compile(Tune::automatic);
  const Outputs fused = joined.run({{"a", a}, {"k", 0.3}});
  const Outputs apart = compile(Tune::off).run({{"a", a}, {"k", 0.3}});
  for (const auto& [name, array] : apart) CHECK(fused[name].download<double>() == array.download<double>());
  const auto has_workgroup_fold = [](const Build& build) { return build.shader.find("partials") != std::string::npos; };
  CHECK(std::ranges::count_if(joined.builds(), has_workgroup_fold) == 2);

  const std::size_t builds = joined.builds().size();
  for (const double k : {0.7, -1e9 + 0.5, 1e-20}) joined.run({{"a", a}, {"k", k}});
  CHECK(joined.builds().size() == builds);
}

TEST_CASE("cancelling ends a pipeline that would loop for ever") {
  const Device device({.backend = Backend::compute});
  const Kernel pipeline = pipeline_of(device, "", "const z = this.zeros([1]); while (z[0] === 0) {} return z;");
  auto running = std::async(std::launch::async, [&] { return pipeline(0); });
  while (running.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) device.cancel();
  CHECK_THROWS_AS(running.get(), Cancelled);
}

TEST_CASE("a call by position of a kernel that only changes its arguments gives the first") {
  const Device& device = EACH_COMPUTE_DEVICE;
  const Array a = device.upload(Words{0}, {1});
  const Array b = device.upload(Words{0}, {1});
  CHECK(device.compile("function k(a, b) { Atomics.add(a, 0, 1); Atomics.add(b, 0, 2); }")(Grid{2}, a, b) == a);
  CHECK(device.compile("function k(a) { Atomics.add(a, 0, 1); }")(Grid{2}, a) == a);
  CHECK(a.download<std::int32_t>() == Words{4});
  CHECK(b.download<std::int32_t>() == Words{4});
}

TEST_CASE("the least and the greatest of ids beside fractions are exact, with or without doubles") {
  const Backend backend = EACH_BACKEND;
  const Device& device =
      shared_device(backend, backend == Backend::fragment ? GlVersion::es_3_0 : GlVersion::automatic);
  const Kernel pipeline = device.compile(
      "const pair = gpu.createKernel((ids, far) => [ids[this.thread.x], far[this.thread.x]]).setOutput([4]);\n"
      "const p = gpu.createPipeline(function (ids, far) { return pair(ids, far); });",
      {.kernel = "p"});
  const auto check = [&](const Words& ids, const Floats& distances) {
    std::vector<double> cells;
    for (std::size_t i = 0; i < ids.size(); ++i) cells.insert(cells.end(), {static_cast<double>(ids[i]), distances[i]});
    const auto nan = std::ranges::find_if(cells, [](double cell) { return std::isnan(cell); });
    const auto reduced = [&](Reduce kind) {
      return pipeline.run(Arguments::of(device.upload(ids), device.upload(distances)), {.reduce = kind}).result();
    };
    for (const auto& [extreme, position] : {std::pair(Reduce::min, Reduce::argmin), {Reduce::max, Reduce::argmax}}) {
      const auto best = extreme == Reduce::min ? std::ranges::min_element(cells) : std::ranges::max_element(cells);
      const auto index = static_cast<int>((nan != cells.end() ? nan : best) - cells.begin());
      const double value = reduced(extreme).download<double>().front();
      CHECK((nan != cells.end() ? std::isnan(value) : value == *best));
      CHECK(reduced(position).download<int>() == Words{index % 2, index / 2});
    }
  };
  // Floats could not tell these ids apart, and nor could the high words of their doubles.
  check({1700000001, 1700000003, 1700000002, 1700000003}, {0.5F, 0.25F, 0.25F, 3});
  check({-1700000002, -1700000001, -1700000003, 7}, {-0.5F, 7.5F, 0, 7.25F});
  check({-1700000002, -1700000001, -1700000003, -1700000001}, Floats(4, -INFINITY));
  check({0, 1, 2, 3}, {-0.0F, 1, INFINITY, 0.5F});
  check({1, 2, 3, 4}, {INFINITY, NAN, -INFINITY, NAN});
}
