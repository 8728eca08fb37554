// Keeps dropped buffers for the next array of their size, since a driver's allocation costs more than most runs.
#pragma once

#include <deque>
#include <memory>

#include "driver/driver.hpp"

namespace kernelc::runtime {

class BufferPool {
 public:
  struct Return {
    BufferPool* pool;
    void operator()(Buffer* buffer) const { pool->keep(std::unique_ptr<Buffer>(buffer)); }
  };
  using Lease = std::unique_ptr<Buffer, Return>;

  /// Large buffers are a multiple of this.
  static constexpr std::size_t granule = std::size_t{64} << 10;

  explicit BufferPool(Driver& driver) : driver_(driver) {}

  /// At least `bytes`, with unspecified contents. Throws OutOfMemory.
  Lease lease(std::size_t bytes);

 private:
  void keep(std::unique_ptr<Buffer> buffer);
  /// Frees the oldest buffers while more than `bytes` and more than `count` are idle.
  void shrink(std::size_t bytes, std::size_t count);

  Driver& driver_;
  std::deque<std::unique_ptr<Buffer>> idle_;  ///< Oldest first.
  std::size_t idle_bytes_ = 0;
};

}  // namespace kernelc::runtime
