// Takes the measurements for run.py that the command cannot. Each prints one JSON object.
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <numeric>

#include "kernelc/kernelc.hpp"
#include "kernelc/transpiler.hpp"
#include "race.hpp"

namespace {

using namespace kernelc;

/// After one more run, which is not counted.
double median_ms(std::size_t runs, const std::function<void()>& work) {
  work();
  std::vector<double> times(runs);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[runs / 2];
}

void require(bool condition, const char* fault) {
  if (!condition) throw Error(fault);
}

Device open_device(std::string_view name) {
  for (const Backend backend : {Backend::automatic, Backend::fragment, Backend::compute, Backend::webgpu}) {
    if (name_of(backend) == name) return Device({.backend = backend});
  }
  throw Error("unknown back end");
}

void transfers(const Device& device, std::size_t mib) {
  std::vector<std::uint32_t> sent((mib << 20) / 4);
  std::iota(sent.begin(), sent.end(), 1);
  std::vector<std::uint32_t> received(sent.size());
  Array array = device.upload(sent);
  const double upload = median_ms(9, [&] {
    array.upload(sent);
    device.wait();
  });
  const double download = median_ms(9, [&] { array.download_into(received); });
  require(received == sent, "wrong result: what came back is not what was sent");
  fmt::print(R"({{"upload_ms": {}, "download_ms": {}}})", upload, download);
}

void calls(const Device& device) {
  const std::string source = "function next(a) { return a[this.thread.x] + 1; }";
  const Kernel next = device.compile(source);
  Array counts = device.filled(Element::f32, {64}, 0);
  float expected = 0;
  const auto call = [&](int times) {
    for (int i = 0; i < times; ++i) counts = next(Grid{64}, counts);
    expected += static_cast<float>(times);
    device.wait();
  };
  const double queued = median_ms(9, [&] { call(2000); }) / 2000;
  const double waited = median_ms(999, [&] { call(1); });
  require(counts.download<float>() == std::vector(64, expected), "wrong result: a call was lost");

  const Kernel fresh = device.compile(source);
  for (int size = 1; size <= 100; ++size) {
    const Array result = fresh(Grid{size}, device.filled(Element::f32, {size}, 1));
    require(result.download<float>() == std::vector(size, 2.0F), "wrong result at a small size");
  }
  fmt::print(R"({{"queued_us": {}, "waited_us": {}, "shaders": {}}})", queued * 1000, waited * 1000,
             fresh.builds().size());
}

/// Each value is used for many runs, as by a stage of an FFT, and is one that a tuned shader could take as a constant.
void scalars(const Device& device, int cells) {
  const Kernel window = device.compile(R"(function window(a, stride) {
    let sum = 0;
    for (let i = 0; i < 8; i++) sum += a[(this.thread.x + i * stride) % a.length];
    return sum + stride;
  })");
  const Array ones = device.filled(Element::f32, {cells}, 1);
  for (int value = 1; value <= 100; ++value) {
    const int stride = value * value * value;
    Array result;
    for (int run = 0; run < (device.info().software ? 2 : 100); ++run) result = window(Grid{cells}, ones, stride);
    require(result.download<float>() == std::vector(cells, static_cast<float>(8 + stride)), "wrong result");
  }
  const auto shaders = std::ranges::count_if(window.builds(), [](const Build& build) { return !build.shader.empty(); });
  fmt::print(R"({{"shaders": {}}})", shaders);
}

/// Blocks of ten lines, each with a loop, a branch, reads and Math.
std::string kernel_of(int lines) {
  std::string source = "function kernel(a, scale) { const { x, y } = this.thread; let total = 0;\n";
  for (int block = 0; block < lines / 10; ++block) {
    source += fmt::format(R"(  let sum{0} = total * scale;
  for (let i = 0; i < {0} + 3; i++) {{
    const value = a[y][(x + i) % a[0].length];
    if (value > sum{0}) {{
      sum{0} += Math.sqrt(value) * {0}.5;
    }} else {{
      sum{0} -= value / (i + 1);
    }}
  }}
  total += Math.max(sum{0}, a[y + {0}][x]);
)",
                          block);
  }
  return source + "return total; }";
}

void transpile(int lines) {
  const std::string source = kernel_of(lines);
  std::string text;
  const double time = median_ms(15, [&] {
    const Script script({{"kernel.js", source}});
    text = compile(script, script.find(), {.target = target_named("compute").value()}).text;
  });
  require(text.find(fmt::format("sum{}", lines / 10 - 1)) != std::string::npos, "the shader lacks the last block");
  fmt::print(R"({{"ms": {}}})", time);
}

void load(const std::string& path) {
  const std::size_t size = std::filesystem::file_size(path);
  std::vector<char> bytes(size);  // Made once, so that the baseline pays for no page faults.
  const double read_ms = median_ms(5, [&] {
    require(std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)).good(),
            "cannot read the file");
  });
  const double load_ms = median_ms(5, [&] { read_array(path); });
  const HostArray array = read_array(path);
  double sum = 0;
  for (std::size_t i = 0; i < array.size(); ++i) sum += array.get(i);
  fmt::print(R"({{"read_ms": {}, "load_ms": {}, "sum": {}}})", read_ms, load_ms, sum);
}

/// A child's peak starts from its parent's, so the parent must be as small as this.
void peak_memory(char** command) {
  pid_t child = 0;
  require(posix_spawn(&child, command[0], nullptr, nullptr, command, environ) == 0, "cannot start the command");
  int status = 0;
  rusage usage{};
  require(wait4(child, &status, 0, &usage) == child && status == 0, "the command failed");
  fmt::print(R"({{"peak_mib": {}}})", static_cast<double>(usage.ru_maxrss) / 1024);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view what = argc > 2 ? argv[1] : "";
  if (argc == 2 && std::string_view(argv[1]) == "race") {
    bench::serve_races();
  } else if (what == "transfers" && argc > 3) {
    transfers(open_device(argv[2]), std::stoul(argv[3]));
  } else if (what == "calls") {
    calls(open_device(argv[2]));
  } else if (what == "scalars" && argc > 3) {
    scalars(open_device(argv[2]), std::stoi(argv[3]));
  } else if (what == "transpile") {
    transpile(std::stoi(argv[2]));
  } else if (what == "load") {
    load(argv[2]);
  } else if (what == "peak-memory") {
    peak_memory(argv + 2);
  } else {
    throw Error(
        "usage: kernelc_probe transfers BACKEND MIB | calls BACKEND | scalars BACKEND CELLS | transpile LINES | load "
        "FILE | "
        "peak-memory COMMAND... | race");
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
