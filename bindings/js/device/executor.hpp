// What performs a stream's deferred operations without blocking the event loop. Any call of the runtime may have to
// wait: for a compile, for room in the device's queue, or for a result.
#pragma once

#include <functional>
#include <vector>

namespace kernelc::binding {

class Executor {
 public:
  /// It must throw nothing but runtime::NotReady, and is then run again. What it captures is dropped once it has run.
  using Task = std::function<void()>;

  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Never blocks. Tasks run in order.
  virtual void post(std::vector<Task> tasks) = 0;
  [[nodiscard]] virtual bool is_idle() = 0;
  /// Blocks until it is idle.
  virtual void wait() = 0;
  /// No further task starts. The destructor waits for the one under way.
  virtual void stop() = 0;
};

}  // namespace kernelc::binding
