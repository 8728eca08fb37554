// GL drivers that the test machine does not have, made by replacing a few of its own driver's functions.

#include <glad/egl.h>
#include <glad/gl.h>

#include <atomic>
#include <map>
#include <string>
#include <string_view>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

namespace {

using Function = __eglMustCastToProperFunctionPointerType;
using Replacements = std::map<std::string_view, Function>;

PFNEGLGETPROCADDRESSPROC find_real = nullptr;

template <class Pointer>
Pointer real(const char* name) {
  return reinterpret_cast<Pointer>(find_real(name));
}

template <class Pointer>
Function erased(Pointer function) {
  return reinterpret_cast<Function>(function);
}

/// A context looks its functions up once, as it opens.
Device open_with(Replacements replacements, const DeviceOptions& options) {
  static Replacements current;
  current = std::move(replacements);
  shared_device(Backend::compute);  // This loads EGL.
  find_real = eglGetProcAddress;
  eglGetProcAddress = [](const char* name) { return current.contains(name) ? current[name] : find_real(name); };
  Device device(options);
  eglGetProcAddress = find_real;
  return device;
}

std::atomic<GLenum> reset_status = GL_NO_ERROR;

/// A driver reports a reset only until it has recovered.
GLenum take_reset_status() { return reset_status.exchange(GL_NO_ERROR); }

std::string renderer;
std::atomic<int> finishes = 0;

const GLubyte* get_string(GLenum name) {
  if (name == GL_RENDERER) return reinterpret_cast<const GLubyte*>(renderer.c_str());
  return real<PFNGLGETSTRINGPROC>("glGetString")(name);
}

const GLubyte* get_string_as_nvidia(GLenum name) {
  return name == GL_VENDOR ? reinterpret_cast<const GLubyte*>("NVIDIA Corporation") : get_string(name);
}

void finish_and_count() {
  ++finishes;
  real<PFNGLFINISHPROC>("glFinish")();
}

/// Gives every shader an fma that rounds floats once, and doubles twice.
void shader_source(GLuint shader, GLsizei /*count*/, const GLchar* const* texts, const GLint* /*lengths*/) {
  std::string text = *texts;
  text.insert(text.find('\n') + 1, R"(
float mockFma(float a, float b, float c) { precise double sum = double(a) * double(b) + double(c); return float(sum); }
double mockFma(double a, double b, double c) { precise double sum = a * b + c; return sum; }
#define fma mockFma
)");
  const GLchar* characters = text.c_str();
  real<PFNGLSHADERSOURCEPROC>("glShaderSource")(shader, 1, &characters, nullptr);
}

}  // namespace

TEST_CASE("a reset that glGetError does not report still fails every later wait") {
  DeviceOptions options = options_for(GENERATE(Backend::compute, Backend::fragment));
  const char* name = GENERATE("glGetGraphicsResetStatus", "glGetGraphicsResetStatusARB");
  Replacements replacements{{name, erased(take_reset_status)}};
  // An older driver has only an extension's function.
  for (const char* newer : {"glGetGraphicsResetStatus", "glGetGraphicsResetStatusKHR"})
    replacements.emplace(newer, nullptr);
  const Device device = open_with(replacements, options);
  const Array a = device.upload(counting<float>(4));
  CHECK(a.download<float>() == counting<float>(4));

  reset_status = GL_INNOCENT_CONTEXT_RESET;
  CHECK_THROWS_WITH(a.download<float>(), has_text("the GPU was reset"));
  CHECK_THROWS_AS(a.download<float>(), DeviceError);
}

TEST_CASE("the renderer's name says whether a device is a CPU, and EGL's software device may be a GPU") {
  const auto [name, is_software] = GENERATE(std::pair("D3D12 (NVIDIA GeForce RTX 3080)", false),
                                            std::pair("D3D12 (Microsoft Basic Render Driver)", true));
  renderer = name;
  DeviceOptions options = options_for(Backend::compute);
  const Device device = open_with({{"glGetString", erased(get_string)}}, options);
  CHECK(device.info().software == is_software);
  if (!is_software) CHECK_FALSE(device.target().features.exact_division);
}

TEST_CASE("on NVIDIA, a wait for runs alone polls a flag, and one for a transfer finishes") {
  renderer = "NVIDIA H100";
  // With a flush that waits, the flag has always arrived at the first look.
  shared_device(Backend::compute);
  const Device device = open_with({{"glGetString", erased(get_string_as_nvidia)},
                                   {"glFlush", eglGetProcAddress("glFinish")},
                                   {"glFinish", erased(finish_and_count)}},
                                  options_for(Backend::compute));
  const Kernel increment = device.compile("function f(a) { return a[this.thread.x] + 1; }");
  finishes = 0;
  Array a = increment(device.upload(counting<float>(4)));
  device.wait();
  CHECK(finishes == 1);
  for (int run = 0; run < 3; ++run) {
    a = increment(a);
    a.wait();
  }
  CHECK(finishes == 1);
  CHECK(a.download<float>() == counting<float>(4, 4));
}

TEST_CASE("whole quotients are exact on a GPU that fuses floats and not doubles") {
  renderer = "Intel(R) Xe Graphics";
  const Device device = open_with({{"glGetString", erased(get_string)}, {"glShaderSource", erased(shader_source)}},
                                  options_for(Backend::compute));
  REQUIRE(device.target().features.fused_multiply_add);
  CHECK_FALSE(device.target().features.fused_double_multiply_add);

  constexpr int side = 128;
  const Kernel misses = device.compile(
      "function f(a) { const q = a[this.thread.x], b = a[this.thread.y]; return Math.floor(q * b / b) !== q ? 1 : 0; }",
      {.precision = Precision::double_, .result = Element::i32});
  CHECK(misses(Grid{side, side}, device.upload(counting<double>(side, 1))).download<int>() ==
        std::vector<int>(side * side));
}
