// Split arrays and runs, held to the bits that one buffer on one device gives.
#include <algorithm>
#include <cmath>
#include <random>

#include "devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

namespace {

enum class Split { slabs, devices, streaming };

DeviceOptions split_options(Backend backend, Split split) {
  DeviceOptions options = options_for(backend);
  if (split == Split::slabs) options.slab_bytes = 64;
  if (split == Split::devices) options.devices.assign(3, shared_device(backend).info().number);
  if (split == Split::streaming) options.memory_bytes = 8192;
  return options;
}

const Device& split_device(Backend backend, Split split) {
  static auto& devices = *new std::map<std::pair<Backend, Split>, Device>();
  UNSCOPED_INFO("split in way " << static_cast<int>(split));
  return devices.try_emplace({backend, split}, split_options(backend, split)).first->second;
}

HostArray noise(Element element, const Shape& shape, unsigned seed = 1) {
  std::mt19937 random(seed);
  HostArray values(element, shape);
  for (std::size_t i = 0; i < values.size(); ++i) values.set(i, static_cast<double>(random() % 100000) / 997);
  return values;
}

std::string type_and_bytes(const HostArray& values) {
  std::string text = std::string(info(values.element()).name) + Catch::Detail::stringify(values.shape());
  return text.append(reinterpret_cast<const char*>(values.bytes().data()), values.bytes().size());
}

/// Does the same on a device that splits nothing and on ones that split in each way.
void check_same(const std::function<std::vector<Array>(const Device&)>& work) {
  const auto [backend, split] =
      GENERATE(filter([](const auto& way) { return std::get<0>(way) != Backend::webgpu || KERNELC_HAS_WEBGPU != 0; },
                      table<Backend, Split>({{Backend::compute, Split::slabs},
                                             {Backend::compute, Split::devices},
                                             {Backend::compute, Split::streaming},
                                             {Backend::webgpu, Split::slabs},
                                             {Backend::fragment, Split::slabs}})));
  const std::vector<Array> expected = work(shared_device(backend));
  const std::vector<Array> found = work(split_device(backend, split));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    INFO("result " << i);
    CHECK((type_and_bytes(found.at(i).download()) == type_and_bytes(expected[i].download())));
  }
}

constexpr const char* wrapped_stencil = R"(function (u, reach = 1) {
  const { x, y } = this.thread, n = u.length;
  let sum = Math.random();
  for (let d = -reach; d <= reach; d++) sum += u[(y + d + 9 * n) % n][x] / 3;
  return sum / reach;
})";

}  // namespace

TEST_CASE("a split array is written and read as a whole one is") {
  const Element element = GENERATE(Element::u8, Element::f32);
  check_same([&](const Device& device) {
    Array a = device.upload(noise(element, {37, 23, 3}));
    a.upload(noise(element, {20, 5, 2}, 2), {9, 1, 1});
    Array b = device.filled(element, {37, 23, 3}, 7);
    b.copy_from(a, {{3}, {30}}, {5});
    b.copy_from(b, {{0, 2}, {30, 3}}, {1, 3});
    Array in_blocks = device.empty(element, a.shape());
    in_blocks.upload_blocks([&](Rows rows) { return a.download({{rows.first}, {rows.count()}}); });
    return std::vector{a, b, in_blocks, a.copy({{11, 2}, {17, 3}}), device.upload(a.download_async({{30}}).get())};
  });
}

TEST_CASE("only an array past the limit is split") {
  const Device& device = split_device(Backend::compute, Split::slabs);
  CHECK_FALSE(device.zeros({16}).is_split());
  CHECK(device.zeros({17}).is_split());
  CHECK(shared_device(Backend::compute).empty(Element::f32, {30000, 20000}).is_split());
  CHECK_THROWS_WITH(device.empty(Element::f32, {2, 1 << 30}), Catch::Contains("each row needs 4294967296 bytes"));
  CHECK_THROWS_WITH(device.empty(Element::f32, {1 << 30, 1 << 20}),
                    Catch::Contains("the memory of the device and its host"));
}

