// In a process, each device has a thread of its own.
#include <pthread.h>

#include <algorithm>
#include <thread>

#include "device/device_state.hpp"
#include "device/driver_threads.hpp"
#include "device/queue.hpp"

namespace kernelc::runtime {

namespace {

// fork() copies only the calling thread. A child has neither its devices' threads nor their drivers' own, so anything
// that waits for one would wait for ever. That goes for a new device too, since a driver's threads serve all of them.
std::atomic<bool> is_forked_child = false;

/// Forks are noticed from the first call on.
void refuse_forked_child() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
  if (!is_forked_child) return;
  throw DeviceError(
      "this process was forked after a device had been opened, so it can use no device; fork before opening the first "
      "one, or have the child exec");
}

}  // namespace

struct DeviceState::Worker {
  void serve(Engine& engine);

  Queue queue;
  std::jthread thread;
};

DeviceState::DeviceState(const DeviceOptions& options, const Opener& open)
    : shared{options}, worker_(std::make_unique<Worker>()) {
  refuse_forked_child();
  std::packaged_task start([&](std::optional<Engine>& engine) {
    const DriverThreads threads;
    std::unique_ptr<Driver> driver = open();
    if (driver->capabilities().info.software) threads.spread_over_cores();
    return engine.emplace(shared, std::move(driver)).capabilities;
  });
  std::future<Capabilities> started = start.get_future();
  worker_->thread = std::jthread([this, start = std::move(start)]() mutable {
    std::optional<Engine> engine;
    start(engine);
    if (engine) worker_->serve(*engine);
  });
  capabilities_ = started.get();
  is_open_ = true;
  caller_spin_ = spin_limit(capabilities_.info);
}

DeviceState::~DeviceState() {
  if (is_forked_child) {
    std::ignore = worker_.release();  // Its destructor needs the missing thread.
    return;
  }
  // With the last handle gone, only a download's future could still see the result of a run.
  if (queued_downloads == 0) ++shared.cancellations;
  worker_->queue.post({});  // An empty task ends the thread.
  worker_->thread.join();
}

void DeviceState::post(Task task) {
  refuse_forked_child();
  worker_->queue.post(std::move(task));
}

void DeviceState::post_destructor(Task task) {
  if (!is_forked_child) worker_->queue.post(std::move(task));
}

void DeviceState::Worker::serve(Engine& engine) {
  using namespace std::chrono_literals;
  const Clock::duration spin = std::min<Clock::duration>(spin_limit(engine.capabilities.info), 10us);
  const auto has_tasks = [&] { return queue.has_tasks(); };
  std::vector<Task> batch;
  while (true) {
    // Commands gather while calls keep coming, and go to the device at the first pause.
    if (!spin_until(spin, has_tasks)) {
      engine.attempt({}, [&] { engine.driver->flush(); });
      spin_until(50 * spin, has_tasks);
    }
    std::optional<Clock::duration> timeout;
    if (engine.pool.has_surplus()) timeout = 2s;
    if (!engine.downloads.empty()) timeout = 100us;
    queue.take(batch, timeout);
    if (batch.empty() && engine.downloads.empty()) engine.pool.rest();
    for (Task& task : batch) {
      if (!task) return;
      engine.pager.start_task();
      std::exchange(task, nullptr)(engine);
      engine.deliver_downloads();
    }
    engine.deliver_downloads();
  }
}

}  // namespace kernelc::runtime
