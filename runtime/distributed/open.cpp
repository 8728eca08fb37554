#include <fmt/format.h>

#include <cstdlib>

#include "distributed/cluster.hpp"

namespace kernelc::runtime {

namespace {

void default_from_variable(std::int64_t& bytes, const char* name) {
  const char* text = std::getenv(name);
  if (bytes != 0 || text == nullptr || *text == 0) return;
  char* end = nullptr;
  bytes = std::strtoll(text, &end, 10);
  if (*end != 0 || bytes < 1)
    throw DeviceError(fmt::format("{} is '{}'; set it to a number of bytes, or unset it", name, text));
}

std::shared_ptr<DeviceState> open_one(const DeviceOptions& options) {
  return std::make_shared<DeviceState>(options, [&] { return open_driver(options); });
}

}  // namespace

std::shared_ptr<DeviceState> open_devices(DeviceOptions options) {
  default_from_variable(options.slab_bytes, "KERNELC_SLAB_BYTES");
  default_from_variable(options.memory_bytes, "KERNELC_MEMORY_BYTES");
  if (options.slab_bytes < 0 || options.memory_bytes < 0) throw ArgumentError("a number of bytes cannot be negative");
  if (options.device && !options.devices.empty())
    throw ArgumentError("give DeviceOptions::device or DeviceOptions::devices, and not both");

  std::vector<int> numbers = options.devices;
  if (options.ranks && !options.device) {
    if (numbers.empty()) numbers = all_gpus(options.backend);
    numbers = {numbers[static_cast<std::size_t>(options.ranks->rank_on_host()) % numbers.size()]};
  }
  if (!numbers.empty()) options.device = numbers.front();
  std::shared_ptr<DeviceState> first = open_one(options);

  // The first device speaks for them all.
  options.on_diagnostic = [](const Diagnostic& /*diagnostic*/) {};
  options.on_progress = nullptr;
  std::vector<std::shared_ptr<DeviceState>> peers;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    options.device = numbers[i];
    peers.push_back(open_one(options));
  }
  first->splitter = std::make_unique<Cluster>(Members(first, std::move(peers)));
  return first;
}

}  // namespace kernelc::runtime
