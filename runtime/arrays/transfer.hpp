// Moves boxes of elements between arrays, and between an array and the host.
#pragma once

#include <deque>
#include <future>
#include <memory>

#include "arrays/host_rows.hpp"
#include "device/device_array.hpp"

namespace kernelc::runtime {

struct Engine;

void upload(Engine& engine, DeviceArray& to, const Slice& box, const HostRows& rows);

/// Throws the array's fault.
void download(Engine& engine, DeviceArray& from, const Slice& box, const HostRows& rows);

/// The arrays have one element type. They may be the same array, and the boxes may overlap.
void copy_slice(Engine& engine, DeviceArray& from, const Slice& box, DeviceArray& to, const Dims& offset);

/// Repeats two words over the whole array.
void fill(Engine& engine, DeviceArray& array, std::uint64_t pattern);

/// Downloads that finish while the device's thread goes on with later work.
class Downloads {
 public:
  void start(Engine& engine, DeviceArray& from, const Slice& box, Shape shape, std::promise<HostArray> promise);

  [[nodiscard]] bool empty() const { return pending_.empty(); }
  /// Delivers those that have arrived.
  void poll(Engine& engine);
  void finish(Engine& engine);

 private:
  struct Pending {
    std::unique_ptr<Readback> readback;
    Taint taint;
    HostArray values;
    std::promise<HostArray> promise;
  };

  void deliver_oldest(Engine& engine);

  std::deque<Pending> pending_;
};

}  // namespace kernelc::runtime
