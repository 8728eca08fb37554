// A GL program, with its uniforms and the units of its textures.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gl/context.hpp"

namespace kernelc::runtime::gl {

class GlProgram final : public Executable {
 public:
  /// A fragment shader gets a vertex shader that covers the viewport with a strip of four vertices. `preamble` is
  /// the version line and precisions for that.
  GlProgram(Context& context, Stage stage, const std::string& preamble, const ShaderSource& source);
  ~GlProgram() override;

  bool ready() override;
  void finish() override;
  std::string binary() override;

  /// Makes it current, and sets the reflection's uniforms.
  void use(std::span<const std::uint64_t> uniforms);

  const bool rgba8;

 private:
  bool load_binary(const std::string& binary);
  void attach(GLenum type, const std::string& text);
  [[nodiscard]] GLint parameter(GLenum name) const;
  [[nodiscard]] std::string log() const;

  struct Slot {
    GLint location = -1;
    std::optional<std::uint64_t> bits;  ///< What it holds now.
  };

  Context& context_;
  const GladGLContext& gl_;
  const Reflection& reflection_;
  Stage stage_;
  GLuint name_;
  std::vector<GLuint> shaders_;
  std::vector<Slot> uniforms_;
};

/// Whether a binding takes a texture unit. They are given out in order, from 0.
inline bool takes_unit(const Binding& binding, Stage stage) {
  return stage == Stage::fragment || binding.kind == Binding::Kind::sampled;
}

}  // namespace kernelc::runtime::gl
