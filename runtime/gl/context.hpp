// A headless GL context, from EGL's devices.
#pragma once

#include <glad/egl.h>
#include <glad/gl.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/driver.hpp"

namespace kernelc::runtime::gl {

struct EglDevice {
  EGLDeviceEXT handle = nullptr;
  /// Mesa's device of last resort. It is usually a CPU, but under WSL 2 it is the real GPU.
  bool is_fallback = false;
};

/// At least one. Throws DeviceError, which says what to install.
const std::vector<EglDevice>& egl_devices();

struct Version {
  int number = 0;  ///< 43 is 4.3.
  bool es = false;
};

/// Current on the thread that made it, until that thread destroys it.
class Context : public NonCopyable {
 public:
  /// Takes the first of `versions` that the device has. Throws DeviceError.
  Context(int device, std::span<const Version> versions);
  ~Context() override;

  [[nodiscard]] int device() const { return device_; }
  /// The one that was asked for, which the driver's may exceed.
  [[nodiscard]] Version version() const { return version_; }
  [[nodiscard]] int integer(GLenum name) const;
  [[nodiscard]] std::string text(GLenum name) const;
  [[nodiscard]] bool has_extension(std::string_view name) const;

  /// Throws if any command has failed. There is no telling which arrays that spoiled, so every later check throws too.
  void check();
  /// Runs commands that take `bytes` of memory. Throws OutOfMemory, after which the context is still sound.
  void allocate(std::size_t bytes, const std::function<void()>& commands);

  GladGLContext gl{};

 private:
  int device_;
  Version version_;
  EGLDisplay display_;
  EGLContext context_ = EGL_NO_CONTEXT;
  GLenum failure_ = GL_NO_ERROR;
};

/// Owns a buffer, a texture, a framebuffer or a vertex array.
class Object {
 public:
  using Generate = void (*)(GLsizei, GLuint*);
  using Delete = void (*)(GLsizei, const GLuint*);

  Object(Generate generate, Delete destroy) : destroy_(destroy) { generate(1, &name_); }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() { destroy_(1, &name_); }

  operator GLuint() const { return name_; }

 private:
  Delete destroy_;
  GLuint name_ = 0;
};

}  // namespace kernelc::runtime::gl
