// A WebGPU device and its queue. Commands gather in one encoder, and go to the queue in batches.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "driver/driver.hpp"
#include "webgpu/api.hpp"

namespace kernelc::runtime::webgpu {

/// At least one. Throws DeviceError.
std::vector<Owned<WGPUAdapter>> adapters();

class Connection : public NonCopyable {
 public:
  /// With no number, the first adapter that is not software, or else the first. Throws DeviceError.
  explicit Connection(std::optional<int> number);
  ~Connection() override;

  [[nodiscard]] WGPUDevice device() const { return device_.get(); }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

  /// Throws OutOfMemory.
  [[nodiscard]] Owned<WGPUBuffer> make_buffer(std::size_t bytes, WGPUBufferUsage usage, bool mapped = false) const;

  /// For a copy. Ends any compute pass.
  WGPUCommandEncoder encoder();
  WGPUComputePassEncoder pass();

  /// Room for one dispatch's uniforms in the current batch, which may first be submitted to make it.
  struct UniformBlock {
    WGPUBuffer buffer;
    std::size_t offset;
    std::span<std::byte> bytes;
  };
  UniformBlock allocate_uniforms(std::size_t bytes);

  /// Counts a command, and the staging memory that it holds. Submits the batch when it is large enough.
  void count_command(std::size_t staged_bytes = 0);

  void submit();
  /// Calls the callbacks of finished maps. Returns whether all that was submitted has finished.
  bool poll();
  /// Polls until it has, or until what has finished suffices.
  void wait(const std::function<bool()>& suffices = {});

 private:
  void throw_if_lost() const;

  std::atomic<bool> lost_ = false;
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
