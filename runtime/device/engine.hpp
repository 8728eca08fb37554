// All that lives on a device's thread. No other thread touches it, so nothing here needs a lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "device/device_array.hpp"
#include "device/disk_cache.hpp"
#include "device/pager.hpp"
#include "kernelc/collective.hpp"
#include "kernelc/plan.hpp"
#include "platform/platform.hpp"

namespace kernelc::runtime {

class Compiled;
class KernelShaders;

/// What a device's thread shares with its callers.
struct Shared {
  /// Hands a warning or a remark to the user.
  void report(const Diagnostic& diagnostic);

  const DeviceOptions options;
  /// A run that was queued at a lower count is cancelled.
  std::atomic<std::uint64_t> cancellations = 0;
  std::mutex reporting;
};

/// A download that finishes while the device's thread goes on with later work.
struct PendingDownload {
  std::shared_ptr<Readback> readback;
  std::function<void()> deliver;  ///< Waits for the bytes if it must, and does not throw.
};

struct Engine : NonCopyable {
  Engine(Shared& shared_state, std::unique_ptr<Driver> opened);
  ~Engine() override { deliver_downloads(0); }

  /// Delivers those that have arrived, and waits for others until no more than `most_left` are left.
  void deliver_downloads(std::size_t most_left = SIZE_MAX);

  /// Allocates at an array's first use. Throws OutOfMemory.
  Buffer& buffer_of(DeviceArray& array);

  /// Runs queued work. Nobody is waiting for it, so a failure marks the arrays that it writes.
  template <class Work>
  void attempt(std::span<DeviceArray* const> written, const Work& work) {
    try {
      work();
    } catch (const NotReady&) {
      throw;
    } catch (...) {
      const Taint taint = faults.fail(std::current_exception());
      for (DeviceArray* array : written) array->taint = taint;
    }
  }

  Shared& shared;
  std::unique_ptr<Driver> driver;
  Capabilities capabilities = driver->capabilities();
  DiskCache cache;
  BufferPool pool{*driver};
  Pager pager;
  Faults faults{*driver};
  /// The later steps of plans, by their text, since many kernels' reductions end with the same one. An executable needs
  /// its step's reflection.
  std::map<std::string, std::pair<std::shared_ptr<const Plan::Step>, std::shared_ptr<Executable>>> later_steps;
  /// The runtime's own kernels that have run here, by their name, result and precision.
  std::map<std::tuple<std::string, Element, Precision>, std::shared_ptr<KernelShaders>> library;
  std::map<BlockShader, std::shared_ptr<Compiled>> block_shaders;
  std::deque<PendingDownload> downloads;
  bool owes_progress = false;  ///< DeviceOptions::on_progress has had a share of a run, but not yet its end.
};

using Task = std::function<void(Engine&)>;

/// Runs one small shader to learn the driver's quirks, and whether it fuses and divides exactly. No query tells these.
void probe(Driver& driver, DiskCache& cache, Target& target);

}  // namespace kernelc::runtime
