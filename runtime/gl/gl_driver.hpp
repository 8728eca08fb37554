// What the fragment and the compute back end share.
#pragma once

#include <memory>
#include <string>

#include "gl/context.hpp"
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

  const Object name;
  const GLenum target;
  const PixelFormat pixels;
};

class GlDriver : public Driver {
 public:
  std::unique_ptr<Texture> make_texture(TexelFormat format, const Extent& size, bool is_3d) override;
  std::unique_ptr<Executable> compile(const ShaderSource& source) override;
  void flush() override { gl_.Flush(); }
  void finish() override;

 protected:
  GlDriver(std::unique_ptr<Context> context, Stage stage);

  /// All but the limits of one stage.
  [[nodiscard]] Capabilities common_capabilities() const;
  /// The version line and precisions of a shader in this context's dialect.
  [[nodiscard]] std::string preamble() const;
  void bind_texture(GLint unit, const GlTexture& texture) const;
  /// `texels` is an offset if a pixel unpack buffer is bound.
  void store_texels(Texture& texture, const Subgrid& box, const void* texels, std::size_t row_bytes) const;

  [[nodiscard]] Dialect dialect() const;

  const std::unique_ptr<Context> context_;
  const GladGLContext& gl_;
  const Stage stage_;
  Staging staging_;
};

}  // namespace kernelc::runtime::gl
