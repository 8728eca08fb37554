// Holds reductions, scans and sorts to plain loops, on seeded data of lengths around every block size.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

namespace {

using Numbers = std::vector<double>;

/// A thread's chunk, the least row for a workgroup, each size of block, and the lengths that need a further level.
std::vector<std::int64_t> lengths_around_blocks() {
  std::vector<std::int64_t> lengths{1, 2, 70001};
  for (const int size : {16, 64, 256, 1024, 2048, 4096, 8192})
    lengths.insert(lengths.end(), {size - 1, size, size + 1});
  return lengths;
}

HostArray drawn(Element element, const Shape& shape, double low, double high) {
  HostArray values(element, shape);
  std::mt19937 random(values.size());
  std::uniform_real_distribution<double> draw(low, high);
  for (std::size_t i = 0; i < values.size(); ++i) values.set(i, draw(random));
  return values;
}

/// Floats with many ties, among them both zeros, both infinities and NaN.
HostArray awkward(Element element, const Shape& shape) {
  HostArray values = drawn(element, shape, -50, 50);
  const Numbers specials{0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN, 1, -1};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (const auto whole = static_cast<std::size_t>(std::abs(values.get(i))); whole < specials.size())
      values.set(i, specials[whole]);
  }
  return values;
}

Numbers numbers_in(const HostArray& array) {
  Numbers numbers(array.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = array.get(i);
  return numbers;
}

/// The results of `work` on each line along the axis, one after another.
template <typename Work>
Numbers along(const HostArray& array, std::size_t axis, const Work& work) {
  const auto length = static_cast<std::size_t>(array.shape()[axis]);
  const auto step = static_cast<std::size_t>(product(std::span(array.shape()).subspan(axis + 1)));
  Numbers results;
  for (std::size_t i = 0; i < array.size() / length; ++i) {
    Numbers line(length);
    for (std::size_t k = 0; k < length; ++k) line[k] = array.get((i / step * length + k) * step + i % step);
    for (const double result : Numbers{work(line)}) results.push_back(result);
  }
  return results;
}

double total_of(const Numbers& line) { return std::accumulate(line.begin(), line.end(), 0.0); }

Numbers totals_of(Numbers line) {
  std::partial_sum(line.begin(), line.end(), line.begin());
  return line;
}

/// The documented order of a float sum: neighbours first.
double tree_sum(Numbers line) {
  for (std::size_t gap = 1; gap < line.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < line.size(); i += 2 * gap)
      line[i] = static_cast<float>(line[i]) + static_cast<float>(line[i + gap]);
  }
  return line.front();
}

std::size_t best_place(const Numbers& line, double sign) {
  std::size_t best = 0;
  for (std::size_t i = 0; i < line.size() && !std::isnan(line[best]); ++i) {
    if (std::isnan(line[i]) || sign * line[i] > sign * line[best]) best = i;
  }
  return best;
}

Numbers stable_order(const Numbers& line) {
  Numbers places = counting<double>(line.size());
  std::ranges::stable_sort(
      places, [](double a, double b) { return !std::isnan(a) && (std::isnan(b) || a < b); },
      [&](double place) { return line[static_cast<std::size_t>(place)]; });
  return places;
}

Numbers in_stable_order(const Numbers& line) {
  Numbers sorted = stable_order(line);
  for (double& place : sorted) place = line[static_cast<std::size_t>(place)];
  return sorted;
}

void check_same(const Array& array, const Numbers& expected, double tolerance = 0) {
  const Numbers found = numbers_in(array.download());
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] == expected[i] || (std::isnan(found[i]) && std::isnan(expected[i]))) continue;
    if (std::abs(found[i] - expected[i]) < tolerance * std::abs(expected[i])) continue;
    FAIL("element " << i << " is " << found[i] << ", where a plain loop gives " << expected[i]);
  }
}

void check_extremes(const Array& array, const HostArray& values, int axis) {
  const auto place = [&](double sign) {
    return along(values, axis, [&](const Numbers& line) { return static_cast<double>(best_place(line, sign)); });
  };
  const auto value = [&](double sign) {
    return along(values, axis, [&](const Numbers& line) { return line[best_place(line, sign)]; });
  };
  check_same(array.argmin(axis), place(-1));
  check_same(array.argmax(axis), place(1));
  check_same(array.min(axis), value(-1));
  check_same(array.max(axis), value(1));
}

}  // namespace

