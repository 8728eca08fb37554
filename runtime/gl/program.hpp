// A GL program, with its uniforms and the units of its textures.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "gl/context.hpp"

namespace kernelc::runtime::gl {

class GlProgram final : public Executable {
 public:
  GlProgram(Context& context, const ShaderSource& source)
      : rgba8(source.rgba8), context_(context), reflection_(source.reflection) {
    from_binary = load_binary(source.binary);
    if (from_binary) return;
    const bool draws = context.stage() == Stage::fragment;
    if (draws) attach(GL_VERTEX_SHADER, std::string(glsl_preamble(context.dialect)) + vertex_body);
    attach(draws ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER, source.text);
    if (gl_.ProgramParameteri != nullptr) gl_.ProgramParameteri(name_, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    gl_.LinkProgram(name_);
  }

  ~GlProgram() override { context_.discard_program(name_); }

  bool ready() override { return !context_.is_compiling(name_); }

  void finish() override {
    if (parameter(GL_LINK_STATUS) != GL_TRUE) {
      context_.check();
      throw ShaderRejected(log());
    }
    for (const GLuint shader : std::exchange(shaders_, {})) gl_.DetachShader(name_, shader);
    for (const Uniform& uniform : reflection_.uniforms) {
      uniforms_.push_back({.location = gl_.GetUniformLocation(name_, uniform.name.c_str())});
    }
    gl_.UseProgram(name_);
    GLint unit = 0;  // Texture units are given out in the order of the bindings.
    for (const Binding& binding : reflection_.bindings) {
      const bool is_texture = context_.stage() == Stage::fragment || binding.kind == Binding::Kind::sampled ||
                              binding.kind == Binding::Kind::texels;
      if (is_texture) gl_.Uniform1i(gl_.GetUniformLocation(name_, binding.name.c_str()), unit++);
    }
  }

  /// Its format's number, and then the driver's bytes.
  std::string binary() override {
    if (gl_.GetProgramBinary == nullptr || context_.integer(GL_NUM_PROGRAM_BINARY_FORMATS) == 0) return {};
    const GLint length = parameter(GL_PROGRAM_BINARY_LENGTH);
    if (length <= 0) return {};
    GLenum format = 0;
    std::string binary(sizeof format + length, '\0');
    gl_.GetProgramBinary(name_, length, nullptr, &format, &binary[sizeof format]);
    std::memcpy(binary.data(), &format, sizeof format);
    return binary;
  }

  /// Makes it current, and sets the reflection's uniforms.
  void use(std::span<const std::uint64_t> uniforms) {
    gl_.UseProgram(name_);
    for (std::size_t i = 0; i < uniforms.size(); ++i) {
      if (std::exchange(uniforms_[i].bits, uniforms[i]) == uniforms[i]) continue;
      set_uniform(uniforms_[i].location, reflection_.uniforms[i].type, uniforms[i]);
    }
  }

  const bool rgba8;

 private:
  /// It covers the viewport with a strip of four vertices.
  static constexpr const char* vertex_body = R"(
void main() { gl_Position = vec4(float(gl_VertexID & 1) * 2.0 - 1.0, float(gl_VertexID & 2) - 1.0, 0.0, 1.0); }
)";

  bool load_binary(const std::string& binary) {
    GLint format = 0;
    if (binary.size() <= sizeof format || gl_.ProgramBinary == nullptr) return false;
    std::memcpy(&format, binary.data(), sizeof format);
    std::vector<GLint> formats(context_.integer(GL_NUM_PROGRAM_BINARY_FORMATS));
    if (!formats.empty()) gl_.GetIntegerv(GL_PROGRAM_BINARY_FORMATS, formats.data());
    if (std::ranges::count(formats, format) == 0) return false;
    gl_.ProgramBinary(name_, format, &binary[sizeof format], static_cast<GLsizei>(binary.size() - sizeof format));
    return parameter(GL_LINK_STATUS) == GL_TRUE;
  }

  void attach(GLenum type, const std::string& text) {
    const GLuint shader = shaders_.emplace_back(gl_.CreateShader(type));
    const char* characters = text.c_str();
    gl_.ShaderSource(shader, 1, &characters, nullptr);
    gl_.CompileShader(shader);
    gl_.AttachShader(name_, shader);
    gl_.DeleteShader(shader);  // It lives on while it is attached.
  }

  [[nodiscard]] GLint parameter(GLenum name) const {
    GLint value = 0;
    gl_.GetProgramiv(name_, name, &value);
    return value;
  }

  [[nodiscard]] std::string log() const {
    std::array<char, 16384> text{};
    GLint compiled = GL_TRUE;
    gl_.GetShaderiv(shaders_.back(), GL_COMPILE_STATUS, &compiled);
    if (compiled == GL_TRUE) {
      gl_.GetProgramInfoLog(name_, text.size(), nullptr, text.data());
    } else {
      gl_.GetShaderInfoLog(shaders_.back(), text.size(), nullptr, text.data());
    }
    return text.data();
  }

  void set_uniform(GLint location, Uniform::Type type, std::uint64_t bits) const {
    const auto low = static_cast<std::uint32_t>(bits);
    switch (type) {
      case Uniform::Type::i32: return gl_.Uniform1i(location, std::bit_cast<GLint>(low));
      case Uniform::Type::u32: return gl_.Uniform1ui(location, low);
      case Uniform::Type::f32: return gl_.Uniform1f(location, std::bit_cast<float>(low));
      case Uniform::Type::f64: return gl_.Uniform1d(location, std::bit_cast<double>(bits));
      case Uniform::Type::two_words: return gl_.Uniform2ui(location, low, static_cast<GLuint>(bits >> 32));
    }
  }

  struct Slot {
    GLint location = -1;
    std::optional<std::uint64_t> bits;  ///< What it holds now.
  };

  Context& context_;
  const GladGLContext& gl_ = context_.gl;
  const Reflection& reflection_;
  GLuint name_ = gl_.CreateProgram();
  std::vector<GLuint> shaders_;
  std::vector<Slot> uniforms_;
};

}  // namespace kernelc::runtime::gl
