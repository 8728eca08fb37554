// In Node, a thread performs the deferred operations, and blocks wherever the runtime does.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <iterator>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "executor.hpp"

namespace kernelc::binding {

class ThreadExecutor final : public Executor {
 public:
  void post(std::vector<Task> tasks) override {
    const std::lock_guard lock(mutex_);
    unfinished_ += tasks.size();
    std::ranges::move(tasks, std::back_inserter(tasks_));
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    posted_.notify_one();
  }

  [[nodiscard]] bool is_idle() override {
    const std::lock_guard lock(mutex_);
    return unfinished_ == 0;
  }

  void wait() override {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return unfinished_ == 0; });
  }

  void stop() override { thread_.request_stop(); }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, stop, [&] { return !tasks_.empty(); }) && !stop.stop_requested()) {
      Task task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
      if (--unfinished_ == 0) finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::condition_variable finished_;
  std::deque<Task> tasks_;
  std::size_t unfinished_ = 0;
  std::jthread thread_;  ///< Last, since it uses the other members.
};

}  // namespace kernelc::binding
