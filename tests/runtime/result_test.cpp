// The element types of results.
#include <cmath>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;
using Floats = std::vector<float>;
using Doubles = std::vector<double>;
using Ints = std::vector<int>;

namespace {

constexpr const char* next = "function f(a) { return a[this.thread.x] + 1; }";

}  // namespace

TEST_CASE("a whole result downloads as floats if they hold it, and always as doubles") {
  const Device& device = EACH_DEVICE;
  const Kernel kernel = device.compile(next);
  CHECK(kernel(device.upload(Ints{1, -7})).download<float>() == Floats{2, -6});
  const Array large = kernel(device.upload(Ints{16777216, 2147483647}));
  CHECK(large.element() == Element::i53);
  CHECK(large.download<double>() == Doubles{16777217, 2147483648});
  CHECK(large.download<float>({{1}, {1}}) == Floats{2147483648.0F});
  CHECK_THROWS_WITH(large.download<float>(), has_text("would round its value 16777217"));
  CHECK(kernel(large).download<double>() == Doubles{16777218, 2147483649});
}

TEST_CASE("an array of floats that is to receive a result asks for floats") {
  const Device& device = shared_device(Backend::compute);
  const Array floats = device.empty(Element::f32, {1});
  device.compile(next).run({{"a", device.upload(Ints{16777216})}}, {.into = {{"result", floats}}});
  CHECK(floats.download<float>() == Floats{16777216});
}

TEST_CASE("floats that a kernel made whole are known as such until they are written") {
  const Device& device = shared_device(Backend::compute);
  Array wholes = device.compile("function f() { return 60001 + this.thread.x; }")(Grid{1});
  const Kernel square = device.compile("function f(a) { return a[0] * a[0]; }");
  REQUIRE(wholes.element() == Element::f32);
  CHECK(square(wholes).download<double>() == Doubles{60001.0 * 60001});
  CHECK(square(wholes.copy()).download<double>() == Doubles{60001.0 * 60001});
  SECTION("upload") { wholes.upload(Floats{1.5}); }
  SECTION("fill") { wholes.fill(1.5); }
  SECTION("copy") { wholes.copy_from(device.upload(Floats{1.5})); }
  SECTION("run") {
    device.compile("function f() { return 1.5; }").run({}, {.grid = Grid{1}, .into = {{"result", wholes}}});
  }
  CHECK(square(wholes).download<float>() == Floats{2.25});
}

TEST_CASE("a shader that assumed its reads inside is not used for a shorter array") {
  const Device& device = EACH_DEVICE;
  const Kernel kernel = device.compile("function f(a) { return a[this.thread.x]; }");
  CHECK(kernel(Grid{2}, device.upload(Ints{4, 5})).download<int>() == Ints{4, 5});
  CHECK(std::isnan(kernel(Grid{2}, device.upload(Ints{4})).download<double>().at(1)));
}

TEST_CASE("a result of 8 or 16 bits has its typed array's meaning") {
  const Device& device = EACH_DEVICE;
  const Array values = device.upload(Floats{300.5, -1, 70000, NAN, 5});
  const auto kernel = [&](Element result) {
    return device.compile("function f(a) { return a[this.thread.x]; }", {.result = result});
  };
  CHECK(kernel(Element::u8)(values).download<std::uint8_t>() == std::vector<std::uint8_t>{44, 255, 112, 0, 5});
  CHECK(kernel(Element::i16)(values).download<std::int16_t>() == std::vector<std::int16_t>{300, -1, 4464, 0, 5});
  CHECK(kernel(Element::u8).run({{"a", values}}, {.reduce = Reduce::sum}).result().download<double>() == Doubles{416});
  CHECK_THROWS_WITH(kernel(Element::f16), has_text("a result cannot be f16"));
}
