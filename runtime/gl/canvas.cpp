#include "gl/canvas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace kernelc::runtime::gl {

namespace {

constexpr const char* common_text = R"(
layout(location = 0) out uint result;
uniform int first;
ivec2 place(int texel) { return ivec2(texel % row, texel / row); }
int word() { return int(gl_FragCoord.y) * row + int(gl_FragCoord.x) - first; }
)";

constexpr const char* gather_text = R"(
uniform highp usampler2D source;
uniform int source_first, cell_words, low, high, shift;
void main() {
  int part = word() % cell_words;
  if (part < low || part >= high) discard;
  result = texelFetch(source, place(source_first + word() / cell_words), 0)[part + shift];
}
)";

constexpr const char* unpack_text = R"(
uniform highp sampler2D source;
void main() {
  uvec4 bytes = uvec4(texelFetch(source, place(word()), 0) * 255.0 + 0.5);
  result = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
}
)";

/// Each pixel of a round finds the first faulty cell among this many candidates.
constexpr std::int64_t fault_fan_in = 256;

constexpr const char* find_fault_text = R"(
uniform highp usampler2D status, candidates;
uniform int count, fan_in, is_first_round, is_last_round, width, height, origin_x, origin_y, origin_z;
const uint none = 0x7fffffffu;
uint candidate(int i) {
  if (is_first_round == 0) return texelFetch(candidates, place(i), 0).x;
  return texelFetch(status, place(i), 0).x != 0u ? uint(i) : none;
}
void main() {
  int start = is_last_round != 0 ? 0 : word() * fan_in;
  result = none;
  for (int i = start; i < min(start + fan_in, count); i++) result = min(result, candidate(i));
  if (is_last_round == 0) return;
  if (result == none) discard;
  int cell = int(result);
  ivec3 thread = ivec3(origin_x, origin_y, origin_z) + ivec3(cell % width, cell / width % height, cell / width / height);
  result = word() < 2 ? texelFetch(status, place(cell), 0)[word() & 1] : uint(thread[max(word() - 2, 0)]);
}
)";

std::int64_t longest_row(const Context& context) {
  std::array<GLint, 2> viewport{};
  context.gl.GetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport.data());
  const GLint side = std::min({context.integer(GL_MAX_TEXTURE_SIZE), viewport[0], viewport[1]});
  return std::bit_floor(static_cast<std::uint32_t>(side));
}

}  // namespace

Canvas::Canvas(Context& context) : context_(context), row_(longest_row(context)) {
  gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  gl_.BindVertexArray(vertex_array_);
  gl_.Disable(GL_DITHER);  // It would change the bytes of an RGBA8 attachment.
}

Extent Canvas::size_for(std::int64_t texels) const { return {std::min(texels, row_), divide_up(texels, row_), 1}; }

std::vector<Subgrid> Canvas::rectangles(std::int64_t first, std::int64_t count) const {
  std::vector<Subgrid> found;
  for (const std::int64_t end = first + count; first < end; first += volume(found.back().count)) {
    const std::int64_t x = first % row_;
    const std::int64_t width = std::min(row_ - x, end - first);
    found.push_back({{x, first / row_, 0}, {width, width == row_ ? (end - first) / row_ : 1, 1}});
  }
  return found;
}

const GlTexture& Canvas::scratch(int slot, const PixelFormat& format, std::int64_t texels) {
  constexpr std::int64_t always_kept = std::int64_t{1} << 22;
  Scratch& kept = scratch_[{slot, format.internal}];
  if (!kept.texture || kept.texels < texels || kept.texels > std::max(always_kept, 16 * texels)) {
    kept.texture.reset();
    kept = {std::make_unique<GlTexture>(context_, GL_TEXTURE_2D, format, size_for(texels), GL_NEAREST), texels};
  }
  return *kept.texture;
}

void Canvas::attach(std::span<const GlTexture* const> targets) {
  for (std::size_t i = 0; i < std::max(targets.size(), attached_); ++i) {
    const GLuint name = i < targets.size() ? GLuint{targets[i]->name} : 0;
    gl_.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i, GL_TEXTURE_2D, name, 0);
  }
  if (std::exchange(attached_, targets.size()) == targets.size()) return;
  std::vector<GLenum> buffers(targets.size());
  std::iota(buffers.begin(), buffers.end(), GL_COLOR_ATTACHMENT0);
  gl_.DrawBuffers(static_cast<GLsizei>(buffers.size()), buffers.data());
}

// gl_FragCoord counts from the attachment's corner, wherever the viewport is.
void Canvas::draw(const Subgrid& rectangle) const {
  gl_.Viewport(rectangle.first[0], rectangle.first[1], rectangle.count[0], rectangle.count[1]);
  gl_.DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void Canvas::zero(const GlTexture& target) {
  constexpr std::array<GLuint, 4> zeros{};
  attach(target);
  gl_.ClearBufferuiv(GL_COLOR, 0, zeros.data());
}

void Canvas::draw_words(const char* shader, const Textures& sources, const Integers& uniforms, const GlTexture& target,
                        std::int64_t first, std::int64_t count) {
  Helper& helper = helpers_[shader];
  if (!helper.program) {
    helper.reflection = {.uniforms = {{.name = "first"}}};
    for (const auto& source : sources) helper.reflection.bindings.push_back({.name = source.first});
    for (const auto& uniform : uniforms) helper.reflection.uniforms.push_back({.name = uniform.first});
    const std::string text =
        fmt::format("{}\nconst int row = {};{}{}", glsl_preamble(context_.dialect), row_, common_text, shader);
    auto program = std::make_unique<GlProgram>(context_, ShaderSource{text, helper.reflection});
    program->finish();
    helper.program = std::move(program);
  }
  std::vector<std::uint64_t> values{static_cast<std::uint64_t>(first)};
  for (const auto& uniform : uniforms) values.push_back(uniform.second);
  helper.program->use(values);
  for (GLuint unit = 0; unit < sources.size(); ++unit) sources[unit].second->bind(unit);
  attach(target);
  for (const Subgrid& rectangle : rectangles(first, count)) draw(rectangle);
}

void Canvas::gather(const GlTexture& source, const GlTexture& target, const Gather& what) {
  draw_words(source.pixels.internal == four_bytes.internal ? unpack_text : gather_text, {{"source", &source}},
             {{"source_first", what.source_first},
              {"cell_words", what.cell_words},
              {"low", what.low},
              {"high", what.high},
              {"shift", what.shift}},
             target, what.first, what.count);
}

void Canvas::find_fault(const GlTexture& status, const Call& call, const GlTexture& page, std::int64_t first) {
  const GlTexture* candidates = &status;
  std::int64_t count = volume(call.extent);
  for (int round = 0; count > 0; ++round) {
    const bool is_last = count <= fault_fan_in;
    const std::int64_t survivors = is_last ? 0 : divide_up(count, fault_fan_in);
    const GlTexture& target = is_last ? page : scratch(round, one_word, survivors);
    draw_words(find_fault_text, {{"status", &status}, {"candidates", candidates}},
               {{"count", count},
                {"fan_in", fault_fan_in},
                {"is_first_round", round == 0},
                {"is_last_round", is_last},
                {"width", call.extent[0]},
                {"height", call.extent[1]},
                {"origin_x", call.origin[0]},
                {"origin_y", call.origin[1]},
                {"origin_z", call.origin[2]}},
               target, is_last ? first : 0, is_last ? std::int64_t{status_header_words} : survivors);
    candidates = &target;
    count = survivors;
  }
}

}  // namespace kernelc::runtime::gl
