// A display is shared by the whole process and is not counted, so none is ever terminated, and EGL stays loaded.
#include "gl/context.hpp"

#include <fmt/format.h>

#include <mutex>

namespace kernelc::runtime::gl {

namespace {

constexpr const char* remedy =
    "install your GPU's OpenGL driver, or Mesa's software renderer (on Debian and Ubuntu: "
    "apt install libegl1 libegl-mesa0 libgl1-mesa-dri)";

struct Version {
  int number = 0;  ///< 43 is 4.3.
  bool es = false;
};

constexpr int compute_version = 43;

/// Newest first, since a driver may give exactly the version that it is asked for.
std::vector<Version> versions_for(const DeviceOptions& options) {
  constexpr Version es{30, true};
  if (options.gl == GlVersion::gl_3_3) return {{33}};
  if (options.gl == GlVersion::es_3_0) return {es};
  if (options.backend == Backend::compute) return {{45}, {44}, {compute_version}};
  return {{45}, {44}, {compute_version}, {41}, {40}, {33}, es};
}

Dialect dialect_for(Version version, const DeviceOptions& options) {
  if (version.es) return Dialect::glsl_es_300;
  const bool may_compute = options.backend != Backend::fragment && !options.rgba8;
  if (may_compute && version.number >= compute_version) return Dialect::glsl_430;
  return version.number >= 40 ? Dialect::glsl_400 : Dialect::glsl_330;
}

std::vector<EGLDeviceEXT> find_devices() {
  if (kernelc_gladLoaderLoadEGL(EGL_NO_DISPLAY) == 0)
    throw DeviceError(fmt::format("cannot load libEGL.so.1; {}", remedy));
  EGLint count = 0;
  std::vector<EGLDeviceEXT> handles(64);
  const bool can_list = eglQueryDevicesEXT != nullptr && eglGetPlatformDisplayEXT != nullptr;
  if (!can_list || eglQueryDevicesEXT(std::ssize(handles), handles.data(), &count) == EGL_FALSE || count == 0) {
    throw DeviceError(fmt::format("EGL finds no graphics driver; {}", remedy));
  }
  handles.resize(count);
  return handles;
}

EGLDisplay initialise(int device) {
  // glad's EGL functions are globals. Those past EGL 1.0 are loaded from the first display, before any is used.
  static std::mutex mutex;
  static bool loaded = false;
  EGLDeviceEXT handle = egl_devices().at(device);
  const std::lock_guard lock(mutex);
  EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, handle, nullptr);
  if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == EGL_FALSE) {
    throw DeviceError(
        fmt::format("the driver of GL device {} does not start (EGL error {:#x}); {}", device, eglGetError(), remedy));
  }
  loaded = loaded || kernelc_gladLoaderLoadEGL(display) >= GLAD_MAKE_VERSION(1, 4);
  if (!loaded) throw DeviceError(fmt::format("GL device {} has an EGL older than 1.4; {}", device, remedy));
  return display;
}

EGLContext create(EGLDisplay display, Version version, bool reports_resets) {
  if (eglBindAPI(version.es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) == EGL_FALSE) return EGL_NO_CONTEXT;
  std::vector<EGLint> attributes{EGL_CONTEXT_MAJOR_VERSION, version.number / 10, EGL_CONTEXT_MINOR_VERSION,
                                 version.number % 10};
  if (!version.es) {
    attributes.insert(attributes.end(), {EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT});
  }
  if (reports_resets) {
    attributes.insert(attributes.end(), {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET});
  }
  attributes.push_back(EGL_NONE);
  return eglCreateContext(display, nullptr, EGL_NO_CONTEXT, attributes.data());
}

std::string requirement(std::span<const Version> versions) {
  const Version oldest = versions.back();
  if (oldest.es) return versions.size() == 1 ? "OpenGL ES 3.0" : "OpenGL 3.3 or OpenGL ES 3.0";
  return oldest.number == 33 ? "OpenGL 3.3" : "OpenGL 4.3, which the compute back end needs (fragment needs only 3.3)";
}

}  // namespace

const std::vector<EGLDeviceEXT>& egl_devices() {
  static const std::vector<EGLDeviceEXT> devices = find_devices();
  return devices;
}

