#include "gl/staging.hpp"

#include <algorithm>
#include <array>

namespace kernelc::runtime::gl {

namespace {

struct SizeClass {
  std::size_t bytes;
  std::ptrdiff_t in_flight;  ///< With this many busy, an upload waits for the oldest.
};

constexpr std::array<SizeClass, 3> size_classes{{{64 << 10, 64}, {1 << 20, 8}, {Staging::capacity, 3}}};

}  // namespace

class Staging::Slot : public NonCopyable {
 public:
  Slot(Context& context, std::size_t size, GLbitfield access, bool persistent)
      : bytes(size), buffer(context.gl.GenBuffers, context.gl.DeleteBuffers), context_(context), access_(access) {
    const GladGLContext& gl = context.gl;
    const auto length = static_cast<GLsizeiptr>(bytes);
    gl.BindBuffer(GL_COPY_READ_BUFFER, buffer);
    if (persistent) {
      const GLbitfield flags = access | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
      context.allocate(bytes,
                       [&] { gl.BufferStorage(GL_COPY_READ_BUFFER, length, nullptr, flags | GL_CLIENT_STORAGE_BIT); });
      persistent_ = map_range(bytes, flags);
    } else {
      const GLenum usage = access == GL_MAP_READ_BIT ? GL_STREAM_READ : GL_STREAM_DRAW;
      context.allocate(bytes, [&] { gl.BufferData(GL_COPY_READ_BUFFER, length, nullptr, usage); });
    }
  }

  ~Slot() override { context_.gl.DeleteSync(fence_); }

  std::span<std::byte> map(std::size_t length) {
    return {persistent_ != nullptr ? persistent_ : map_range(length, access_), length};
  }

  void unmap() const {
    if (persistent_ != nullptr) return;
    context_.gl.BindBuffer(GL_COPY_READ_BUFFER, buffer);
    context_.gl.UnmapBuffer(GL_COPY_READ_BUFFER);
  }

  /// Runs commands that use the buffer, and marks their end.
  void use(GLenum target, const std::function<void()>& commands) {
    const GladGLContext& gl = context_.gl;
    gl.BindBuffer(target, buffer);
    commands();
    gl.BindBuffer(target, 0);
    gl.DeleteSync(std::exchange(fence_, gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)));
    gl.Flush();
  }

  /// Whether those commands end within the time. On a lost context they count as ended.
  [[nodiscard]] bool settles(GLuint64 nanoseconds) const {
    return fence_ == nullptr || context_.gl.ClientWaitSync(fence_, 0, nanoseconds) != GL_TIMEOUT_EXPIRED;
  }

  void wait() const {
    constexpr GLuint64 second = 1'000'000'000;
    while (!settles(second)) context_.check();
  }

  const std::size_t bytes;
  const Object buffer;

 private:
  std::byte* map_range(std::size_t length, GLbitfield flags) {
    context_.gl.BindBuffer(GL_COPY_READ_BUFFER, buffer);
    void* memory = context_.gl.MapBufferRange(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(length), flags);
    if (memory != nullptr) return static_cast<std::byte*>(memory);
    context_.check();
    throw DeviceError("the driver cannot map a staging buffer");
  }

  Context& context_;
  GLbitfield access_;
  std::byte* persistent_ = nullptr;
  GLsync fence_ = nullptr;
};

class Staging::Arrival final : public Readback {
 public:
  Arrival(Staging& staging, std::unique_ptr<Slot> slot, std::size_t bytes)
      : staging_(staging), slot_(std::move(slot)), bytes_(bytes) {}

  ~Arrival() override {
    if (!mapped_.empty()) slot_->unmap();
    staging_.incoming_.push_back(std::move(slot_));
  }

  bool ready() override { return slot_->settles(0); }

  std::span<const std::byte> wait() override {
    slot_->wait();
    staging_.context_.check();
    if (mapped_.empty()) mapped_ = slot_->map(bytes_);
    return mapped_;
  }

 private:
  Staging& staging_;
  std::unique_ptr<Slot> slot_;
  std::size_t bytes_;
  std::span<const std::byte> mapped_;
};

Staging::Staging(Context& context, bool persistent) : context_(context), persistent_(persistent) {}

Staging::~Staging() = default;

std::unique_ptr<Staging::Slot> Staging::acquire(Slots& idle, std::size_t bytes, GLbitfield access) {
  const SizeClass size = *std::ranges::find_if(size_classes, [&](SizeClass each) { return each.bytes >= bytes; });
  const auto fits = [&](const auto& slot) { return slot->bytes == size.bytes; };
  const auto oldest = std::ranges::find_if(idle, fits);
  if (oldest == idle.end() || (!(*oldest)->settles(0) && std::ranges::count_if(idle, fits) < size.in_flight)) {
    return std::make_unique<Slot>(context_, size.bytes, access, persistent_);
  }
  (*oldest)->wait();
  std::unique_ptr<Slot> slot = std::move(*oldest);
  idle.erase(oldest);
  return slot;
}

void Staging::send(GLenum target, std::size_t bytes, const Driver::Filler& fill, const std::function<void()>& consume) {
  std::unique_ptr<Slot> slot = acquire(outgoing_, bytes, GL_MAP_WRITE_BIT);
  fill(slot->map(bytes));
  slot->unmap();
  slot->use(target, consume);
  outgoing_.push_back(std::move(slot));
}

std::unique_ptr<Readback> Staging::receive(GLenum target, std::size_t bytes, const std::function<void()>& produce) {
  std::unique_ptr<Slot> slot = acquire(incoming_, bytes, GL_MAP_READ_BIT);
  slot->use(target, produce);
  return std::make_unique<Arrival>(*this, std::move(slot), bytes);
}

}  // namespace kernelc::runtime::gl
