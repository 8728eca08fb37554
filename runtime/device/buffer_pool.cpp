#include "device/buffer_pool.hpp"

#include <algorithm>
#include <bit>

namespace kernelc::runtime {

namespace {

constexpr std::size_t max_idle_bytes = std::size_t{64} << 20;
constexpr std::size_t max_idle_count = 64;
/// A step of a simulation drops a few arrays, however large, and the next step wants them back.
constexpr std::size_t always_kept = 4;

std::size_t size_class(std::size_t bytes) {
  return bytes > BufferPool::granule ? round_up(bytes, BufferPool::granule)
                                     : std::bit_ceil(std::max(bytes, api_alignment));
}

}  // namespace

BufferPool::Lease BufferPool::lease(std::size_t bytes) {
  const std::size_t size = size_class(bytes);
  const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const auto& idle) { return idle->bytes == size; });
  std::unique_ptr<Buffer> buffer;
  if (found != idle_.rend()) {
    buffer = std::move(*found);
    idle_.erase(std::next(found).base());
    idle_bytes_ -= size;
  } else {
    try {
      buffer = driver_.make_buffer(size);
    } catch (const OutOfMemory&) {
      shrink(0, 0);
      driver_.finish();  // A buffer's memory is freed only after the commands that use it.
      buffer = driver_.make_buffer(size);
    }
    buffer->bytes = size;
  }
  return {buffer.release(), Return{this}};
}

void BufferPool::keep(std::unique_ptr<Buffer> buffer) {
  idle_bytes_ += buffer->bytes;
  idle_.push_back(std::move(buffer));
  shrink(0, max_idle_count);
  shrink(max_idle_bytes, always_kept);
}

void BufferPool::shrink(std::size_t bytes, std::size_t count) {
  while (idle_bytes_ > bytes && idle_.size() > count) {
    idle_bytes_ -= idle_.front()->bytes;
    idle_.pop_front();
  }
}

}  // namespace kernelc::runtime
