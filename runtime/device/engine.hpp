// All that lives on a device's thread. No other thread touches it, so nothing here needs a lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "arrays/transfer.hpp"
#include "collectives/library.hpp"
#include "device/buffer_pool.hpp"
#include "device/device_array.hpp"
#include "device/disk_cache.hpp"
#include "device/faults.hpp"
#include "driver/driver.hpp"

namespace kernelc::runtime {

/// What a device's thread shares with its callers.
class Shared {
 public:
  explicit Shared(DeviceOptions device_options) : options(std::move(device_options)) {}

  /// Hands a warning or a remark to the user.
  void report(const Diagnostic& diagnostic);

  const DeviceOptions options;
  /// A run that was queued at a lower count is cancelled.
  std::atomic<std::uint64_t> cancellations = 0;

 private:
  std::mutex reporting_;
};

struct Engine {
  Engine(Shared& shared_state, std::unique_ptr<Driver> opened);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// Allocates at an array's first use. Throws OutOfMemory.
  Buffer& buffer_of(DeviceArray& array);

  /// Runs queued work. Nobody is waiting for it, so a failure marks the arrays that it writes.
  template <class Work>
  void attempt(std::span<DeviceArray* const> written, const Work& work) {
    try {
      work();
    } catch (...) {
      const Taint taint = faults.fail(std::current_exception());
      for (DeviceArray* array : written) array->taint = taint;
    }
  }

  Shared& shared;
  std::unique_ptr<Driver> driver;
  Capabilities capabilities;
  DiskCache cache;
  BufferPool pool;
  Faults faults;
  Library library;
  Downloads downloads;
};

}  // namespace kernelc::runtime
