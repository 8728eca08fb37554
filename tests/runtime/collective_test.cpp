// Reductions, atomics and sampled textures.
#include <algorithm>
#include <cmath>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;
using Floats = std::vector<float>;
using Ints = std::vector<int>;

namespace {

constexpr const char* element = "function f(a) { return a[this.thread.x]; }";
constexpr const char* sample_3d =
    "function f(a, shift) { return this.sample(a, this.thread.x + shift, this.thread.y, this.thread.z); }";

Array reduced(const Kernel& kernel, const Array& values, Reduce kind) {
  return kernel.run({{"a", values}}, {.reduce = kind}).result();
}

}  // namespace

TEST_CASE("reductions cover every cell once, at any size") {
  const Device& device = EACH_DEVICE;
  const Kernel kernel = device.compile(element);
  for (const int count : {1, 2, 3, 1025, 70001}) {
    CAPTURE(count);
    Floats values(count, 1);
    values[count / 2] = 5;
    const Array array = device.upload(values);
    const Array sum = reduced(kernel, array, Reduce::sum);
    CHECK(sum.shape().empty());
    CHECK(sum.download<float>() == Floats{static_cast<float>(count + 4)});
    CHECK(reduced(kernel, array, Reduce::min).download<float>() == Floats{count == 1 ? 5.0F : 1.0F});
    CHECK(reduced(kernel, array, Reduce::max).download<float>() == Floats{5});
    CHECK(reduced(kernel, array, Reduce::argmax).download<int>() == Ints{count / 2});
    CHECK(reduced(kernel, array, Reduce::argmin).download<int>() == Ints{0});
  }
}

TEST_CASE("a sum is pairwise") {
  const Kernel tenth = EACH_DEVICE.compile("function f() { return 0.1; }");
  // Added one by one in floats, these come to 100958.
  const Floats sum = tenth.run({}, {.grid = {1000, 1000}, .reduce = Reduce::sum}).result().download<float>();
  CHECK(sum.front() == Approx(100000).epsilon(1e-5));
}

TEST_CASE("NaN spreads through a reduction, and the first one wins") {
  const Device& device = EACH_DEVICE;
  const Kernel kernel = device.compile(element);
  Floats values = counting<float>(70001);
  values[50001] = values[69000] = NAN;
  const Array array = device.upload(values);
  for (const Reduce kind : {Reduce::sum, Reduce::min, Reduce::max}) {
    CHECK(std::isnan(reduced(kernel, array, kind).download<float>().front()));
  }
  CHECK(reduced(kernel, array, Reduce::argmin).download<int>() == Ints{50001});
  CHECK(reduced(kernel, array, Reduce::argmax).download<int>() == Ints{50001});
}

