// What the fragment and the compute back end share.
#pragma once

#include <memory>

#include "gl/program.hpp"
#include "gl/staging.hpp"

namespace kernelc::runtime::gl {

std::unique_ptr<Driver> make_compute_driver(std::unique_ptr<Context> context);
std::unique_ptr<Driver> make_fragment_driver(std::unique_ptr<Context> context, bool rgba8);

struct PixelFormat {
  GLint internal;
  GLenum format;
  GLenum type;
  std::size_t bytes;
};

struct GlTexture : Texture {
  /// Leaves it bound. Throws OutOfMemory.
  GlTexture(Context& context, GLenum kind, const PixelFormat& format, const Extent& size, GLint filter);

  /// `texels` is an offset if a pixel unpack buffer is bound. A `row_bytes` of 0 means that the rows are tight.
  void store(const Subgrid& part, const void* texels, std::size_t row_bytes = 0) const;
  void bind(GLuint unit) const;

  const GladGLContext& gl;
  const Object name{gl.GenTextures, gl.DeleteTextures};
  const GLenum target;
  const PixelFormat pixels;
};

class GlDriver : public Driver {
 public:
  std::unique_ptr<Texture> make_texture(Element texel, const Extent& size, bool is_3d) override;
  std::unique_ptr<Executable> compile(const ShaderSource& source) override {
    return std::make_unique<GlProgram>(*context_, source);
  }
  void flush() override { gl_.Flush(); }
  void finish() override;

 protected:
  explicit GlDriver(std::unique_ptr<Context> context) : context_(std::move(context)) {
    // Any number of threads: a tuned shader then compiles while the plain one runs.
    if (gl_.KHR_parallel_shader_compile != 0) gl_.MaxShaderCompilerThreadsKHR(~GLuint{0});
  }

  /// All but the limits of one stage.
  [[nodiscard]] Capabilities common_capabilities() const;

  /// Has `fill` write a staging buffer, and then calls `consume` with that buffer bound to `target`.
  void send(GLenum target, std::size_t bytes, const Filler& fill, const std::function<void()>& consume) {
    const auto staging = outgoing_.acquire(bytes, *context_, GL_MAP_WRITE_BIT);
    fill(staging->wait());
    staging->use(target, consume);
  }

  /// Calls `produce` with a staging buffer bound to `target`, which it is to write.
  std::shared_ptr<Readback> receive(GLenum target, std::size_t bytes, const std::function<void()>& produce) {
    auto staging = incoming_.acquire(bytes, *context_, GL_MAP_READ_BIT);
    staging->use(target, produce);
    return staging;
  }

  const std::unique_ptr<Context> context_;
  const GladGLContext& gl_ = context_->gl;

 private:
  StagingPool<MappableBuffer> outgoing_;
  StagingPool<MappableBuffer> incoming_;
};

}  // namespace kernelc::runtime::gl
