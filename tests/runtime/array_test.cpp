#include <algorithm>
#include <cmath>
#include <random>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

namespace {

using Bytes = std::vector<std::byte>;

Bytes bytes_of(const HostArray& array) { return {array.bytes().begin(), array.bytes().end()}; }

HostArray noise(Element element, const Shape& shape, std::mt19937& random) {
  HostArray array(element, shape);
  for (std::byte& byte : array.bytes()) byte = static_cast<std::byte>(random());
  return array;
}

/// The model of a box copy, an element at a time.
void copy_on_host(const HostArray& from, const Shape& from_offset, const Shape& size, HostArray& to,
                  const Shape& to_offset) {
  const std::size_t bytes = info(from.element()).bytes;
  const std::int64_t count = std::accumulate(size.begin(), size.end(), std::int64_t{1}, std::multiplies<>());
  for (std::int64_t i = 0; i < count; ++i) {
    std::int64_t source = 0;
    std::int64_t target = 0;
    std::int64_t inner = count;
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
      inner /= size[axis];
      source = source * from.shape()[axis] + from_offset[axis] + i / inner % size[axis];
      target = target * to.shape()[axis] + to_offset[axis] + i / inner % size[axis];
    }
    std::copy_n(&from.bytes()[source * bytes], bytes, &to.bytes()[target * bytes]);
  }
}

void check_random_boxes(const Device& device, Element element, int rounds) {
  std::mt19937 random(static_cast<unsigned>(element));
  const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
  for (int round = 0; round < rounds; ++round) {
    Shape shape;
    Shape size;
    Shape from;
    Shape to;
    for (int axis = 0; axis <= round % 4; ++axis) {
      shape.push_back(1 + below(9));
      size.push_back(below(3) == 0 ? shape.back() : 1 + below(shape.back()));
      from.push_back(below(shape.back() - size.back() + 1));
      to.push_back(below(shape.back() - size.back() + 1));
    }
    CAPTURE(info(element).name, shape, size, from, to);
    const Shape corner(shape.size());
    HostArray model = noise(element, shape, random);
    Array array = device.upload(model);

    HostArray box(element, size);
    copy_on_host(model, from, size, box, corner);
    REQUIRE(bytes_of(array.download({from, size})) == bytes_of(box));

    array.copy_from(array, {from, size}, to);
    copy_on_host(box, corner, size, model, to);
    REQUIRE(bytes_of(array.download()) == bytes_of(model));

    box = noise(element, size, random);
    array.upload(box, from);
    copy_on_host(box, corner, size, model, from);
    REQUIRE(bytes_of(array.download()) == bytes_of(model));
  }
}

}  // namespace

TEST_CASE("arrays of every element type come back bit for bit", "[transfer]") {
  const Device& device = EACH_DEVICE;
  std::mt19937 random(1);
  for (const ElementInfo& type : element_table) {
    for (const Shape& shape : {Shape{}, Shape{0}, Shape{3}, Shape{7, 3}, Shape{70001}}) {
      const HostArray values = noise(*element_named(type.name), shape, random);
      const HostArray back = device.upload(values).download();
      CHECK(back.shape() == shape);
      CHECK(bytes_of(back) == bytes_of(values));
    }
  }
}

TEST_CASE("a transfer of many chunks keeps its order", "[transfer][threads]") {
  const Device& device = EACH_DEVICE;
  const auto values = counting<std::uint32_t>(9'000'001);
  const Array array = device.upload(values);
  CHECK((array.download<std::uint32_t>() == values));
  CHECK((array.download<std::uint32_t>({{5}, {3'000'000}}) == counting<std::uint32_t>(3'000'000, 5)));
  CHECK(array.download_async().get().get(9'000'000) == 9'000'000);
}

TEST_CASE("regions are downloaded, copied and uploaded as on the host") {
  const Device& device = EACH_DEVICE;
  for (const Element element : {Element::u8, Element::f16, Element::f32, Element::f64}) {
    check_random_boxes(device, element, 24);
  }
}