TEST_CASE("an operation on a split array has the same bits") {
  check_same([](const Device& device) {
    const Array a = device.upload(noise(Element::f32, {301, 7, 3}));
    const Array line = device.upload(noise(Element::f32, {9001}));
    const Array bytes = device.upload(noise(Element::u8, {1001, 5}));
    HostArray holes = noise(Element::f32, {500});
    for (const std::size_t i : {250, 400}) holes.set(i, NAN);
    return std::vector{a.sum(),     a.sum(0),    a.sum(1),     a.mean(),        a.mean(0),
                       a.min(0),    a.argmax(0), a.cumsum(),   line.sum(),      line.argmin(),
                       line.sort(), bytes.sum(), bytes.max(0), bytes.argmax(0), device.upload(holes).argmin()};
  });
}

TEST_CASE("a sum of negative zeros is 0, whether or not its blocks are full") {
  const Backend backend = GENERATE(Backend::compute, Backend::fragment);
  for (const Device& device : {shared_device(backend), split_device(backend, Split::slabs)}) {
    const Array zeros = device.filled(Element::f32, {4096, 2}, -0.0);
    const Kernel cell = device.compile("function (a) { return a[this.thread.y][this.thread.x]; }");
    for (const Array& sum : {zeros.sum(), zeros.sum(0), cell.run({{"a", zeros}}, {.reduce = Reduce::sum}).result()})
      CHECK_FALSE(std::signbit(sum.download<float>().front()));
  }
}

TEST_CASE("steps on slabs have the same bits and random numbers, even with a halo deeper than a slab") {
  const int reach = GENERATE(1, 13);
  check_same([&](const Device& device) {
    const Arguments arguments{{"u", device.upload(noise(Element::f32, {45, 31}))}, {"reach", reach}};
    return std::vector{run_steps(device.compile(wrapped_stencil), arguments, {.steps = 4, .feeds = {{"u"}}}).result()};
  });
}

TEST_CASE("a split run takes a region, a reduction, and an argument as its receiver") {
  check_same([](const Device& device) {
    const Kernel kernel = device.compile(wrapped_stencil);
    const Array u = device.upload(noise(Element::f32, {45, 31}));
    std::vector<Array> results{kernel.run({{"u", u}}, {.region = GridRegion{{3, 7}, {20, 30}}}).result()};
    for (const Reduce kind : {Reduce::sum, Reduce::argmax})
      results.push_back(kernel.run({{"u", u}}, {.reduce = kind}).result());
    results.push_back(kernel.run({{"u", u}}, {.into = {{"result", u}}}).result());
    return results;
  });
}

TEST_CASE("a split reduction adds the same blocks, wherever its pieces end") {
  const auto [width, height] = GENERATE(table<int, int>({{1009, 101}, {1024, 64}}));
  check_same([size = Grid(width, height)](const Device& device) {
    const Kernel kernel = device.compile("function (a) { return a[this.thread.y] * Math.random(); }");
    const Arguments arguments{{"a", device.upload(noise(Element::f32, {size.sizes()[1]}))}};
    std::vector<Array> results;
    for (const Reduce kind : {Reduce::sum, Reduce::max, Reduce::argmin})
      results.push_back(kernel.run(arguments, {.grid = size, .reduce = kind}).result());
    return results;
  });
}

TEST_CASE("an array that is read at random is copied again once it has changed") {
  check_same([](const Device& device) {
    const Kernel gather = device.compile("function (a, at) { return a[Math.floor(at[this.thread.x] * 4)]; }");
    Array a = device.upload(noise(Element::f32, {500}));
    const Array at = device.upload(noise(Element::f32, {500}, 2));
    const Array before = gather(a, at);
    a.upload(noise(Element::f32, {400}, 3), {1});
    return std::vector{before, gather(a, at)};
  });
}

TEST_CASE("a kernel changes a split array in place") {
  const Device& device = split_device(Backend::compute, GENERATE(Split::slabs, Split::devices, Split::streaming));
  const std::vector<float> values = counting<float>(1000);
  const Array a = device.upload(values);
  const Array flipped = device.zeros({1000});
  device.compile("function (a) { const i = 2 * this.thread.x + 1; a[i] += a[i - 1]; }")({500}, a);
  device.compile("function (a, out) { out[999 - this.thread.x] = a[this.thread.x]; }")(a, flipped);
  std::vector<float> expected(1000);
  for (std::size_t i = 0; i < 1000; ++i) expected[999 - i] = values[i] + (i % 2 == 1 ? values[i - 1] : 0);
  CHECK(flipped.download<float>() == expected);
}

