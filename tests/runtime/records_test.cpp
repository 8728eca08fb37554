// Objects as arguments, and a kernel's own messages.
#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

TEST_CASE("a vector of structs and an object of settings are arguments") {
  struct Order {
    int units;
    float price;
    bool is_paid;
    std::array<float, 2> size;
  };
  const std::vector<Order> orders{{2, 0.5F, false, {1, 2}}, {3, 4, true, {3, 4}}, {16777217, 0, false, {5, 6}}};
  const Device& device = EACH_DEVICE;
  const Argument records = device.upload_records(orders, field("units", &Order::units), field("price", &Order::price),
                                                 field("paid", &Order::is_paid), field("size", &Order::size));
  const Kernel owed = device.compile(R"(function owed(orders, shop) {
    const { units, price, paid, size } = orders[this.thread.x];
    return paid === true ? units % 2 : units % 10 * price + size[1] * shop.rates[shop.zone === 'far' ? 1 : 0];
  })");
  const auto shop = [](const char* zone) {
    return Argument::object({{"rates", std::array{1, 10}}, {"zone", Argument::string(zone)}});
  };
  CHECK(owed(records, shop("near")).download<float>() == std::vector<float>{3, 1, 6});
  CHECK(owed(records, shop("far")).download<float>() == std::vector<float>{21, 1, 60});
}

TEST_CASE("the columns of records must be equally long") {
  const Device device;
  CHECK_THROWS_AS(Argument::records({{"a", device.upload(std::vector{1, 2})}, {"b", device.upload(std::vector{1})}}),
                  ArgumentError);
}

TEST_CASE("each run's lines reach on_log once") {
  std::vector<std::string> lines;
  const Device device{{.on_log = [&](const std::string& line) { lines.push_back(line); }}};
  const Kernel kernel = device.compile("function k(n) { console.log(n, this.thread.x); return 0; }");
  for (const int n : {7, 8}) kernel(Grid{2}, n);
  device.wait();
  CHECK(lines == std::vector<std::string>{"7 0", "7 1", "8 0", "8 1"});
}

TEST_CASE("a throw is a RunError at its line, and the device goes on") {
  const Device& device = EACH_DEVICE;
  const Kernel kernel =
      device.compile("function k(n) {\n  if (this.thread.x === n) throw new Error(`at ${n}`);\n  return n;\n}");
  CHECK_THROWS_WITH(kernel(Grid{3}, 1).download<float>(), Catch::Contains(":2:") && Catch::Contains("Error: at 1"));
  CHECK(kernel(Grid{1}, 5).download<float>() == std::vector<float>{5});
}
