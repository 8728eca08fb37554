// Tiered compilation and the disk cache.
#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "device/disk_cache.hpp"
#include "runtime/troubled_device.hpp"
#include "support/scratch.hpp"

using namespace kernelc;
using namespace kernelc::testing;
using kernelc::runtime::DiskCache;
namespace fs = std::filesystem;

namespace {

constexpr const char* matmul = R"(function matmul(a, b, t) {
  let sum = 0;
  for (let k = 0; k < b.length; k++) sum += a[this.thread.y][k] * b[k][this.thread.x];
  return sum + t;
})";

Array matrix(const Device& device, int side) {
  std::vector<float> values(static_cast<std::size_t>(side) * side);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * 7 % 13);
  return device.upload(values, {side, side});
}

std::vector<float> square(const Device& device, const Kernel& kernel, int side, int t = 0) {
  const Array a = matrix(device, side);
  return kernel(a, a, t).download<float>();
}

std::vector<float> untuned_square(int side, int t = 0) {
  const Device& device = shared_device(Backend::compute);
  return square(device, device.compile(matmul), side, t);
}

std::ptrdiff_t tuned_builds(const Kernel& kernel) {
  return std::ranges::count_if(kernel.builds(), [](const Build& build) { return !build.schedule.empty(); });
}

std::uintmax_t bytes_in(const fs::path& directory) {
  std::uintmax_t total = 0;
  for (const auto& file : fs::directory_iterator(directory)) total += file.file_size();
  return total;
}

}  // namespace

TEST_CASE("a hundred small sizes compile once") {
  const Device device(options_for(EACH_BACKEND, Tune::automatic));
  const Kernel kernel = device.compile("function f(a) { return a[this.thread.x] * 2; }");
  for (int size = 1; size <= 100; ++size) {
    REQUIRE(kernel(device.upload(counting<float>(size, 1))).download<float>().back() == 2.0F * size);
  }
  CHECK(kernel.builds().size() == 1);
}

TEST_CASE("prepare_for compiles the shader that a later run uses") {
  const Device& device = EACH_DEVICE;
  const Kernel kernel = device.compile("function f(a, k) { return a[this.thread.x] * k; }");
  kernel.prepare_for({{.kind = ParameterType::Kind::array, .rank = 1}, {}}, 1);
  CHECK(kernel.builds().size() == 1);
  CHECK(kernel(device.upload(counting<float>(2)), 1.5).download<float>().back() == 1.5);
  CHECK(kernel.builds().size() == 1);
}

TEST_CASE("work that repeats earns a tuned shader, with the same answer", "[threads]") {
  runtime::Trouble trouble{.slows_tuned = false};
  const Device device =
      troubled_device(options_for(GENERATE(from_range(compute_backends())), Tune::automatic), trouble);
  const Kernel kernel = device.compile(matmul);
  const Array a = matrix(device, 128);
  for (int run = 0; run < 100000 && kernel.builds().size() < 2; ++run) kernel(a, a, 0);
  CHECK(tuned_builds(kernel) == 1);
  CHECK((square(device, kernel, 128) == untuned_square(128)));
}

TEST_CASE("a scalar that changes at each run does not cause a compile at each run") {
  DeviceOptions options = options_for(Backend::compute, Tune::always);
  int remarks = 0;
  options.on_diagnostic = [&](const Diagnostic& diagnostic) { remarks += diagnostic.severity == Severity::remark; };
  const Device device(options);
  const Kernel kernel = device.compile(matmul);
  for (int t = 0; t < 30; ++t) square(device, kernel, 19, t);
  CHECK(square(device, kernel, 19, 77) == untuned_square(19, 77));
  CHECK(tuned_builds(kernel) >= 1);
  CHECK(tuned_builds(kernel) <= 2);
  CHECK(remarks > 0);
}

TEST_CASE("KERNELC_MACHINE gives a device another machine's schedules") {
  // Only at about this size does the cost model choose to fetch a chunk ahead.
  const auto flat_product = [](const Device& device, const Kernel& kernel) {
    const Array a = matrix(device, 1024);
    return kernel(Grid{1024, 1024}, a.copy({{0, 0}, {1024, 31}}), a.copy({{0}, {31}}), 0).download<float>();
  };
  const Device& plain = shared_device(Backend::compute);
  const auto schedule_for = [&](const char* machine) {
    setenv("KERNELC_MACHINE", machine, 1);
    const std::shared_ptr<void> unset(nullptr, [](void* /*nothing*/) { unsetenv("KERNELC_MACHINE"); });
    const Device device(options_for(Backend::compute, Tune::always));
    const Kernel kernel = device.compile(matmul);
    CHECK((flat_product(device, kernel) == flat_product(plain, plain.compile(matmul))));
    return kernel.builds().back().schedule;
  };
  CHECK(schedule_for("gpu").find("shared memory, fetched ahead") != std::string::npos);
  CHECK(schedule_for("cpu").find("shared memory") == std::string::npos);
  CHECK_THROWS_AS(schedule_for("tpu"), DeviceError);
}

