// JPEG. A picture that is read is turned the way that its Exif orientation says, as a browser would show it.
#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>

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

[[noreturn]] void jump_out(j_common_ptr jpeg) { std::longjmp(*static_cast<std::jmp_buf*>(jpeg->client_data), 1); }

std::string message_of(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  jpeg->err->format_message(jpeg, message.data());
  return message.data();
}

}  // namespace

Picture read_jpeg(const Source& source) {
  std::jmp_buf escape{};
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &escape};
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(&jpeg, jpeg_destroy_decompress);
  errors.error_exit = jump_out;
  errors.emit_message = [](j_common_ptr self, int level) {
    if (level < 0 && !is_harmless(self->err->msg_code)) self->err->error_exit(self);
  };
  // libjpeg's errors leave by longjmp, so `calls` must own nothing that has a destructor.
  const auto guarded = [&](const auto& calls) {
    if (setjmp(escape) == 0) return calls();
    if (errors.msg_code == JWRN_JPEG_EOF) source.fail("the file is truncated");
    source.fail("it cannot be read as JPEG: " + message_of(reinterpret_cast<j_common_ptr>(&jpeg)));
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
  return {turn_upright(image, exif_of(jpeg)), jpeg.num_components == 1};
}

void write_jpeg(OutputFile& file, const HostArray& bytes, int quality) {
  const Shape& shape = bytes.shape();
  std::jmp_buf escape{};
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &escape};
  const std::unique_ptr<jpeg_compress_struct, void (*)(j_compress_ptr)> owner(&jpeg, jpeg_destroy_compress);
  errors.error_exit = jump_out;
  unsigned char* encoded = nullptr;
  unsigned long size = 0;
  const auto encode = [&] {
    if (setjmp(escape) != 0) return false;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &encoded, &size);
    jpeg.image_height = shape[0];
    jpeg.image_width = shape[1];
    jpeg.input_components = shape.size() == 2 ? 1 : static_cast<int>(shape[2]);
    jpeg.in_color_space = shape.size() == 2 ? JCS_GRAYSCALE : shape[2] == 4 ? JCS_EXT_RGBX : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    // A computed picture has sharp edges between colours, which halving the chroma's resolution would smear.
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&jpeg, TRUE);
    auto* const pixels = reinterpret_cast<JSAMPLE*>(const_cast<std::byte*>(bytes.bytes().data()));
    for (std::size_t y = jpeg.image_height; y-- > 0;) {
      JSAMPROW scanline = pixels + bytes.size() / jpeg.image_height * y;
      jpeg_write_scanlines(&jpeg, &scanline, 1);
    }
    jpeg_finish_compress(&jpeg);
    return true;
  };
  if (!encode()) throw Error("cannot encode a JPEG: " + message_of(reinterpret_cast<j_common_ptr>(&jpeg)));
  const std::unique_ptr<unsigned char, void (*)(void*)> buffer(encoded, std::free);
  file.write({reinterpret_cast<const char*>(encoded), size});
}

}  // namespace kernelc::formats