TEST_CASE("a reduction keeps the result type, and a position is in the whole grid") {
  const Device& device = EACH_DEVICE;
  const Array words = device.upload(std::vector<std::uint32_t>{4'000'000'000, 4'000'000'001, 7});
  const Kernel exact = device.compile(element, {.result = Element::u32});
  CHECK(reduced(exact, words, Reduce::max).download<std::uint32_t>().front() == 4'000'000'001);
  CHECK(reduced(exact, words, Reduce::argmax).download<int>() == Ints{1});

  const Kernel distance = device.compile(
      "function f() { const { x, y, z } = this.thread; return Math.abs(x - 7) + Math.abs(y - 5) + Math.abs(z - 3); }");
  const RunOptions options{.grid = {20, 9, 6}, .region = GridRegion{{4, 2, 1}, {9, 5, 4}}, .reduce = Reduce::argmin};
  CHECK(distance.run({}, options).result().download<int>() == Ints{7, 5, 3});
  CHECK_THROWS_AS(device.compile("function f() { return [1, 2]; }").run({}, {.grid = {4}, .reduce = Reduce::sum}),
                  CompileError);
}

TEST_CASE("by default, a long sum into a small array keeps its digits from the first run") {
  const Device device(options_for(GENERATE(from_range(compute_backends())), Tune::automatic));
  const Kernel tenth = device.compile("function f(total) { total[0] += 0.1; }");
  // Added one by one in floats, these come to 100958.
  CHECK(tenth(Grid{1000000}, device.zeros({1})).download<float>().front() == Approx(100000).epsilon(1e-5));
}

TEST_CASE("a written array stays whole only while the kernel keeps it so") {
  const Device& device = EACH_COMPUTE_DEVICE;
  Array state = device.upload(Floats{1000001});
  state.declare_whole(20);
  const Kernel next = device.compile("function f(a) { a[this.thread.x] = (a[this.thread.x] * 16807) % 9999991; }");
  CHECK(next(next(state)).download<float>() == Floats{1000001LL * 16807 % 9999991 * 16807 % 9999991});
  device.compile("function f(a) { a[this.thread.x] = 2.5; }")(state);
  CHECK(next(state).download<float>() == Floats{2.5F * 16807});
}

TEST_CASE("a kernel whose cells were its threads' own is refused for sizes at which they are not") {
  const Device& device = EACH_COMPUTE_DEVICE;
  const Kernel twice = device.compile("function f(a, width, k) { a[this.thread.y * width + this.thread.x] *= k; }");
  const Array array = device.filled(Element::f32, {6}, 1);
  for (const int factor : {2, 3}) twice(Grid{3, 2}, array, 3, factor);
  CHECK(twice.builds().size() == 1);
  CHECK(twice(Grid{2, 3}, array, 2, 1).download<float>() == Floats(6, 6));
  CHECK_THROWS_WITH(twice(Grid{3, 2}, array, 2, 1), has_text("another thread"));
}

TEST_CASE("atomics change their array in place, and it is a named output") {
  const Device& device = EACH_COMPUTE_DEVICE;
  const Kernel count =
      device.compile("function f(bins, other) { Atomics.add(bins, this.thread.x % 3, other.length); }");
  const Array bins = device.filled(Element::u32, {3}, 0);
  const Arguments arguments{{"bins", bins}, {"other", device.empty(Element::u32, {1})}};
  count.prepare(arguments, {.grid = {1000}});
  count.run(arguments, {.grid = {1000}});
  CHECK(count.run(arguments, {.grid = {1000}})["bins"] == bins);
  CHECK(bins.download<std::uint32_t>() == std::vector<std::uint32_t>{668, 666, 666});
  CHECK_THROWS_WITH(count(bins, bins), has_text("the kernel changes 'bins'"));
}

TEST_CASE("a sampled volume follows every kind of write") {
  const Device& device = EACH_DEVICE;
  const Kernel sample = device.compile(sample_3d);
  Array volume = device.upload(counting<float>(24), {2, 3, 4});
  CHECK(sample(volume, 0.0).download<float>() == counting<float>(24));
  CHECK(sample(volume, 0.5).download<float>({{1, 2, 0}}) == Floats{20.5, 21.5, 22.5, 23});

  volume.upload(Floats{-1, -2}, {{1, 1, 2}, {1, 2, 1}});
  CHECK(sample(volume, 0.0).download<float>() == volume.download<float>());
  volume.fill(3);
  CHECK(sample(volume, 0.25).download<float>() == Floats(24, 3));
  device.compile("function f() { return this.thread.z; }").run({}, {.grid = {4, 3, 2}, .into = {{"result", volume}}});
  CHECK(sample(volume, 0.0).download<float>().back() == 1);
}

TEST_CASE("smaller texels keep the data's whole range") {
  const Device& device = EACH_DEVICE;
  // Only a coordinate between two elements reads the texture, so each value stands twice.
  const Kernel sample = device.compile("function f(a) { return this.sample(a, (this.thread.x & ~1) + 0.5); }");
  const auto check = [&](Array array, SampleFormat format, double relative, double absolute) {
    array.set_sample_format(format);
    const HostArray expected = array.download();
    const Floats got = sample(array).download<float>();
    for (std::size_t i = 0; i < got.size(); ++i) {
      CHECK(got[i] == Approx(expected.get(i)).epsilon(relative).margin(absolute));
    }
  };
  const Array words = device.upload(std::vector<std::uint16_t>{0, 0, 1, 1, 1000, 1000, 32767, 32767, 65535, 65535});
  check(words, SampleFormat::f16, 1.0 / 2048, 0);
  check(words, SampleFormat::unorm8, 0, 129);
  check(device.upload(std::vector<std::int8_t>{-128, -128, -1, -1, 127, 127}), SampleFormat::unorm8, 0, 1e-4);

  Array floats = device.upload(Floats{-3e6F, -3e6F, 2, 2, 4096, 4096, 1e7F, 1e7F});
  check(floats, SampleFormat::f16, 1.0 / 2048, 0);
  check(floats, SampleFormat::unorm8, 0, 1.3e7 / 500);
  floats.upload(Floats{5e7F, 5e7F}, {{2}, {2}});
  check(floats, SampleFormat::unorm8, 0, 5.3e7 / 500);
}

TEST_CASE("an array too long for a texture is refused with the limit") {
  const Device& device = EACH_DEVICE;
  const int limit = device.info().limits.texture_2d;
  const Kernel sample = device.compile("function f(a) { return this.sample(a, 0.5); }");
  CHECK_THROWS_WITH(sample(device.filled(Element::u8, {limit + 1}, 0)).wait(), has_text(std::to_string(limit)));
}

TEST_CASE("a search times a kernel that samples the array that it overwrites") {
  const Device device(options_for(Backend::compute, Tune::search));
  const Kernel smooth = device.compile("function f(a) { return this.sample(a, this.thread.x + 0.5); }");
  const Array a = device.upload(counting<float>(4096));
  smooth.run({{"a", a}}, {.into = {{"result", a}}});
  CHECK(a.download<float>({{0}, {2}}) == Floats{0.5, 1.5});
}
