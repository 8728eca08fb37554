// The queue from callers' threads to a device's thread.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "device/engine.hpp"
#include "driver/clock.hpp"

namespace kernelc::runtime {

class Queue {
 public:
  /// Blocks while the queue is full, so that a fast caller's backlog takes constant memory.
  void post(Task task) {
    constexpr std::size_t capacity = 1024;
    std::unique_lock lock = acquire();
    drained_.wait(lock, [&] { return tasks_.size() < capacity; });
    tasks_.push_back(std::move(task));
    has_tasks_.store(true, std::memory_order_relaxed);
    lock.unlock();
    filled_.notify_one();
  }

  [[nodiscard]] bool has_tasks() const { return has_tasks_.load(std::memory_order_relaxed); }

  /// Replaces `batch` with all that is queued, which is nothing if the timeout passes first.
  void take(std::vector<Task>& batch, std::optional<Clock::duration> timeout) {
    batch.clear();
    std::unique_lock lock = acquire();
    const auto filled = [&] { return !tasks_.empty(); };
    if (timeout) {
      filled_.wait_for(lock, *timeout, filled);
    } else {
      filled_.wait(lock, filled);
    }
    batch.swap(tasks_);
    has_tasks_.store(false, std::memory_order_relaxed);
    lock.unlock();
    drained_.notify_all();
  }

 private:
  /// The device's thread asks for the lock just as a caller is about to drop it. Sleeping on it would take longer than
  /// a small kernel does.
  std::unique_lock<std::mutex> acquire() {
    constexpr int attempts = 256;
    for (int i = 0; i < attempts; ++i) {
      if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    }
    return std::unique_lock(mutex_);
  }

  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable drained_;
  std::vector<Task> tasks_;
  std::atomic<bool> has_tasks_ = false;
};

}  // namespace kernelc::runtime
