// A WebGPU device and its queue. Commands gather in one encoder, and go to the queue in batches.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <vector>

#include "driver/driver.hpp"
#include "webgpu/api.hpp"

namespace kernelc::runtime::webgpu {

DeviceInfo describe(WGPUAdapter adapter);

class Connection : public NonCopyable {
 public:
  /// Throws DeviceError.
  Connection(int number, WGPUAdapter adapter);
  ~Connection() override;

  [[nodiscard]] WGPUDevice device() const { return device_.get(); }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }
  [[nodiscard]] bool is_lost() const { return lost_; }

  /// Throws OutOfMemory.
  [[nodiscard]] Owned<WGPUBuffer> make_buffer(std::size_t bytes, WGPUBufferUsage usage, bool mapped = false) const;

  /// For a copy. Ends any compute pass.
  WGPUCommandEncoder encoder();
  WGPUComputePassEncoder pass();

  /// Copies one dispatch's uniforms into the current batch, which may first be submitted to make room.
  WGPUBindGroupEntry bind_uniforms(const Dispatch& dispatch);

  /// Counts a command, and the staging memory that it holds. Submits the batch when it is large enough.
  void count_command(std::size_t staged_bytes = 0);

  void submit();
  /// Calls the callbacks of finished maps. Returns whether all that was submitted has finished, or never will.
  bool poll();
  /// Polls until it has, or until what has finished suffices.
  void wait(const std::function<bool()>& suffices = {});

 private:
  void throw_if_lost() const;

  std::atomic<bool> lost_ = false;
  std::atomic<int> unfinished_batches_ = 0;
  Capabilities capabilities_;
  Owned<WGPUDevice> device_;
  Owned<WGPUQueue> queue_;
  Owned<WGPUBuffer> uniform_buffer_;
  std::vector<std::byte> uniforms_;
  Owned<WGPUCommandEncoder> encoder_;
  Owned<WGPUComputePassEncoder> pass_;
  int commands_ = 0;
  std::size_t staged_bytes_ = 0;
  std::deque<WGPUSubmissionIndex> in_flight_;
};

}  // namespace kernelc::runtime::webgpu
