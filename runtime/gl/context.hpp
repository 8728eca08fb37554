// A headless GL context, from EGL's devices.
#pragma once

#include <glad/egl.h>
#include <glad/gl.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/driver.hpp"

namespace kernelc::runtime::gl {

/// At least one. Throws DeviceError, which says what to install.
const std::vector<EGLDeviceEXT>& egl_devices();

/// Current on the thread that made it, until that thread destroys it.
class Context : public NonCopyable {
 public:
  /// Takes the newest version of GL that the device has and the options allow. Throws DeviceError.
  Context(int number, const DeviceOptions& options);
  ~Context() override;

  [[nodiscard]] Stage stage() const { return dialect == Dialect::glsl_430 ? Stage::compute : Stage::fragment; }
  [[nodiscard]] bool is_es() const { return dialect == Dialect::glsl_es_300; }
  [[nodiscard]] int integer(GLenum name) const;
  [[nodiscard]] std::string text(GLenum name) const;
  [[nodiscard]] bool has_extension(std::string_view name) const;

  /// Throws if any command has failed. There is no telling which arrays that spoiled, so every later check throws too.
  void check();
  /// Runs commands that take `bytes` of memory. Throws OutOfMemory, after which the context is still sound.
  void allocate(std::size_t bytes, const std::function<void()>& commands);

  [[nodiscard]] bool is_compiling(GLuint program) const;
  /// Deleting a program waits for its compile, which may never end. So one that is not done is deleted later, if ever.
  void discard_program(GLuint program);

  GladGLContext gl{};
  const int device;
  Dialect dialect{};  ///< That of the version that was asked for, which the driver's may exceed.

 private:
  void delete_finished_programs();

  std::vector<GLuint> discarded_programs_;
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
