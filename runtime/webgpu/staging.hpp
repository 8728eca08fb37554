// WebGPU's staging buffer. The device may use it only while it is unmapped, and mapping it again waits for that use.
#pragma once

#include <optional>

#include "driver/staging.hpp"
#include "webgpu/connection.hpp"

namespace kernelc::runtime::webgpu {

class MappableBuffer final : public StagingBuffer {
 public:
  /// One for writing starts out mapped.
  MappableBuffer(std::size_t size, Connection& connection, WGPUMapMode mode)
      : StagingBuffer(size), connection_(connection), is_read_(mode == WGPUMapMode_Read) {
    const WGPUBufferUsage usage = is_read_ ? WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst
                                           : WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc;
    buffer_ = connection.make_buffer(size, usage, !is_read_);
    *status_ = is_read_ ? unmapped : WGPUMapAsyncStatus_Success;
  }

  /// Hands the buffer to the device, for one command.
  WGPUBuffer unmap() {
    wait_for_status();
    if (std::exchange(*status_, unmapped) == WGPUMapAsyncStatus_Success) wgpu().BufferUnmap(buffer_.get());
    return buffer_.get();
  }

  /// Submits that command, and asks for the buffer back.
  void map() {
    connection_.submit();
    status_->reset();
    // The callback comes exactly once, and may come after this object is gone.
    const auto on_mapped = [](WGPUMapAsyncStatus status, WGPUStringView, void* shared, void*) {
      **std::unique_ptr<Status>(static_cast<Status*>(shared)) = status;
    };
    wgpu().BufferMapAsync(
        buffer_.get(), is_read_ ? WGPUMapMode_Read : WGPUMapMode_Write, 0, is_read_ ? bytes : capacity,
        {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_mapped, .userdata1 = new Status(status_)});
  }

  bool ready() override {
    if (!status_->has_value()) connection_.poll();
    return status_->has_value() || connection_.is_lost();
  }

  std::span<std::byte> wait() override {
    wait_for_status();
    check("mapping a buffer");
    if (*status_ != WGPUMapAsyncStatus_Success) throw DeviceError("WebGPU cannot map a buffer");
    void* memory = is_read_ ? const_cast<void*>(wgpu().BufferGetConstMappedRange(buffer_.get(), 0, bytes))
                            : wgpu().BufferGetMappedRange(buffer_.get(), 0, bytes);
    return {static_cast<std::byte*>(memory), bytes};
  }

 private:
  using Status = std::shared_ptr<std::optional<WGPUMapAsyncStatus>>;
  static constexpr WGPUMapAsyncStatus unmapped = WGPUMapAsyncStatus_Aborted;

  void wait_for_status() {
    while (!status_->has_value()) connection_.wait([&] { return status_->has_value(); });
  }

  Connection& connection_;
  bool is_read_;
  Owned<WGPUBuffer> buffer_;
  Status status_ = std::make_shared<Status::element_type>();  ///< Empty while the buffer is being mapped.
};

}  // namespace kernelc::runtime::webgpu
