#include "device/device_state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::runtime {

using namespace std::chrono_literals;

DeviceState::DeviceState(const DeviceOptions& options, const Opener& open) : shared(options) {
  refuse_forked_child();
  std::promise<Capabilities> promise;
  auto opened = promise.get_future();
  worker_->thread = std::thread([this, &open, promise = std::move(promise)]() mutable {
    std::optional<Engine> engine;
    try {
      engine.emplace(shared, open());
    } catch (...) {
      promise.set_exception(std::current_exception());
      return;
    }
    promise.set_value(engine->capabilities);
    serve(*engine);
  });
  try {
    capabilities_ = opened.get();
  } catch (...) {
    worker_->thread.join();
    throw;
  }
  caller_spin_ = spin_limit(capabilities_.info);
}

DeviceState::~DeviceState() {
  if (is_forked_child()) {
    abandon(std::move(worker_));
    return;
  }
  // With the last handle gone, only a download's future could still see the result of a run.
  if (queued_downloads == 0) ++shared.cancellations;
  worker_->queue.post({});
  worker_->thread.join();
}

void DeviceState::post(Task task) {
  refuse_forked_child();
  worker_->queue.post(std::move(task));
}

void DeviceState::serve(Engine& engine) {
  const Clock::duration spin = std::min<Clock::duration>(spin_limit(engine.capabilities.info), 10us);
  const auto has_tasks = [&] { return worker_->queue.has_tasks(); };
  std::vector<Task> batch;
  while (true) {
    // Commands gather while calls keep coming, and go to the device at the first pause.
    if (!spin_until(spin, has_tasks)) {
      engine.attempt({}, [&] { engine.driver->flush(); });
      spin_until(50 * spin, has_tasks);
    }
    worker_->queue.take(batch, engine.downloads.empty() ? std::nullopt : std::optional<Clock::duration>(100us));
    for (Task& task : batch) {
      if (!task) return;
      task.run(engine);
      engine.downloads.poll(engine);
    }
    engine.downloads.poll(engine);
  }
}

void DeviceState::check_shape(Element element, const Shape& shape, std::string_view what) const {
  const auto described = [&] {
    return fmt::format("{}, of {} with the shape [{}],", what, info(element).name, fmt::join(shape, ", "));
  };
  if (shape.size() > max_rank) throw LimitError(fmt::format("{} is past the limit of {} axes", described(), max_rank));
  auto bytes = static_cast<double>(info(element).bytes);
  for (const std::int64_t size : shape) {
    if (size < 0) throw ArgumentError(fmt::format("{} has a negative size", described()));
    if (size > max_axis) {
      throw LimitError(fmt::format("{} is past the limit of {} elements on an axis", described(), max_axis));
    }
    bytes *= static_cast<double>(std::max<std::int64_t>(size, 1));
  }
  const std::int64_t limit = capabilities_.info.limits.array_bytes;
  if (bytes > static_cast<double>(limit)) {
    throw LimitError(
        fmt::format("{} needs {:.0f} bytes; this device's limit for one array is {} bytes", described(), bytes, limit));
  }
}

const std::shared_ptr<ArrayState>& Access::state(const Array& array) {
  if (!array) throw ArgumentError("this Array is empty: it was default-constructed or moved from");
  return array.state_;
}

DeviceArray& Access::storage(const Array& array, const DeviceState& device, std::string_view what) {
  const ArrayState& found = *state(array);
  if (found.device.get() != &device) {
    throw ArgumentError(
        fmt::format("'{}' is an array of another device; download it, and upload it to this one", what));
  }
  return *found.get();
}

Array Access::array(std::shared_ptr<ArrayState> state) {
  Array array;
  array.state_ = std::move(state);
  return array;
}

Array Access::new_array(const std::shared_ptr<DeviceState>& device, Element element, Shape shape) {
  return array(std::make_shared<ArrayState>(device, std::make_unique<DeviceArray>(element, std::move(shape))));
}

Kernel Access::kernel(std::shared_ptr<KernelState> state) {
  Kernel kernel;
  kernel.state_ = std::move(state);
  return kernel;
}

Device Access::device(std::shared_ptr<DeviceState> state) { return {std::in_place, std::move(state)}; }

}  // namespace kernelc::runtime
