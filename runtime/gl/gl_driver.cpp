#include "gl/gl_driver.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace kernelc::runtime::gl {

namespace {

PixelFormat pixel_format(Element texel) {
  if (texel == Element::f32) return {GL_R32F, GL_RED, GL_FLOAT, 4};
  if (texel == Element::f16) return {GL_R16F, GL_RED, GL_HALF_FLOAT, 2};
  return {GL_R8, GL_RED, GL_UNSIGNED_BYTE, 1};
}

/// A virtual machine gives its host's renderer in capitals, and the last name is Direct3D's software renderer.
bool names_software(const std::string& renderer) {
  return std::ranges::any_of(std::array{"llvmpipe", "softpipe", "SwiftShader", "LLVMPIPE", "Basic Render Driver"},
                             [&](const char* name) { return renderer.find(name) != std::string::npos; });
}

}  // namespace

GlTexture::GlTexture(Context& context, GLenum kind, const PixelFormat& format, const Extent& size, GLint filter)
    : gl(context.gl), target(kind), pixels(format) {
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
    } else {
      gl.TexImage2D(target, 0, format.internal, size[0], size[1], 0, format.format, format.type, nullptr);
    }
    store({}, texel.data());
  });
}

void GlTexture::store(const Subgrid& part, const void* texels, std::size_t row_bytes) const {
  const auto& [first, count] = part;
  gl.BindTexture(target, name);
  gl.PixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<GLint>(row_bytes / pixels.bytes));
  if (target == GL_TEXTURE_3D) {
    gl.TexSubImage3D(target, 0, first[0], first[1], first[2], count[0], count[1], count[2], pixels.format, pixels.type,
                     texels);
  } else {
    gl.TexSubImage2D(target, 0, first[0], first[1], count[0], count[1], pixels.format, pixels.type, texels);
  }
}

void GlTexture::bind(GLuint unit) const {
  gl.ActiveTexture(GL_TEXTURE0 + unit);
  gl.BindTexture(target, name);
}

Capabilities GlDriver::common_capabilities() const {
  DeviceInfo info{.number = context_->device,
                  .name = context_->text(GL_RENDERER),
                  .driver = context_->text(GL_VERSION),
                  .backend = context_->stage() == Stage::compute ? Backend::compute : Backend::fragment};
  if (!context_->is_es()) info.driver.insert(0, "OpenGL ");
  info.software = names_software(info.name);
  info.limits = {.texture_2d = context_->integer(GL_MAX_TEXTURE_SIZE),
                 .texture_3d = context_->integer(GL_MAX_3D_TEXTURE_SIZE),
                 .filters_f32 = !context_->is_es() || context_->has_extension("GL_OES_texture_float_linear")};
  if (!info.software && context_->has_extension("GL_NVX_gpu_memory_info")) {
    constexpr GLenum total_available_kibibytes = 0x9048;
    info.limits.memory_bytes = std::int64_t{context_->integer(total_available_kibibytes)} << 10;
  }
  return {.info = std::move(info), .target = {.dialect = context_->dialect, .stage = context_->stage()}};
}

std::unique_ptr<Texture> GlDriver::make_texture(Element texel, const Extent& size, bool is_3d) {
  return std::make_unique<GlTexture>(*context_, is_3d ? GL_TEXTURE_3D : GL_TEXTURE_2D, pixel_format(texel), size,
                                     GL_LINEAR);
}

void GlDriver::finish() {
  gl_.Finish();
  context_->check();
}

}  // namespace kernelc::runtime::gl

std::vector<kernelc::runtime::Adapter> kernelc::runtime::gl_adapters() {
  std::vector<Adapter> adapters;
  for (EGLDeviceEXT device : gl::egl_devices()) {
    // Mesa's software device is usually a CPU, but under WSL 2 it is the real GPU.
    const char* extensions =
        eglQueryDeviceStringEXT != nullptr ? eglQueryDeviceStringEXT(device, EGL_EXTENSIONS) : nullptr;
    const bool is_last_resort = extensions != nullptr && std::strstr(extensions, "EGL_MESA_device_software") != nullptr;
    const auto open = [number = static_cast<int>(adapters.size())](const DeviceOptions& options) {
      auto context = std::make_unique<gl::Context>(number, options);
      if (context->stage() == Stage::compute) return gl::make_compute_driver(std::move(context));
      return gl::make_fragment_driver(std::move(context), options.rgba8);
    };
    adapters.push_back({is_last_resort, open});
  }
  return adapters;
}
