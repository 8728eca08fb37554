// GL's staging buffer. glBufferSubData and glGetBufferSubData are ten times slower than a copy on the device to or from
// one of these.
#pragma once

#include <utility>

#include "driver/staging.hpp"
#include "gl/context.hpp"

namespace kernelc::runtime::gl {

class MappableBuffer final : public StagingBuffer {
 public:
  /// `access` is GL_MAP_READ_BIT or GL_MAP_WRITE_BIT.
  MappableBuffer(std::size_t size, Context& context, GLbitfield access)
      : StagingBuffer(size), context_(context), gl_(context.gl), access_(access) {
    gl_.BindBuffer(GL_COPY_READ_BUFFER, name_);
    context.allocate(size, [&] {
      if (stays_mapped_) {
        access_ |= GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
        gl_.BufferStorage(GL_COPY_READ_BUFFER, size, nullptr, access_ | GL_CLIENT_STORAGE_BIT);
      } else {
        gl_.BufferData(GL_COPY_READ_BUFFER, size, nullptr, is_read() ? GL_STREAM_READ : GL_STREAM_DRAW);
      }
    });
    if (stays_mapped_) map();
  }

  ~MappableBuffer() override { gl_.DeleteSync(fence_); }

  /// Runs commands with the buffer bound to `target`, and marks their end.
  void use(GLenum target, const std::function<void()>& commands) {
    gl_.BindBuffer(target, name_);
    if (!stays_mapped_ && std::exchange(memory_, nullptr) != nullptr) gl_.UnmapBuffer(target);
    commands();
    gl_.BindBuffer(target, 0);
    gl_.DeleteSync(std::exchange(fence_, gl_.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)));
    gl_.Flush();
  }

  bool ready() override { return ends_within(0); }

  std::span<std::byte> wait() override {
    constexpr GLuint64 second = 1'000'000'000;
    while (!ends_within(second)) context_.check();
    if (is_read()) context_.check();
    if (memory_ == nullptr) map();
    return {memory_, bytes};
  }

 private:
  [[nodiscard]] bool is_read() const { return (access_ & GL_MAP_READ_BIT) != 0; }

  /// On a lost context, the commands count as ended.
  [[nodiscard]] bool ends_within(GLuint64 nanoseconds) const {
    return fence_ == nullptr || gl_.ClientWaitSync(fence_, 0, nanoseconds) != GL_TIMEOUT_EXPIRED;
  }

  void map() {
    gl_.BindBuffer(GL_COPY_READ_BUFFER, name_);
    memory_ = static_cast<std::byte*>(gl_.MapBufferRange(GL_COPY_READ_BUFFER, 0, bytes, access_));
    if (memory_ != nullptr) return;
    context_.check();
    throw DeviceError("the driver cannot map a staging buffer");
  }

  Context& context_;
  const GladGLContext& gl_;
  const Object name_{gl_.GenBuffers, gl_.DeleteBuffers};
  const bool stays_mapped_ = context_.stage() == Stage::compute && gl_.BufferStorage != nullptr;  ///< From GL 4.4.
  GLbitfield access_;
  std::byte* memory_ = nullptr;
  GLsync fence_ = nullptr;
};

}  // namespace kernelc::runtime::gl
