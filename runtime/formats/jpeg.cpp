// JPEG, turned the way that its Exif orientation says, as a browser would show it.
#include <fmt/format.h>

#include <array>
#include <csetjmp>
#include <cstdio>

// This needs <cstdio> first.
#include <jpeglib.h>
// And this needs jpeglib.h.
#include <jerror.h>

#include "codecs.hpp"

namespace kernelc::formats {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;

/// libjpeg only warns of missing or corrupt data, and paints it grey. These of its warnings lose nothing: stray bytes
/// between segments, an unknown JFIF version, and a scan header whose fields for progressive files are left zero.
bool is_harmless(int warning) {
  return warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_JFIF_MAJOR || warning == JWRN_NOT_SEQUENTIAL;
}

/// Each ink takes away its share of the light. No colour profile is applied, as none is to RGB.
void cmyk_to_rgba(std::span<JSAMPLE> samples, bool is_inverted) {
  const auto light = [&](std::size_t i) { return is_inverted ? samples[i] : 255 - samples[i]; };
  for (std::size_t pixel = 0; pixel < samples.size(); pixel += 4) {
    for (std::size_t i = pixel; i < pixel + 3; ++i) samples[i] = (light(i) * light(pixel + 3) + 127) / 255;
    samples[pixel + 3] = 255;
  }
}

class JpegReader {
 public:
  explicit JpegReader(const Source& source) : source_(source) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      if (level < 0 && !is_harmless(jpeg->err->msg_code)) on_error(jpeg);
    };
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

  HostArray read() {
    guarded([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_stdio_src(&jpeg_, source_.stream());
      jpeg_save_markers(&jpeg_, exif_marker, 0xffff);
      jpeg_read_header(&jpeg_, TRUE);
    });
    const std::int64_t width = jpeg_.image_width;
    const std::int64_t height = jpeg_.image_height;
    HostArray image = source_.allocate(Element::unorm8, {height, width, 4});
    const std::span samples(reinterpret_cast<JSAMPLE*>(image.bytes().data()), image.size());

    const bool is_cmyk = jpeg_.num_components == 4;
    jpeg_.out_color_space = is_cmyk ? JCS_CMYK : JCS_EXT_RGBA;
    guarded([&] {
      jpeg_start_decompress(&jpeg_);
      for (std::int64_t y = height; y-- > 0;) {
        JSAMPROW scanline = &samples[4 * y * width];
        jpeg_read_scanlines(&jpeg_, &scanline, 1);
      }
    });
    // Adobe's programs store 255 for no ink.
    if (is_cmyk) cmyk_to_rgba(samples, jpeg_.saw_Adobe_marker != 0);
    return turn_upright(image, exif());
  }

 private:
  [[nodiscard]] std::string_view exif() const {
    constexpr std::string_view signature("Exif\0\0", 6);
    for (const auto* marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view segment(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (segment.starts_with(signature)) return segment.substr(signature.size());
    }
    return {};
  }

  /// libjpeg's errors leave by longjmp, so `calls` must own nothing that has a destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(escape_) == 0) return calls();
    if (errors_.msg_code == JWRN_JPEG_EOF) source_.fail("the file is truncated");
    source_.fail(fmt::format("it cannot be read as JPEG: {}", message_.data()));
  }

  [[noreturn]] static void on_error(j_common_ptr jpeg) {
    auto* const self = static_cast<JpegReader*>(jpeg->client_data);
    jpeg->err->format_message(jpeg, self->message_.data());
    std::longjmp(self->escape_, 1);
  }

  const Source& source_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

}  // namespace

HostArray read_jpeg(const Source& source) { return JpegReader(source).read(); }

}  // namespace kernelc::formats
