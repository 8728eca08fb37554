// Keeps dropped buffers for the next array of their size, since a driver's allocation costs more than most runs.
#pragma once

#include <algorithm>
#include <bit>
#include <deque>
#include <functional>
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

  /// `reclaim` hands a buffer back to the pool, and says whether it could. It is called when the driver has no more
  /// memory. It is also called once the pool holds more than `budget` bytes, since some drivers never refuse, and move
  /// buffers to the host's memory at random instead.
  void when_full(std::size_t budget, std::function<bool()> reclaim) {
    budget_ = budget;
    reclaim_ = std::move(reclaim);
  }

  /// At least `bytes`, with unspecified contents. Throws OutOfMemory.
  Lease lease(std::size_t bytes) {
    const std::size_t size = bytes > granule ? round_up(bytes, granule) : std::bit_ceil(std::max(bytes, api_alignment));
    Lease buffer = reuse(size);
    while (!buffer) buffer = make_or_reclaim(size);
    leased_bytes_ += size;
    peak_bytes_ = std::max(peak_bytes_, leased_bytes_);
    return buffer;
  }

  /// Whether it holds more than a device that has fallen idle should.
  [[nodiscard]] bool has_surplus() const { return idle_bytes_ > resting_bytes && idle_.size() > always_kept; }

  /// Frees that surplus.
  void rest() {
    peak_bytes_ = leased_bytes_;
    shrink_to(resting_bytes);
  }

 private:
  static constexpr std::size_t resting_bytes = std::size_t{64} << 20;
  /// A garbage collector drops small arrays by the thousand.
  static constexpr std::size_t max_idle_count = 4096;
  /// A step of a simulation drops a few arrays, however large, and the next step wants them back.
  static constexpr std::size_t always_kept = 4;

  Lease reuse(std::size_t size) {
    const auto found =
        std::find_if(idle_.rbegin(), idle_.rend(), [&](const auto& idle) { return idle->bytes == size; });
    if (found == idle_.rend()) return {nullptr, Return{this}};
    Lease buffer(found->release(), Return{this});
    idle_.erase(std::next(found).base());
    idle_bytes_ -= size;
    return buffer;
  }

  /// Gives nothing if it only made some room.
  Lease make_or_reclaim(std::size_t size) {
    while (!idle_.empty() && leased_bytes_ + idle_bytes_ + size > budget_) drop_oldest();
    if (leased_bytes_ + size > budget_ && reclaim_()) return reuse(size);
    try {
      return make(size);
    } catch (const OutOfMemory&) {
      if (!reclaim_()) throw;
      return reuse(size);
    }
  }

  Lease make(std::size_t size) {
    try {
      return {driver_.make_buffer(size).release(), Return{this}};
    } catch (const OutOfMemory&) {
      idle_.clear();
      idle_bytes_ = 0;
      driver_.finish();  // A buffer's memory is freed only after the commands that use it.
      return {driver_.make_buffer(size).release(), Return{this}};
    }
  }

  /// A program that repeats its work wants all its buffers back. They are of several sizes, and not all in use at once,
  /// so together they may come to more than its peak.
  void keep(std::unique_ptr<Buffer> buffer) {
    leased_bytes_ -= buffer->bytes;
    idle_bytes_ += buffer->bytes;
    idle_.push_back(std::move(buffer));
    shrink_to(std::max(resting_bytes, 2 * peak_bytes_));
  }

  void shrink_to(std::size_t bytes) {
    while (idle_.size() > (idle_bytes_ > bytes ? always_kept : max_idle_count)) drop_oldest();
  }

  void drop_oldest() {
    idle_bytes_ -= idle_.front()->bytes;
    idle_.pop_front();
  }

  Driver& driver_;
  std::size_t budget_ = SIZE_MAX;
  std::function<bool()> reclaim_ = [] { return false; };
  std::deque<std::unique_ptr<Buffer>> idle_;  ///< Oldest first.
  std::size_t idle_bytes_ = 0;
  std::size_t leased_bytes_ = 0;
  std::size_t peak_bytes_ = 0;  ///< The most that has been leased at once, since it last rested.
};

}  // namespace kernelc::runtime
