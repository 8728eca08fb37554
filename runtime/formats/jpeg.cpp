// JPEG, turned the way that its Exif orientation says, as a browser would show it.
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

std::string_view exif_of(const jpeg_decompress_struct& jpeg) {
  constexpr std::string_view signature("Exif\0\0", 6);
  for (const auto* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view segment(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (segment.starts_with(signature)) return segment.substr(signature.size());
  }
  return {};
}

}  // namespace

HostArray read_jpeg(const Source& source) {
  std::jmp_buf escape{};
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &escape};
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(&jpeg, jpeg_destroy_decompress);
  errors.error_exit = [](j_common_ptr self) { std::longjmp(*static_cast<std::jmp_buf*>(self->client_data), 1); };
  errors.emit_message = [](j_common_ptr self, int level) {
    if (level < 0 && !is_harmless(self->err->msg_code)) self->err->error_exit(self);
  };
  // libjpeg's errors leave by longjmp, so `calls` must own nothing that has a destructor.
  const auto guarded = [&](const auto& calls) {
    if (setjmp(escape) == 0) return calls();
    if (errors.msg_code == JWRN_JPEG_EOF) source.fail("the file is truncated");
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors.format_message(reinterpret_cast<j_common_ptr>(&jpeg), message.data());
    source.fail(fmt::format("it cannot be read as JPEG: {}", message.data()));
  };

  guarded([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_stdio_src(&jpeg, source.stream());
    jpeg_save_markers(&jpeg, exif_marker, 0xffff);
    jpeg_read_header(&jpeg, TRUE);
  });
  HostArray image = source.allocate(Element::unorm8, {jpeg.image_height, jpeg.image_width, 4});
  const std::span samples(reinterpret_cast<JSAMPLE*>(image.bytes().data()), image.size());
  const bool is_cmyk = jpeg.num_components == 4;
  jpeg.out_color_space = is_cmyk ? JCS_CMYK : JCS_EXT_RGBA;
  guarded([&] {
    jpeg_start_decompress(&jpeg);
    for (std::size_t y = jpeg.image_height; y-- > 0;) {
      JSAMPROW scanline = &samples[4 * y * jpeg.image_width];
      jpeg_read_scanlines(&jpeg, &scanline, 1);
    }
  });
  // Adobe's programs store 255 for no ink.
  if (is_cmyk) cmyk_to_rgba(samples, jpeg.saw_Adobe_marker != 0);
  return turn_upright(image, exif_of(jpeg));
}

}  // namespace kernelc::formats