TEST_CASE("writes across slabs are done on one device, and refused at their line on several") {
  const auto count = [](const Device& device) {
    const Array bins = device.zeros({50});
    device.compile("function (bins) {\nbins[this.thread.x % 50]++;\n}")({1000}, bins);
    return bins.download<float>();
  };
  CHECK(count(split_device(Backend::compute, Split::slabs)) == std::vector<float>(50, 20));
  CHECK_THROWS_WITH(count(split_device(Backend::compute, Split::devices)),
                    Catch::Contains("kernel.js:2:1: error: the run cannot be split: this writes across slabs"));
}

TEST_CASE("a fault in one slab names the kernel's own index, and spoils the whole result") {
  const Device& device = split_device(Backend::compute, GENERATE(Split::slabs, Split::devices));
  const int offset = GENERATE(-1, 1);
  const Kernel kernel = device.compile("function (a, d) { return a[this.thread.x + d]; }", {.bounds = Bounds::error});
  Array result = kernel(device.zeros({200}), offset);
  CHECK_THROWS_WITH(result.download({{100}, {1}}),
                    Catch::Contains(offset < 0 ? "index -1 is outside 'a', in thread x = 0"
                                               : "index 200 is outside 'a', in thread x = 199"));
  result.fill(1);
  CHECK(result.sum().download<float>() == std::vector<float>{200});
  device.wait();
}

TEST_CASE("the pieces of a run log as one, and a split is explained") {
  DeviceOptions options = split_options(Backend::compute, GENERATE(Split::slabs, Split::devices));
  std::string said;
  options.on_log = [&](const std::string& line) { said += line + " "; };
  std::string remarks;
  options.on_diagnostic = [&](const Diagnostic& remark) { remarks += render(remark); };
  const Device device(options);
  device.compile(
      "function (a) { if (this.thread.x % 20 === 0) console.log(this.thread.x); return a[this.thread.x] + "
      "a[(this.thread.x + 1) % 60]; }")(device.zeros({60}));
  device.wait();
  CHECK(said == "0 20 40 ");
  CHECK_THAT(remarks,
             Catch::Contains(options.devices.empty()
                                 ? "60 rows in 4 slabs, with 4 edges, on 1 device; a step exchanges 16 bytes"
                                 : "60 rows in 3 slabs, with 3 edges, on 3 devices; a step exchanges 12 bytes"));
}

TEST_CASE("steps go on from a saved state to the same bits") {
  const Device& device = shared_device(Backend::compute);
  const Kernel kernel = device.compile(wrapped_stencil);
  Arguments saved;
  std::vector<std::uint32_t> counts;
  Stepping stepping{.steps = 6, .feeds = {{"u"}}};
  stepping.on_fed = [&](std::int64_t done, const Arguments& next) {
    if (done == 4) std::tie(saved, counts) = std::pair(next, kernel.run_counts());
  };
  const Array whole = run_steps(kernel, {{"u", device.upload(noise(Element::f32, {9, 9}))}}, stepping).result();
  const Kernel later = device.compile(wrapped_stencil);
  later.set_run_counts(counts);
  const Array resumed = run_steps(later, saved, {.steps = 6, .feeds = {{"u"}}, .first_step = 4}).result();
  CHECK(resumed.download<float>() == whole.download<float>());
}

TEST_CASE("several threads step on the same devices", "[threads]") {
  const Device device(split_options(Backend::compute, Split::devices));
  const auto step = [&] {
    const Arguments arguments{{"u", device.upload(noise(Element::f32, {45, 31}))}};
    return run_steps(device.compile(wrapped_stencil), arguments, {.steps = 20, .feeds = {{"u"}}})
        .result()
        .download<float>();
  };
  auto other = std::async(std::launch::async, step);
  const std::vector<float> own = step();
  CHECK(own == other.get());
}
