// Limits how many threads do some work at once.
#pragma once

#include <condition_variable>
#include <mutex>

namespace kernelc::command {

/// It is used like a mutex, which `limit` threads may hold together.
class Throttle {
 public:
  explicit Throttle(unsigned limit) : limit_(limit) {}

  void lock() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_lifted_ || holders_ < limit_; });
    ++holders_;
  }

  void unlock() {
    const std::lock_guard lock(mutex_);
    --holders_;
    changed_.notify_one();
  }

  /// While it is lifted, any number may hold it.
  void set_lifted(bool is_lifted) {
    const std::lock_guard lock(mutex_);
    is_lifted_ = is_lifted;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned limit_;
  unsigned holders_ = 0;
  bool is_lifted_ = false;
};

}  // namespace kernelc::command
