// When a device's memory is full, the slab that was used longest ago waits in the host's. A split run takes its slabs
// in order, so data that is larger than the device streams through it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "device/device_array.hpp"

namespace kernelc::runtime {

struct Engine;

class Pager {
 public:
  /// A task keeps pointers to the buffers that it has used, so those stay until the next one starts.
  void start_task() { ++task_; }

  /// Call this at each use of a slab. It gives the slab a buffer, with its contents. Throws OutOfMemory.
  void page_in(Engine& engine, DeviceArray& slab);
  /// Returns one slab's buffer to the pool, or gives false if none can go.
  bool page_out(Engine& engine);

 private:
  std::uint64_t task_ = 1;
  std::vector<std::weak_ptr<Page>> resident_;
};

}  // namespace kernelc::runtime
