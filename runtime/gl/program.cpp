#include "gl/program.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace kernelc::runtime::gl {

namespace {

constexpr const char* vertex_body = R"(
void main() { gl_Position = vec4(float(gl_VertexID & 1) * 2.0 - 1.0, float(gl_VertexID & 2) - 1.0, 0.0, 1.0); }
)";

void set_uniform(const GladGLContext& gl, GLint location, Uniform::Type type, std::uint64_t bits) {
  const auto low = static_cast<std::uint32_t>(bits);
  switch (type) {
    case Uniform::Type::i32: return gl.Uniform1i(location, std::bit_cast<GLint>(low));
    case Uniform::Type::u32: return gl.Uniform1ui(location, low);
    case Uniform::Type::f32: return gl.Uniform1f(location, std::bit_cast<float>(low));
    case Uniform::Type::f64: return gl.Uniform1d(location, std::bit_cast<double>(bits));
    case Uniform::Type::two_words: return gl.Uniform2ui(location, low, static_cast<GLuint>(bits >> 32));
  }
}

}  // namespace

GlProgram::GlProgram(Context& context, Stage stage, const std::string& preamble, const ShaderSource& source)
    : rgba8(source.rgba8),
      context_(context),
      gl_(context.gl),
      reflection_(source.reflection),
      stage_(stage),
      name_(gl_.CreateProgram()) {
  from_binary = load_binary(source.binary);
  if (from_binary) return;
  if (stage == Stage::fragment) attach(GL_VERTEX_SHADER, preamble + vertex_body);
  attach(stage == Stage::fragment ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER, source.text);
  if (gl_.ProgramParameteri != nullptr) gl_.ProgramParameteri(name_, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
  gl_.LinkProgram(name_);
}

GlProgram::~GlProgram() { gl_.DeleteProgram(name_); }

void GlProgram::attach(GLenum type, const std::string& text) {
  const GLuint shader = shaders_.emplace_back(gl_.CreateShader(type));
  const char* characters = text.c_str();
  gl_.ShaderSource(shader, 1, &characters, nullptr);
  gl_.CompileShader(shader);
  gl_.AttachShader(name_, shader);
  gl_.DeleteShader(shader);  // It lives on while it is attached.
}

// A stored binary is its format's number, and then the driver's bytes.
bool GlProgram::load_binary(const std::string& binary) {
  GLint format = 0;
  if (binary.size() <= sizeof format || gl_.ProgramBinary == nullptr) return false;
  std::memcpy(&format, binary.data(), sizeof format);
  std::vector<GLint> formats(context_.integer(GL_NUM_PROGRAM_BINARY_FORMATS));
  if (!formats.empty()) gl_.GetIntegerv(GL_PROGRAM_BINARY_FORMATS, formats.data());
  if (std::ranges::count(formats, format) == 0) return false;
  gl_.ProgramBinary(name_, format, &binary[sizeof format], static_cast<GLsizei>(binary.size() - sizeof format));
  return parameter(GL_LINK_STATUS) == GL_TRUE;
}

std::string GlProgram::binary() {
  if (gl_.GetProgramBinary == nullptr || context_.integer(GL_NUM_PROGRAM_BINARY_FORMATS) == 0) return {};
  const GLint length = parameter(GL_PROGRAM_BINARY_LENGTH);
  if (length <= 0) return {};
  GLenum format = 0;
  std::string binary(sizeof format + length, '\0');
  gl_.GetProgramBinary(name_, length, nullptr, &format, &binary[sizeof format]);
  std::memcpy(binary.data(), &format, sizeof format);
  return binary;
}

GLint GlProgram::parameter(GLenum name) const {
  GLint value = 0;
  gl_.GetProgramiv(name_, name, &value);
  return value;
}

bool GlProgram::ready() { return gl_.KHR_parallel_shader_compile == 0 || parameter(GL_COMPLETION_STATUS_KHR) != 0; }

std::string GlProgram::log() const {
  constexpr GLsizei capacity = 16384;
  std::string text(capacity, '\0');
  GLsizei length = 0;
  GLint compiled = GL_TRUE;
  gl_.GetShaderiv(shaders_.back(), GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_TRUE) {
    gl_.GetProgramInfoLog(name_, capacity, &length, text.data());
  } else {
    gl_.GetShaderInfoLog(shaders_.back(), capacity, &length, text.data());
  }
  text.resize(length);
  return text;
}

void GlProgram::finish() {
  if (parameter(GL_LINK_STATUS) != GL_TRUE) {
    context_.check();
    throw ShaderRejected(log());
  }
  for (const GLuint shader : std::exchange(shaders_, {})) gl_.DetachShader(name_, shader);
  for (const Uniform& uniform : reflection_.uniforms) {
    uniforms_.push_back({.location = gl_.GetUniformLocation(name_, uniform.name.c_str())});
  }
  gl_.UseProgram(name_);
  GLint unit = 0;
  for (const Binding& binding : reflection_.bindings) {
    if (takes_unit(binding, stage_)) gl_.Uniform1i(gl_.GetUniformLocation(name_, binding.name.c_str()), unit++);
  }
}

void GlProgram::use(std::span<const std::uint64_t> uniforms) {
  gl_.UseProgram(name_);
  for (std::size_t i = 0; i < uniforms.size(); ++i) {
    if (std::exchange(uniforms_[i].bits, uniforms[i]) == uniforms[i]) continue;
    set_uniform(gl_, uniforms_[i].location, reflection_.uniforms[i].type, uniforms[i]);
  }
}

}  // namespace kernelc::runtime::gl
