#include "webgpu/staging.hpp"

#include <optional>

namespace kernelc::runtime::webgpu {

namespace {

/// With this many busy, an upload waits for the oldest.
constexpr std::size_t max_outgoing = 3;

bool is_large(std::size_t bytes) { return bytes >= std::size_t{1} << 20; }

}  // namespace

/// A buffer that is being mapped. Its commands must have been submitted.
class Staging::Mapping {
 public:
  Mapping(Connection& connection, Owned<WGPUBuffer> buffer, WGPUMapMode mode, std::size_t bytes)
      : connection_(connection), buffer_(std::move(buffer)) {
    // The callback comes exactly once, and may come after this object is gone.
    const auto on_mapped = [](WGPUMapAsyncStatus status, WGPUStringView, void* state, void*) {
      **std::unique_ptr<State>(static_cast<State*>(state)) = status;
    };
    wgpu().BufferMapAsync(
        buffer_.get(), mode, 0, bytes,
        {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_mapped, .userdata1 = new State(status_)});
  }

  bool ready() {
    if (!status_->has_value()) connection_.poll();
    return status_->has_value();
  }

  Owned<WGPUBuffer> wait() {
    while (!status_->has_value()) connection_.wait([&] { return status_->has_value(); });
    check("mapping a buffer");
    if (*status_ != WGPUMapAsyncStatus_Success) throw DeviceError("WebGPU cannot map a buffer");
    return std::move(buffer_);
  }

 private:
  using State = std::shared_ptr<std::optional<WGPUMapAsyncStatus>>;

  Connection& connection_;
  Owned<WGPUBuffer> buffer_;
  State status_ = std::make_shared<State::element_type>();
};

class Staging::Arrival final : public Readback {
 public:
  Arrival(Staging& staging, Owned<WGPUBuffer> buffer, std::size_t bytes)
      : staging_(staging), mapping_(staging.connection_, std::move(buffer), WGPUMapMode_Read, bytes), bytes_(bytes) {}

  ~Arrival() override {
    if (!mapped_ || !is_large(bytes_)) return;
    wgpu().BufferUnmap(mapped_.get());
    staging_.incoming_.push_back(std::move(mapped_));
  }

  bool ready() override {
    try {
      return mapping_.ready();
    } catch (const DeviceError&) {
      return true;  // wait() throws it again.
    }
  }

  std::span<const std::byte> wait() override {
    if (!mapped_) mapped_ = mapping_.wait();
    return {static_cast<const std::byte*>(wgpu().BufferGetConstMappedRange(mapped_.get(), 0, bytes_)), bytes_};
  }

 private:
  Staging& staging_;
  Mapping mapping_;
  std::size_t bytes_;
  Owned<WGPUBuffer> mapped_;
};

Staging::Staging(Connection& connection) : connection_(connection) {}

Staging::~Staging() = default;

std::size_t Staging::size_for(std::size_t bytes) const {
  return is_large(bytes) ? connection_.capabilities().transfer_bytes : bytes;
}

Owned<WGPUBuffer> Staging::take_outgoing(std::size_t bytes) {
  if (!is_large(bytes) || outgoing_.empty() || (outgoing_.size() < max_outgoing && !outgoing_.front()->ready())) {
    return connection_.make_buffer(size_for(bytes), WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc, true);
  }
  const std::unique_ptr<Mapping> oldest = std::move(outgoing_.front());
  outgoing_.pop_front();
  return oldest->wait();
}

Owned<WGPUBuffer> Staging::take_incoming(std::size_t bytes) {
  if (!is_large(bytes) || incoming_.empty()) {
    return connection_.make_buffer(size_for(bytes), WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  }
  Owned<WGPUBuffer> buffer = std::move(incoming_.back());
  incoming_.pop_back();
  return buffer;
}

void Staging::write(WGPUBuffer to, std::size_t offset, std::size_t bytes, const Driver::Filler& fill) {
  Owned<WGPUBuffer> buffer = take_outgoing(bytes);
  fill({static_cast<std::byte*>(wgpu().BufferGetMappedRange(buffer.get(), 0, bytes)), bytes});
  wgpu().BufferUnmap(buffer.get());
  wgpu().CommandEncoderCopyBufferToBuffer(connection_.encoder(), buffer.get(), 0, to, offset, bytes);
  if (!is_large(bytes)) return connection_.count_command(bytes);
  connection_.submit();
  outgoing_.push_back(std::make_unique<Mapping>(connection_, std::move(buffer), WGPUMapMode_Write, size_for(bytes)));
}

std::unique_ptr<Readback> Staging::read(WGPUBuffer from, std::size_t offset, std::size_t bytes) {
  Owned<WGPUBuffer> buffer = take_incoming(bytes);
  wgpu().CommandEncoderCopyBufferToBuffer(connection_.encoder(), from, offset, buffer.get(), 0, bytes);
  connection_.submit();
  return std::make_unique<Arrival>(*this, std::move(buffer), bytes);
}

}  // namespace kernelc::runtime::webgpu
