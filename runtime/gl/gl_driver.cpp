#include "gl/gl_driver.hpp"

#include <algorithm>
#include <array>

namespace kernelc::runtime::gl {

namespace {

PixelFormat pixel_format(TexelFormat format) {
  if (format == TexelFormat::f32) return {GL_R32F, GL_RED, GL_FLOAT, bytes_of(format)};
  if (format == TexelFormat::f16) return {GL_R16F, GL_RED, GL_HALF_FLOAT, bytes_of(format)};
  return {GL_R8, GL_RED, GL_UNSIGNED_BYTE, bytes_of(format)};
}

/// A virtual machine gives its host's renderer in capitals, and the last name is Direct3D's software renderer.
bool names_software(const std::string& renderer) {
  return std::ranges::any_of(std::array{"llvmpipe", "softpipe", "SwiftShader", "LLVMPIPE", "Basic Render Driver"},
                             [&](const char* name) { return renderer.find(name) != std::string::npos; });
}

}  // namespace

GlTexture::GlTexture(Context& context, GLenum kind, const PixelFormat& format, const Extent& size, GLint filter)
    : name(context.gl.GenTextures, context.gl.DeleteTextures), target(kind), pixels(format) {
  const GladGLContext& gl = context.gl;
  gl.BindTexture(target, name);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}) {
    gl.TexParameteri(target, wrap, GL_CLAMP_TO_EDGE);
  }
  gl.TexParameteri(target, GL_TEXTURE_MIN_FILTER, filter);
  gl.TexParameteri(target, GL_TEXTURE_MAG_FILTER, filter);
  gl.TexParameteri(target, GL_TEXTURE_MAX_LEVEL, 0);
  // A driver may put the allocation off until the first use, when its failure could not be placed.
  constexpr std::array<GLuint, 4> texel{};
  context.allocate(volume(size) * format.bytes, [&] {
    if (target == GL_TEXTURE_3D) {
      gl.TexImage3D(target, 0, format.internal, size[0], size[1], size[2], 0, format.format, format.type, nullptr);
      gl.TexSubImage3D(target, 0, 0, 0, 0, 1, 1, 1, format.format, format.type, texel.data());
    } else {
      gl.TexImage2D(target, 0, format.internal, size[0], size[1], 0, format.format, format.type, nullptr);
      gl.TexSubImage2D(target, 0, 0, 0, 1, 1, format.format, format.type, texel.data());
    }
  });
}

GlDriver::GlDriver(std::unique_ptr<Context> context, Stage stage)
    : context_(std::move(context)),
      gl_(context_->gl),
      stage_(stage),
      staging_(*context_, stage == Stage::compute && gl_.BufferStorage != nullptr) {
  // Any number of threads: a tuned shader then compiles while the plain one runs.
  if (gl_.KHR_parallel_shader_compile != 0) gl_.MaxShaderCompilerThreadsKHR(~GLuint{0});
}

Dialect GlDriver::dialect() const {
  const Version version = context_->version();
  if (stage_ == Stage::compute) return Dialect::glsl_430;
  if (version.es) return Dialect::glsl_es_300;
  return version.number >= 40 ? Dialect::glsl_400 : Dialect::glsl_330;
}

std::string GlDriver::preamble() const {
  if (dialect() != Dialect::glsl_es_300) return dialect() == Dialect::glsl_330 ? "#version 330\n" : "#version 400\n";
  return "#version 300 es\nprecision highp float;\nprecision highp int;\nprecision highp usampler2D;\n";
}

Capabilities GlDriver::common_capabilities() const {
  DeviceInfo info{.number = context_->device(),
                  .name = context_->text(GL_RENDERER),
                  .driver = context_->text(GL_VERSION),
                  .backend = stage_ == Stage::compute ? Backend::compute : Backend::fragment};
  if (!context_->version().es) info.driver.insert(0, "OpenGL ");
  info.software = names_software(info.name);
  info.limits = {.texture_2d = context_->integer(GL_MAX_TEXTURE_SIZE),
                 .texture_3d = context_->integer(GL_MAX_3D_TEXTURE_SIZE),
                 .filters_f32 = !context_->version().es || context_->has_extension("GL_OES_texture_float_linear")};
  const Target target{.dialect = dialect(), .stage = stage_, .machine = {.is_cpu = info.software}};
  return {.info = std::move(info), .target = target, .transfer_bytes = Staging::capacity};
}

std::unique_ptr<Texture> GlDriver::make_texture(TexelFormat format, const Extent& size, bool is_3d) {
  return std::make_unique<GlTexture>(*context_, is_3d ? GL_TEXTURE_3D : GL_TEXTURE_2D, pixel_format(format), size,
                                     GL_LINEAR);
}

void GlDriver::store_texels(Texture& texture, const Subgrid& box, const void* texels, std::size_t row_bytes) const {
  const auto& to = static_cast<GlTexture&>(texture);
  const auto& [first, count] = box;
  gl_.BindTexture(to.target, to.name);
  gl_.PixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<GLint>(row_bytes / to.pixels.bytes));
  if (to.target == GL_TEXTURE_3D) {
    gl_.TexSubImage3D(to.target, 0, first[0], first[1], first[2], count[0], count[1], count[2], to.pixels.format,
                      to.pixels.type, texels);
  } else {
    gl_.TexSubImage2D(to.target, 0, first[0], first[1], count[0], count[1], to.pixels.format, to.pixels.type, texels);
  }
  gl_.PixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void GlDriver::bind_texture(GLint unit, const GlTexture& texture) const {
  gl_.ActiveTexture(GL_TEXTURE0 + unit);
  gl_.BindTexture(texture.target, texture.name);
}

std::unique_ptr<Executable> GlDriver::compile(const ShaderSource& source) {
  return std::make_unique<GlProgram>(*context_, stage_, preamble(), source);
}

void GlDriver::finish() {
  gl_.Finish();
  context_->check();
}

}  // namespace kernelc::runtime::gl