Context::Context(int number, const DeviceOptions& options) : device(number), display_(initialise(number)) {
  const std::vector<Version> versions = versions_for(options);
  for (const Version version : versions) {
    dialect = dialect_for(version, options);
    context_ = create(display_, version, true);
    if (context_ == EGL_NO_CONTEXT) context_ = create(display_, version, false);
    if (context_ != EGL_NO_CONTEXT) break;
  }
  if (context_ == EGL_NO_CONTEXT) {
    eglReleaseThread();
    throw DeviceError(fmt::format("GL device {} lacks {}; for a newer one, {}", device, requirement(versions), remedy));
  }
  const auto load = is_es() ? kernelc_gladLoadGLES2Context : kernelc_gladLoadGLContext;
  if (eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE ||
      load(&gl, eglGetProcAddress) == 0) {
    eglDestroyContext(display_, context_);
    eglReleaseThread();
    throw DeviceError(fmt::format("GL device {} cannot run without a window; {}", device, remedy));
  }
  // Before GL 4.5, it has the name of whichever extension brings it.
  for (const auto older : {gl.GetGraphicsResetStatusKHR, gl.GetGraphicsResetStatusARB, gl.GetGraphicsResetStatusEXT}) {
    if (gl.GetGraphicsResetStatus == nullptr) gl.GetGraphicsResetStatus = older;
  }
}

Context::~Context() {
  gl.Finish();
  // Destroying a context waits for its compiles too, so one with a compile that seems stuck is leaked.
  constexpr double patience_seconds = 0.5;
  for (const auto started = Clock::now(); !discarded_programs_.empty() && seconds_since(started) < patience_seconds;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    delete_finished_programs();
  }
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  if (discarded_programs_.empty()) eglDestroyContext(display_, context_);
  eglReleaseThread();
}

bool Context::is_compiling(GLuint program) const {
  GLint is_done = GL_TRUE;
  if (gl.KHR_parallel_shader_compile != 0) gl.GetProgramiv(program, GL_COMPLETION_STATUS_KHR, &is_done);
  return is_done == GL_FALSE;
}

void Context::discard_program(GLuint program) {
  discarded_programs_.push_back(program);
  delete_finished_programs();
}

void Context::delete_finished_programs() {
  std::erase_if(discarded_programs_, [&](GLuint program) {
    if (is_compiling(program)) return false;
    gl.DeleteProgram(program);
    return true;
  });
}

int Context::integer(GLenum name) const {
  GLint value = 0;
  gl.GetIntegerv(name, &value);
  return value;
}

std::string Context::text(GLenum name) const {
  const GLubyte* value = gl.GetString(name);
  return value != nullptr ? reinterpret_cast<const char*>(value) : "";
}

bool Context::has_extension(std::string_view name) const {
  for (int i = integer(GL_NUM_EXTENSIONS); i-- > 0;) {
    if (name == reinterpret_cast<const char*>(gl.GetStringi(GL_EXTENSIONS, i))) return true;
  }
  return false;
}

void Context::check() {
  if (failure_ == GL_NO_ERROR) failure_ = gl.GetError();
  // A driver may notice a reset only when it is asked this.
  if (failure_ == GL_NO_ERROR && gl.GetGraphicsResetStatus != nullptr && gl.GetGraphicsResetStatus() != GL_NO_ERROR)
    failure_ = GL_CONTEXT_LOST;
  if (failure_ == GL_NO_ERROR) return;
  if (failure_ != GL_CONTEXT_LOST && failure_ != GL_OUT_OF_MEMORY) {
    throw InternalError(fmt::format("OpenGL gave error {:#x}", failure_));
  }
  throw DeviceError(fmt::format("{}, and this device's arrays are lost; make a new device",
                                failure_ == GL_CONTEXT_LOST ? "the GPU was reset" : "a run found no memory"));
}

void Context::allocate(std::size_t bytes, const std::function<void()>& commands) {
  check();
  commands();
  const GLenum error = gl.GetError();
  if (error != GL_OUT_OF_MEMORY) {
    failure_ = error;
    return check();
  }
  // The commands after the one that failed may have left errors of other kinds.
  do {
    failure_ = gl.GetError();
  } while (failure_ != GL_NO_ERROR && failure_ != GL_CONTEXT_LOST);
  throw OutOfMemory(fmt::format("out of device memory: there is no room for {} more bytes", bytes));
}

}  // namespace kernelc::runtime::gl
