// The fragment back end: arrays are textures of words. It uses only calls that GL 3.3 and GLES 3.0 share.
#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "gl/canvas.hpp"
#include "gl/gl_driver.hpp"

namespace kernelc::runtime::gl {

namespace {

/// The pixels of a row that count as one group, when a run goes out in bands.
constexpr std::int64_t group_pixels = 256;
constexpr int attachment_words = 4;

struct WordTexture final : Buffer {
  WordTexture(std::size_t length, Context& context, const Extent& size)
      : Buffer(length), texture(context, GL_TEXTURE_2D, one_word, size, GL_NEAREST) {}

  GlTexture texture;
};

GlTexture& texture_of(Buffer& buffer) { return static_cast<WordTexture&>(buffer).texture; }

std::int64_t words(std::size_t bytes) { return static_cast<std::int64_t>(bytes / word_bytes); }

int cell_words(const Reflection& reflection) {
  int total = 0;
  for (const Output& output : reflection.outputs) total += output.words();
  return total;
}

/// Keeps the first of each four words.
class RedChannel final : public Readback {
 public:
  explicit RedChannel(std::shared_ptr<Readback> pixels) : pixels_(std::move(pixels)) {}

  bool ready() override { return pixels_->ready(); }

  std::span<std::byte> wait() override {
    const std::span<const std::byte> all = pixels_->wait();
    red_.resize(all.size() / attachment_words);
    for (std::size_t i = 0; i < red_.size(); i += word_bytes) {
      std::memcpy(&red_[i], &all[i * attachment_words], word_bytes);
    }
    return red_;
  }

 private:
  std::shared_ptr<Readback> pixels_;
  std::vector<std::byte> red_;
};

class FragmentDriver final : public GlDriver {
 public:
  FragmentDriver(std::unique_ptr<Context> context, bool rgba8) : GlDriver(std::move(context)), rgba8_(rgba8) {}

  [[nodiscard]] Capabilities capabilities() const override {
    Capabilities result = common_capabilities();
    Target& target = result.target;
    target.rgba8 = rgba8_;
    target.limits.texture_row = static_cast<int>(canvas_.row());
    target.limits.max_bindings = context_->integer(GL_MAX_TEXTURE_IMAGE_UNITS);
    target.limits.max_attachments = max_attachments_;
    result.max_groups[2] = 1;  // A layer of groups is one draw, with attachments of its own.
    result.info.limits.array_bytes = canvas_.row() * canvas_.row() * static_cast<std::int64_t>(word_bytes);
    result.transfer_bytes = transfer_bytes_;
    return result;
  }

  std::unique_ptr<Buffer> make_buffer(std::size_t bytes) override {
    try {
      return std::make_unique<WordTexture>(bytes, *context_, canvas_.size_for(words(bytes)));
    } catch (const OutOfMemory&) {
      canvas_.drop_scratch();  // For the pool's second try.
      throw;
    }
  }

  void write(Buffer& to, std::size_t offset, std::size_t bytes, const Filler& fill) override {
    send(GL_PIXEL_UNPACK_BUFFER, bytes, fill, [&] {
      std::size_t done = 0;
      for (const Subgrid& rectangle : canvas_.rectangles(words(offset), words(bytes))) {
        texture_of(to).store(rectangle, reinterpret_cast<const void*>(done));
        done += volume(rectangle.count) * word_bytes;
      }
    });
  }

  std::shared_ptr<Readback> read(Buffer& from, std::size_t offset, std::size_t bytes) override {
    canvas_.attach(texture_of(from));
    auto pixels = receive(GL_PIXEL_PACK_BUFFER, words(bytes) * read_format_.bytes, [&] {
      std::size_t done = 0;
      for (const auto& [first, count] : canvas_.rectangles(words(offset), words(bytes))) {
        gl_.ReadPixels(first[0], first[1], count[0], count[1], read_format_.format, read_format_.type,
                       reinterpret_cast<void*>(done));
        done += volume(count) * read_format_.bytes;
      }
    });
    if (read_format_.bytes == word_bytes) return pixels;
    return std::make_shared<RedChannel>(std::move(pixels));
  }

  void copy(Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset, std::size_t bytes) override {
    canvas_.gather(texture_of(from), texture_of(to),
                   {.first = words(to_offset), .count = words(bytes), .source_first = words(from_offset)});
  }

  void zero(Buffer& buffer) override { canvas_.zero(texture_of(buffer)); }

