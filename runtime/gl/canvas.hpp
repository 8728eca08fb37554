// Draws into textures of words, where word i is texel (i % row, i / row). It holds the fragment back end's own shaders.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "gl/gl_driver.hpp"

namespace kernelc::runtime::gl {

inline constexpr PixelFormat one_word{GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4};
inline constexpr PixelFormat two_words{GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, 8};
inline constexpr PixelFormat four_words{GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, 16};
inline constexpr PixelFormat four_bytes{GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4};

class Canvas {
 public:
  /// Moves `count` words to the target's word `first`, in groups of `cell_words`. Part p of group c, where
  /// low <= p < high, is component p + shift of the source's texel source_first + c. The other parts are left alone.
  struct Gather {
    std::int64_t first = 0;
    std::int64_t count = 0;
    std::int64_t source_first = 0;
    int cell_words = 1;
    int low = 0;
    int high = 1;
    int shift = 0;
  };

  explicit Canvas(Context& context);

  [[nodiscard]] std::int64_t row() const { return row_; }
  [[nodiscard]] Extent size_for(std::int64_t texels) const;
  /// The rectangles, at most three, that a stretch of texels covers, in order.
  [[nodiscard]] std::vector<Subgrid> rectangles(std::int64_t first, std::int64_t count) const;

  /// A texture of at least this many texels, which is kept for the next call with the same `slot`.
  const GlTexture& scratch(int slot, const PixelFormat& format, std::int64_t texels);
  void drop_scratch() { scratch_.clear(); }

  /// Later draws write these, and glReadPixels reads the first.
  void attach(std::span<const GlTexture* const> targets);
  void attach(const GlTexture& target) { attach(std::array{&target}); }
  /// Runs the current program on each pixel of the rectangle.
  void draw(const Subgrid& rectangle) const;

  void zero(const GlTexture& target);
  void gather(const GlTexture& source, const GlTexture& target, const Gather& what);
  /// Writes the status words of the first cell whose `status` texel shows a fault, at `page`'s word `first`.
  void find_fault(const GlTexture& status, const Call& call, const GlTexture& page, std::int64_t first);

 private:
  struct Helper {
    Reflection reflection;
    std::unique_ptr<GlProgram> program;
  };
  struct Scratch {
    std::unique_ptr<GlTexture> texture;
    std::int64_t texels = 0;
  };
  using Textures = std::vector<std::pair<const char*, const GlTexture*>>;
  using Integers = std::vector<std::pair<const char*, std::int64_t>>;

  void draw_words(const char* shader, const Textures& sources, const Integers& uniforms, const GlTexture& target,
                  std::int64_t first, std::int64_t count);

  Context& context_;
  const GladGLContext& gl_ = context_.gl;
  std::int64_t row_;
  Object framebuffer_{gl_.GenFramebuffers, gl_.DeleteFramebuffers};
  Object vertex_array_{gl_.GenVertexArrays, gl_.DeleteVertexArrays};
  std::size_t attached_ = 0;
  std::map<const char*, Helper> helpers_;
  std::map<std::pair<int, GLint>, Scratch> scratch_;
};

}  // namespace kernelc::runtime::gl
