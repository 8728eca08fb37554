// Too slow for every run. Ask for them with `runtime_tests [soak]`, in a build without sanitizers.
#include <malloc.h>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

namespace {

struct Footprint {
  std::int64_t heap_bytes;
  std::ptrdiff_t descriptors;
};

/// Software renderers allocate with malloc too, so this covers their arrays.
Footprint footprint() {
  const auto heap = mallinfo2();
  return {static_cast<std::int64_t>(heap.uordblks + heap.hblkhd),
          std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
}

/// Fails if `rounds` more calls of `step`, after a tenth as many to warm up, keep more than `bytes_each` apiece.
template <class Step>
void check_no_growth(int rounds, std::int64_t bytes_each, const Step& step) {
  for (int i = 0; i < rounds / 10; ++i) step(i);
  const Footprint before = footprint();
  for (int i = 0; i < rounds; ++i) step(i);
  const Footprint after = footprint();
  CHECK(after.heap_bytes - before.heap_bytes <= rounds * bytes_each);
  CHECK(after.descriptors <= before.descriptors);
}

constexpr const char* source = "function f(a, t) { return a[this.thread.x] + t; }";

}  // namespace

TEST_CASE("100,000 runs show no growth", "[.soak]") {
  const Device device(options_for(EACH_BACKEND, Tune::automatic));
  const Kernel kernel = device.compile(source, {.bounds = Bounds::error});
  Array a = device.upload(counting<float>(64));
  // Less than the smallest block that malloc gives.
  check_no_growth(100'000, 8, [&](int t) {
    a = kernel(a, t);
    if (t % 1000 == 999) a.wait();
  });
}

TEST_CASE("500 devices show no growth", "[.soak]") {
  const DeviceOptions options = options_for(EACH_BACKEND);
  check_no_growth(500, 1024, [&](int t) {
    const Device device(options);
    REQUIRE(device.compile(source)(device.upload(counting<float>(1)), t).download<float>().front() == t);
  });
}
