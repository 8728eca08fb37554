// A word of the host's memory that the GPU sets when it comes to that command. On NVIDIA, polling it ends a wait about
// 4 µs sooner than glFinish does, which is a quarter of a small kernel's time.
#pragma once

#include <atomic>

#include "gl/context.hpp"

namespace kernelc::runtime::gl {

class CompletionFlag {
 public:
  /// GL does not promise when the word arrives, so only the driver on which that was measured is trusted.
  static bool works_on(const Context& context) {
    return context.gl.BufferStorage != nullptr && context.text(GL_VENDOR).starts_with("NVIDIA");
  }

  explicit CompletionFlag(const GladGLContext& gl) : gl_(gl) {
    constexpr GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    gl_.BindBuffer(GL_COPY_WRITE_BUFFER, name_);
    gl_.BufferStorage(GL_COPY_WRITE_BUFFER, word_bytes, &count_, access | GL_CLIENT_STORAGE_BIT);
    word_ = static_cast<GLuint*>(gl_.MapBufferRange(GL_COPY_WRITE_BUFFER, 0, word_bytes, access));
  }

  /// Sends the commands given so far, and says whether the GPU got past them within the limit.
  bool arrives_within(Clock::duration limit) {
    if (word_ == nullptr) return false;
    ++count_;
    gl_.BindBuffer(GL_COPY_WRITE_BUFFER, name_);
    gl_.ClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R32UI, 0, word_bytes, GL_RED_INTEGER, GL_UNSIGNED_INT, &count_);
    gl_.Flush();
    return spin_until(limit, [&] { return std::atomic_ref(*word_).load() == count_; });
  }

 private:
  const GladGLContext& gl_;
  const Object name_{gl_.GenBuffers, gl_.DeleteBuffers};
  GLuint count_ = 0;
  GLuint* word_ = nullptr;
};

}  // namespace kernelc::runtime::gl
