// The transfers of transfer.hpp as a caller's thread asks for them. They take whole arrays and split ones alike.
#pragma once

#include "device/device_state.hpp"

namespace kernelc::runtime {

/// An upload up to this size is copied, so that its caller need not wait. A larger one is read where it lies.
inline constexpr std::size_t max_copied_upload = std::size_t{4} << 20;

/// `rows` may be changed as soon as this returns.
void queue_upload(DeviceState& device, DeviceArray& to, const Slice& slice, const HostRows& rows,
                  std::size_t most_copied = max_copied_upload);

void wait_for_download(DeviceState& device, DeviceArray& from, const Slice& slice, const HostRows& rows);

std::future<HostArray> queue_download(DeviceState& device, DeviceArray& from, const Slice& slice);

void queue_copy(DeviceState& device, DeviceArray& from, const Slice& slice, DeviceArray& to, const Dims& offset);

/// Throws the array's fault.
void wait_for_contents(DeviceState& device, DeviceArray& array);

/// Queues `work(engine, to)`, whose failure marks the array.
template <class Work>
void queue_write(DeviceState& device, DeviceArray& to, Work work) {
  device.post([array = &to, work = std::move(work)](Engine& engine) {
    engine.attempt({&array, 1}, [&] { work(engine, *array); });
  });
}

}  // namespace kernelc::runtime
