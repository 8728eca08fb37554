#include "device/queue.hpp"

namespace kernelc::runtime {

void Queue::post(Task task) {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [&] { return tasks_.size() < capacity; });
  tasks_.push_back(std::move(task));
  has_tasks_.store(true, std::memory_order_relaxed);
  lock.unlock();
  filled_.notify_one();
}

void Queue::take(std::vector<Task>& batch, std::optional<Clock::duration> timeout) {
  batch.clear();
  std::unique_lock lock(mutex_);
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

}  // namespace kernelc::runtime
