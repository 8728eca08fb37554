// Buffers that the host can map, through which every transfer passes. They are used again, since a new one's pages take
// longer to set up than to fill.
#pragma once

#include <algorithm>
#include <array>
#include <list>
#include <memory>

#include "driver/driver.hpp"

namespace kernelc::runtime {

/// It is ready once the device has finished with it. Then wait() gives the bytes to read, or the memory to fill.
struct StagingBuffer : Readback {
  explicit StagingBuffer(std::size_t size) : capacity(size), bytes(size) {}

  const std::size_t capacity;
  std::size_t bytes;  ///< Of the transfer that it serves now.
};

/// The buffers of one direction. `Mappable` is a driver's StagingBuffer.
template <class Mappable>
class StagingPool {
 public:
  /// The buffer is the caller's for as long as they hold it. A new one is made from its capacity and `arguments`.
  template <class... Arguments>
  std::shared_ptr<Mappable> acquire(std::size_t bytes, Arguments&&... arguments) {
    const SizeClass size = *std::ranges::lower_bound(size_classes, bytes, {}, &SizeClass::bytes);
    const auto fits = [&](const auto& buffer) { return buffer->capacity == size.bytes && buffer.use_count() == 1; };
    const auto oldest = std::ranges::find_if(buffers_, fits);
    if (oldest == buffers_.end() || (!(*oldest)->ready() && std::ranges::count_if(buffers_, fits) < size.in_flight)) {
      buffers_.push_back(std::make_shared<Mappable>(size.bytes, arguments...));
    } else {
      buffers_.splice(buffers_.end(), buffers_, oldest);
    }
    buffers_.back()->bytes = bytes;
    return buffers_.back();
  }

 private:
  struct SizeClass {
    std::size_t bytes;
    std::ptrdiff_t in_flight;  ///< With this many busy, a transfer waits for the oldest.
  };
  static constexpr std::array<SizeClass, 3> size_classes{{{64 << 10, 64}, {1 << 20, 8}, {max_staging_bytes, 3}}};

  std::list<std::shared_ptr<Mappable>> buffers_;  ///< Least recently used first.
};

}  // namespace kernelc::runtime
