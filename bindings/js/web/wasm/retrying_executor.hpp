// In a page, deferred operations are performed on the page's own thread, as far as they go without waiting. The one
// that would wait throws NotReady, and starts again at the next resume().
#pragma once

#include <deque>
#include <utility>

#include "executor.hpp"
#include "page.hpp"
#include "platform/platform.hpp"

namespace kernelc::page {

class RetryingExecutor final : public binding::Executor {
 public:
  void post(std::vector<Task> tasks) override {
    for (Task& task : tasks) tasks_.push_back(std::move(task));
    if (!is_waiting_) resume();
  }

  [[nodiscard]] bool is_idle() override { return tasks_.empty(); }
  void wait() override { perform(true); }
  void stop() override { tasks_.clear(); }

  /// Call it first when the device has opened, and then whenever something that a task waited for has finished.
  void resume() { perform(false); }

 private:
  void perform(bool blocks) {
    if (std::exchange(is_performing_, true)) return;  // A task may post another.
    may_block = blocks;
    is_waiting_ = false;
    try {
      for (; !tasks_.empty(); tasks_.pop_front()) {
        const ValueScope scope;
        tasks_.front()();
      }
    } catch (const runtime::NotReady&) {
      is_waiting_ = true;
    }
    may_block = true;
    is_performing_ = false;
  }

  std::deque<Task> tasks_;
  bool is_waiting_ = true;
  bool is_performing_ = false;
};

}  // namespace kernelc::page