  /// GLES can neither read words into a buffer tightly nor draw into a float texture, so they go through the host.
  void write_texture(Texture& texture, const Subgrid& part, Buffer& texels, std::size_t row_bytes) override {
    const std::size_t bytes = row_bytes * part.count[1] * part.count[2];
    std::vector<std::byte> host;
    host.reserve(bytes);
    while (host.size() < bytes) {
      const auto chunk = read(texels, host.size(), std::min(transfer_bytes_, bytes - host.size()));
      const std::span<const std::byte> arrived = chunk->wait();
      host.insert(host.end(), arrived.begin(), arrived.end());
    }
    static_cast<GlTexture&>(texture).store(part, host.data(), row_bytes);
  }

  Groups begin(const Dispatch& dispatch) override {
    const std::int64_t cells = volume(dispatch.call->extent);
    attachments_.clear();
    if (draws_directly(dispatch)) {
      attachments_.push_back(&texture_of(*dispatch.outputs.front()));
    } else {
      const PixelFormat& format = program(dispatch).rgba8 ? four_bytes : four_words;
      for (int i = 0; i < divide_up(cell_words(*dispatch.reflection), attachment_words); ++i) {
        attachments_.push_back(&canvas_.scratch(i, format, cells));
      }
    }
    if (dispatch.status != nullptr) attachments_.push_back(&canvas_.scratch(0, two_words, cells));
    attached_draw_.reset();

    GLuint unit = 0;
    for (const Dispatch::Resource& resource : dispatch.bindings) {
      if (resource.buffer != nullptr) texture_of(*resource.buffer).bind(unit++);
      if (resource.texture != nullptr) static_cast<GlTexture&>(*resource.texture).bind(unit++);
    }
    const Extent size = canvas_.size_for(cells);
    const auto draws = divide_up<std::int64_t>(std::ssize(attachments_), max_attachments_);
    return {{divide_up(size[0], group_pixels), size[1], draws}, group_pixels};
  }

  void run(const Dispatch& dispatch, const Subgrid& groups) override {
    const std::int64_t width = canvas_.size_for(volume(dispatch.call->extent))[0];
    attach_for(groups.first[2]);
    Subgrid pixels = groups;
    pixels.first[0] *= group_pixels;
    pixels.count[0] = std::min(groups.count[0] * group_pixels, width - pixels.first[0]);
    program(dispatch).use(dispatch.uniforms);
    canvas_.draw(pixels);
  }

  void end(const Dispatch& dispatch) override {
    if (!draws_directly(dispatch)) gather_outputs(dispatch);
    if (dispatch.status == nullptr) return;
    canvas_.find_fault(*attachments_.back(), *dispatch.call, texture_of(*dispatch.status),
                       words(dispatch.status_offset));
  }

 private:
  static GlProgram& program(const Dispatch& dispatch) { return static_cast<GlProgram&>(*dispatch.executable); }

  static bool draws_directly(const Dispatch& dispatch) {
    return cell_words(*dispatch.reflection) == 1 && !program(dispatch).rgba8;
  }

  void attach_for(std::int64_t draw) {
    if (std::exchange(attached_draw_, draw) == draw) return;
    const auto rest = std::span(attachments_).subspan(draw * max_attachments_);
    canvas_.attach(rest.first(std::min<std::size_t>(rest.size(), max_attachments_)));
  }

  /// Each output takes its words from the attachments that hold them.
  void gather_outputs(const Dispatch& dispatch) {
    const std::int64_t cells = volume(dispatch.call->extent);
    int start = 0;
    for (std::size_t i = 0; i < dispatch.outputs.size(); ++i) {
      const int count = dispatch.reflection->outputs[i].words();
      for (int attachment = start / attachment_words; attachment * attachment_words < start + count; ++attachment) {
        const int shift = start - attachment * attachment_words;
        canvas_.gather(*attachments_[attachment], texture_of(*dispatch.outputs[i]),
                       {.count = cells * count,
                        .cell_words = count,
                        .low = -shift,
                        .high = attachment_words - shift,
                        .shift = shift});
      }
      start += count;
    }
  }

  Canvas canvas_{*context_};
  /// GLES promises to read an integer attachment only as RGBA.
  const PixelFormat read_format_ = context_->is_es() ? four_words : one_word;
  const std::size_t transfer_bytes_ = max_staging_bytes / read_format_.bytes * word_bytes;
  const bool rgba8_;
  const int max_attachments_ =
      std::min(context_->integer(GL_MAX_COLOR_ATTACHMENTS), context_->integer(GL_MAX_DRAW_BUFFERS));
  std::vector<const GlTexture*> attachments_;  ///< Of the run under way.
  std::optional<std::int64_t> attached_draw_;
};

}  // namespace

std::unique_ptr<Driver> make_fragment_driver(std::unique_ptr<Context> context, bool rgba8) {
  return std::make_unique<FragmentDriver>(std::move(context), rgba8);
}

}  // namespace kernelc::runtime::gl
