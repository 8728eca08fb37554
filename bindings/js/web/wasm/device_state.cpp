// In a page, a device has no thread: whoever posts a task performs it. It has no disk either.
#include "device/device_state.hpp"

namespace kernelc::runtime {

struct DeviceState::Worker {
  std::optional<Engine> engine;
  std::vector<Task> waiting;  ///< Until the device opens.
};

DeviceState::DeviceState(const DeviceOptions& options, const Opener& open)
    : shared{options}, worker_(std::make_unique<Worker>()) {
  capabilities_.info.limits.array_bytes = max_elements;
  if (std::unique_ptr<Driver> driver = open()) open_later(std::move(driver));
}

DeviceState::~DeviceState() = default;

void DeviceState::open_later(std::unique_ptr<Driver> driver) {
  capabilities_ = worker_->engine.emplace(shared, std::move(driver)).capabilities;
  is_open_ = true;
  for (Task& task : std::exchange(worker_->waiting, {})) post(std::move(task));
}

void DeviceState::post(Task task) {
  if (is_open_) return task(*worker_->engine);
  worker_->waiting.push_back(std::move(task));
}

void DeviceState::post_destructor(Task task) { post(std::move(task)); }

std::filesystem::path DiskCache::default_directory() { return {}; }
std::optional<std::string> DiskCache::get(std::string_view /*key*/) const { return std::nullopt; }
void DiskCache::put(std::string_view /*key*/, std::string_view /*value*/) {}

}  // namespace kernelc::runtime