TEST_CASE("the old GL versions move arrays too") {
  const Device& device = shared_device(Backend::fragment, GENERATE(GlVersion::gl_3_3, GlVersion::es_3_0));
  CHECK_FALSE(device.info().limits.doubles);
  const auto values = counting<std::uint32_t>(700'001);
  CHECK((device.upload(values).copy().download<std::uint32_t>() == values));
  check_random_boxes(device, Element::u8, 8);
}

TEST_CASE("fill sets every element") {
  const Device& device = EACH_DEVICE;
  CHECK(device.filled(Element::f32, {5}, 2.5).download<float>() == std::vector<float>(5, 2.5F));
  CHECK(device.filled(Element::i8, {7}, -3).download<std::int8_t>() == std::vector<std::int8_t>(7, -3));
  CHECK(device.filled(Element::f64, {3}, 0.1).download<double>() == std::vector<double>(3, 0.1));
  Array array = device.upload(counting<std::uint16_t>(9, 1));
  array.fill(0);
  CHECK(array.download<std::uint16_t>() == std::vector<std::uint16_t>(9));
}

TEST_CASE("a download that does not wait sees the contents as of its call", "[transfer]") {
  const Device& device = EACH_DEVICE;
  Array array = device.empty(Element::i32, {4});
  std::vector<std::future<HostArray>> snapshots;
  for (int step = 0; step < 10; ++step) {
    HostArray values(Element::i32, {4});
    for (std::size_t i = 0; i < 4; ++i) values.set(i, step);
    array.upload_async(values);
    snapshots.push_back(array.download_async({{3}, {1}}));
  }
  for (int step = 0; step < 10; ++step) CHECK(snapshots[step].get().get(0) == step);
}

TEST_CASE("large downloads that do not wait arrive whole while later runs go on", "[transfer][threads]") {
  const Device& device = EACH_DEVICE;
  const Kernel next = device.compile("function next(a) { return a[this.thread.x] + 1; }");
  const std::size_t count = 300'000;
  Array array = device.upload(counting<float>(count));
  std::vector<std::future<HostArray>> snapshots;
  for (int step = 0; step < 12; ++step) {
    snapshots.push_back(array.download_async());
    array = next(array);
  }
  float first = 0;
  for (auto& snapshot : snapshots) {
    const HostArray values = snapshot.get();
    const std::vector<float> expected = counting(count, first++);
    CHECK(std::ranges::equal(values.bytes(), std::as_bytes(std::span(expected))));
  }
}

TEST_CASE("a future outlives its array and its device") {
  std::future<HostArray> future;
  {
    const Device device(options_for(EACH_BACKEND));
    future = device.compile("function f() { return this.thread.x + 1; }")(Grid{3}).download_async();
  }
  CHECK(future.get().get(2) == 3);
}

TEST_CASE("images have a row order and a stride", "[transfer]") {
  const Device& device = EACH_DEVICE;
  const std::vector<std::uint8_t> padded{1, 2, 3, 4, 0, 0, 5, 6, 7, 8};
  const Array image = device.upload_image(padded, 1, 2, {.stride = 6});
  CHECK(image.element() == Element::unorm8);
  CHECK(image.download<std::uint8_t>() == std::vector<std::uint8_t>{5, 6, 7, 8, 1, 2, 3, 4});

  std::vector<std::uint8_t> back(9, 99);
  image.download_image(back, {.rows = ImageLayout::Rows::bottom_first, .stride = 5});
  CHECK(back == std::vector<std::uint8_t>{5, 6, 7, 8, 99, 1, 2, 3, 4});
  CHECK_THROWS_WITH(image.download_image(back, {.stride = 6}), has_text("9 bytes cannot hold 2 rows"));
}

TEST_CASE("a wrong call on an array names its cause", "[transfer]") {
  const Device& device = shared_device(Backend::compute);
  Array array = device.upload(counting<float>(6), {2, 3});
  CHECK_THROWS_WITH(array.download<int>(), has_text("holds f32, not i32"));
  CHECK_THROWS_WITH(array.download({{1, 1}, {1, 3}}), has_text("does not lie within"));
  CHECK_THROWS_WITH(array.download({.offset = {-1}}), has_text("does not lie within"));
  CHECK_THROWS_WITH(array.upload(counting<float>(5)), has_text("has 6 elements"));
  CHECK_THROWS_WITH(device.empty(Element::f32, {-2}), has_text("negative"));
  CHECK_THROWS_AS(device.empty(Element::f32, {100000, 100000, 100000}), LimitError);
  CHECK_THROWS_WITH(device.empty(Element::u8, {1, 1, 1, 1, 1}), has_text("limit of 4 axes"));
  CHECK_THROWS_WITH(array.copy_from(shared_device(Backend::fragment).empty(Element::f32, {2, 3})),
                    has_text("another device"));
  CHECK_THROWS_AS(Array().download(), ArgumentError);
}

TEST_CASE("an array is written from pieces that lie apart") {
  const Device device = shared_device(Backend::compute);
  const std::int64_t width = GENERATE(3, 100'001);
  std::mt19937 random(1);
  const HostArray first = noise(Element::i16, {width}, random);
  const HostArray second = noise(Element::i16, {width}, random);
  Array array = device.empty(Element::i16, {2, width});
  array.upload_pieces(std::vector{second.bytes(), first.bytes()});
  CHECK((bytes_of(array.download({{0}, {1}})) == bytes_of(second)));
  CHECK((bytes_of(array.download({{1}, {1}})) == bytes_of(first)));
  CHECK_THROWS_WITH(array.upload_pieces(std::vector{first.bytes()}), has_text("come to the array's"));
}