TEST_CASE("a float sum along any axis is the tree of neighbours, to the bit") {
  const Device& device = EACH_DEVICE;
  const Kernel element = device.compile("function f(a) { return a[this.thread.x]; }");
  for (const std::int64_t length : lengths_around_blocks()) {
    CAPTURE(length);
    for (const Shape& shape : {Shape{3, length}, Shape{2, length, 3}}) {
      const HostArray values = drawn(Element::f32, shape, -1, 1);
      check_same(device.upload(values).sum(1), along(values, 1, tree_sum));
    }
    const HostArray line = drawn(Element::f32, {length}, -1, 1);
    const Array array = device.upload(line);
    check_same(array.sum(), along(line, 0, tree_sum));
    check_same(element.run({{"a", array}}, {.reduce = Reduce::sum}).result(), along(line, 0, tree_sum));
  }
}

TEST_CASE("the columns of a large array add up in the same order") {
  const HostArray values = drawn(Element::f32, {1027, 4099}, -1, 1);
  check_same(EACH_DEVICE.upload(values).sum(0), along(values, 0, tree_sum));
}

TEST_CASE("sums and running totals of whole numbers are exact") {
  const Device& device = EACH_DEVICE;
  const Element element = GENERATE(Element::i32, Element::u8);
  for (const std::int64_t length : lengths_around_blocks()) {
    CAPTURE(length, info(element).name);
    const HostArray values = drawn(element, {3, length}, info(element).low / 2, info(element).high);
    const Array array = device.upload(values);
    check_same(array.sum(-1), along(values, 1, total_of));
    check_same(array.sum(0), along(values, 0, total_of));
    check_same(array.cumsum(), along(values, 1, totals_of));
  }
}

TEST_CASE("a sum of whole numbers fails where it would round") {
  const Array array = EACH_DEVICE.filled(Element::i53, {5}, 0x1p51 + 1);
  CHECK(array.copy({.shape = {3}}).sum().download<double>() == Numbers{3 * 0x1p51 + 3});
  CHECK_THROWS_WITH(array.sum().download(), Catch::Contains("no longer exact"));
  CHECK_THROWS_WITH(array.cumsum().download(), Catch::Contains("no longer exact"));
}

TEST_CASE("running totals of floats are near a plain loop's, and the same on every back end") {
  for (const std::int64_t length : lengths_around_blocks()) {
    CAPTURE(length);
    const HostArray values = drawn(Element::f32, {3, length}, 0, 1);
    const Array gathered = shared_device(Backend::fragment).upload(values).cumsum();
    check_same(gathered, along(values, 1, totals_of), 1e-6);
    for (const Backend backend : compute_backends())
      check_same(shared_device(backend).upload(values).cumsum(), numbers_in(gathered.download()));
  }
}

TEST_CASE("extremes and their places are a plain loop's") {
  const Device& device = EACH_DEVICE;
  const Element element = GENERATE(Element::f32, Element::f64, Element::u32, Element::i16);
  for (const std::int64_t length : lengths_around_blocks()) {
    CAPTURE(length, info(element).name);
    const bool is_whole = info(element).is_integer;
    HostArray values =
        drawn(element, {3, length}, is_whole ? info(element).high - 90 : -1, is_whole ? info(element).high : 1);
    if (!is_whole) values.set(values.size() - 1 - length / 3, NAN);
    const Array array = device.upload(values);
    for (const int axis : {0, 1}) check_extremes(array, values, axis);
  }
}

TEST_CASE("a sort is stable and ascending, with NaN last") {
  const Device& device = EACH_DEVICE;
  const Element element = GENERATE(Element::f32, Element::f64, Element::i32, Element::u32, Element::i8);
  for (const std::int64_t length : lengths_around_blocks()) {
    if (length > 5000 && element != Element::f32) continue;
    CAPTURE(length, info(element).name);
    const ElementInfo& type = info(element);
    const HostArray values =
        type.is_integer ? drawn(element, {2, length}, type.low, type.high) : awkward(element, {2, length});
    const Array array = device.upload(values);
    check_same(array.argsort(), along(values, 1, stable_order));
    check_same(array.sort(), along(values, 1, in_stable_order));
  }
}

TEST_CASE("an operation on a whole array checks its axis and its length") {
  const Device& device = EACH_DEVICE;
  const Array table = device.upload(counting<float>(6), {2, 3});
  CHECK(table.mean(0).download<float>() == std::vector<float>{1.5F, 2.5F, 3.5F});
  CHECK(table.mean().shape().empty());
  CHECK(table.argmax().shape() == Shape{2});
  CHECK_THROWS_WITH(table.sum(2), Catch::Contains("the axis 2") && Catch::Contains("[2, 3]"));
  CHECK_THROWS_AS(table.argmin(-3), ArgumentError);

  const Array none = device.zeros({0});
  CHECK(none.sum().download<float>() == std::vector<float>{0});
  CHECK(none.sort().size() == 0);
  CHECK_THROWS_WITH(none.max(), Catch::Contains("at least one element"));
}