TEST_CASE("a search is remembered on disk") {
  const Scratch scratch;
  const fs::path folder = scratch / "";
  std::vector<std::string> schedules;
  const auto searches = [&] {
    int count = 0;
    const auto listen = [&](const Diagnostic& remark) { count += remark.message.starts_with("timed ") ? 1 : 0; };
    const Device device({.backend = Backend::compute, .tune = Tune::search, .cache = folder, .on_diagnostic = listen});
    const Array a = matrix(device, 32);
    const Kernel kernel = device.compile(matmul);
    kernel.run({{"a", a}, {"b", a.copy()}, {"t", 0}}, {.into = {{"result", a}}});
    CHECK(a.download<float>() == untuned_square(32));
    schedules.push_back(kernel.builds().back().schedule);
    return count;
  };
  CHECK(searches() == 1);
  CHECK(searches() == 0);
  CHECK(schedules.front() == schedules.back());
}

TEST_CASE("a device works the same from a warm cache, a damaged one and an unwritable one") {
  const Scratch scratch;
  const fs::path folder = scratch / "";
  const Backend backend = GENERATE(Backend::compute, Backend::fragment);
  const auto first_build = [&](const fs::path& directory) {
    const Device device({.backend = backend, .tune = Tune::off, .cache = directory});
    const Kernel kernel = device.compile(matmul);
    CHECK(square(device, kernel, 5) == untuned_square(5));
    CHECK(device.target().quirks.loop_budget == shared_device(backend).target().quirks.loop_budget);
    return kernel.builds().front();
  };
  CHECK_FALSE(first_build(folder).from_disk);
  // One file is the probe's. A driver need not give binaries.
  const bool has_binary = std::distance(fs::directory_iterator(folder), {}) > 1;
  CHECK(first_build(folder).from_disk == has_binary);

  for (const auto& file : fs::directory_iterator(folder)) fs::resize_file(file, file.file_size() - 1);
  CHECK_FALSE(first_build(folder).from_disk);
  std::ofstream(folder / "file") << "not a directory";
  CHECK_FALSE(first_build(folder / "file").from_disk);
}

TEST_CASE("the disk cache keeps drivers apart, and misses what is damaged", "[transfer]") {
  const Scratch scratch;
  const fs::path folder = scratch / "";
  DiskCache cache(folder, "one driver");
  cache.put("key", "value");
  CHECK(cache.get("key") == "value");
  CHECK_FALSE(cache.get("other"));
  CHECK_FALSE(DiskCache(folder, "another driver").get("key"));

  std::fstream(fs::directory_iterator(folder)->path()).seekp(-2, std::ios::end).put('x');
  CHECK_FALSE(cache.get("key"));
}

TEST_CASE("the disk cache stays within its size, and removes only its own files", "[transfer]") {
  const Scratch scratch;
  const fs::path folder = scratch / "";
  std::ofstream(folder / "notes.txt") << "mine";
  DiskCache cache(folder, "", 20000);
  for (int i = 0; i < 100; ++i) cache.put(std::to_string(i), std::string(1000, 'x'));
  CHECK(bytes_in(folder) <= 20004);
  CHECK(bytes_in(folder) > 15000);
  CHECK(fs::exists(folder / "notes.txt"));
}

TEST_CASE("writers of one entry never show a reader a mixture", "[transfer][threads]") {
  const Scratch scratch;
  const fs::path folder = scratch / "";
  const auto hammer = [&](char letter) {
    DiskCache cache(folder, "");
    bool whole = true;
    for (int i = 0; i < 50; ++i) {
      cache.put("key", std::string(50000, letter));
      const std::string value = cache.get("key").value_or("");
      whole = whole && value.size() == 50000 && std::ranges::count(value, value.front()) == 50000;
    }
    return whole;
  };
  auto other = std::async(std::launch::async, hammer, 'a');
  CHECK(hammer('b'));
  CHECK(other.get());
}
