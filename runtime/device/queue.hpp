// The queue from callers' threads to a device's thread.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "driver/clock.hpp"

namespace kernelc::runtime {

struct Engine;

/// A std::function that may own what cannot be copied.
class Task {
 public:
  Task() = default;

  template <std::invocable<Engine&> F>
  Task(F function) : body_(std::make_unique<Model<F>>(std::move(function))) {}

  explicit operator bool() const { return body_ != nullptr; }

  /// Runs the function and destroys it.
  void run(Engine& engine) { std::exchange(body_, nullptr)->run(engine); }

 private:
  struct Body {
    virtual ~Body() = default;
    virtual void run(Engine& engine) = 0;
  };

  template <class F>
  struct Model final : Body {
    explicit Model(F&& body) : function(std::move(body)) {}
    void run(Engine& engine) override { function(engine); }
    F function;
  };

  std::unique_ptr<Body> body_;
};

class Queue {
 public:
  /// Blocks while the queue is full, so that a fast caller's backlog takes constant memory.
  void post(Task task);

  [[nodiscard]] bool has_tasks() const { return has_tasks_.load(std::memory_order_relaxed); }

  /// Replaces `batch` with all that is queued, which is nothing if the timeout passes first.
  void take(std::vector<Task>& batch, std::optional<Clock::duration> timeout);

 private:
  static constexpr std::size_t capacity = 1024;

  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable drained_;
  std::vector<Task> tasks_;
  std::atomic<bool> has_tasks_ = false;
};

}  // namespace kernelc::runtime
