#include "arrays/queued.hpp"

#include "arrays/transfer.hpp"

namespace kernelc::runtime {

void queue_upload(DeviceState& device, DeviceArray& to, const Slice& slice, const HostRows& rows,
                  std::size_t most_copied) {
  constexpr std::size_t max_queued_bytes = std::size_t{32} << 20;
  if (to.split != nullptr) return device.splitter->upload(to, slice, rows);
  std::atomic<std::size_t>& queued = device.queued_upload_bytes;
  if ((rows.bytes() <= most_copied && queued < max_queued_bytes) || !device.is_open()) {
    std::vector<std::byte> copy(rows.bytes());
    rows.copy(HostRows::Direction::to_packed, 0, copy);
    queued += copy.size();
    return queue_write(device, to, [slice, &queued, copy = std::move(copy)](Engine& engine, DeviceArray& array) {
      queued -= copy.size();
      upload(engine, array, slice, HostRows::of(copy));
    });
  }
  device.call([&](Engine& engine) {
    try {
      upload(engine, to, slice, rows);
    } catch (...) {
      to.taint = engine.faults.fail(std::current_exception(), true);
      throw;
    }
  });
}

void wait_for_download(DeviceState& device, DeviceArray& from, const Slice& slice, const HostRows& rows) {
  if (from.split != nullptr) return device.splitter->download(from, slice, rows, /*is_own=*/false);
  device.call([&](Engine& engine) { download(engine, from, slice, rows); });
}

std::future<HostArray> queue_download(DeviceState& device, DeviceArray& from, const Slice& slice) {
  if (from.split != nullptr) return device.splitter->download_async(from, slice);
  const auto promise = std::make_shared<std::promise<HostArray>>();
  auto future = promise->get_future();
  std::atomic<int>& queued = device.queued_downloads;
  ++queued;
  device.post([&from, slice, promise, &queued](Engine& engine) {
    --queued;
    start_download(engine, from, slice, promise);
  });
  return future;
}

void queue_copy(DeviceState& device, DeviceArray& from, const Slice& slice, DeviceArray& to, const Dims& offset) {
  if (from.split != nullptr || to.split != nullptr) return device.splitter->copy(from, slice, to, offset);
  queue_write(device, to, [&from, slice, offset](Engine& engine, DeviceArray& array) {
    copy_slice(engine, from, slice, array, offset);
  });
}

void wait_for_contents(DeviceState& device, DeviceArray& array) {
  if (array.split != nullptr) return device.splitter->wait_for(array);
  device.call([&](Engine& engine) {
    engine.faults.check(array.taint);
    if (!array.page || !array.page->copy) engine.buffer_of(array);
    engine.driver->wait();
  });
}

}  // namespace kernelc::runtime
