// PNG. Reading uses libpng's full interface: the simplified one applies gamma and premultiplies 16-bit alpha, and a
// kernel should see the samples that the file holds.
#include <png.h>

#include <csetjmp>

#include "codecs.hpp"

namespace kernelc::formats {
namespace {

/// No deflate stream grows by more than this.
constexpr std::uint64_t max_inflation = 1032;

/// RGBA as unorm8 or u16. Greys of 1, 2 or 4 bits are stretched to 0..255, unless `wants_levels`.
HostArray read_samples(const Source& source, bool wants_levels) {
  std::string message;
  const auto on_error = [](png_structp png, png_const_charp text) {
    *static_cast<std::string*>(png_get_error_ptr(png)) = text;
    png_longjmp(png, 1);
  };
  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, &message, on_error, [](png_structp, png_const_charp) {});
  png_infop header = png_create_info_struct(png);
  const auto destroy = [&](png_structp owned) { png_destroy_read_struct(&owned, &header, nullptr); };
  const std::unique_ptr<png_struct, decltype(destroy)> owner(png, destroy);
  if (header == nullptr) throw std::bad_alloc();
  // libpng reports an error with longjmp, so `calls` must own nothing that has a destructor.
  const auto guarded = [&](const auto& calls) {
    if (setjmp(png_jmpbuf(png)) == 0) return calls();
    source.fail(std::feof(source.stream()) != 0 ? "the file is truncated" : "it cannot be read as PNG: " + message);
  };

  guarded([&] {
    png_init_io(png, source.stream());
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours, below, have better messages.
    png_read_info(png, header);
  });
  const std::int64_t width = png_get_image_width(png, header);
  const std::int64_t height = png_get_image_height(png, header);
  const auto remaining = source.remaining();
  if (remaining && png_get_rowbytes(png, header) > *remaining * max_inflation / height) {
    source.fail(fmt::format("the file is truncated or damaged: {} bytes cannot hold a picture of {} x {}", *remaining,
                            width, height));
  }
  const int depth = png_get_bit_depth(png, header);
  const bool is_stretched = png_get_color_type(png, header) == PNG_COLOR_TYPE_GRAY && depth < 8;
  HostArray image = source.allocate(depth == 16 ? Element::u16 : Element::unorm8, {height, width, 4});
  const std::span bytes(reinterpret_cast<png_bytep>(image.bytes().data()), image.bytes().size());
  guarded([&] {
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, header);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::int64_t y = height; y-- > 0;) png_read_row(png, &bytes[bytes.size() / height * y], nullptr);
    }
    png_read_end(png, header);  // Exif may follow the pixels.
  });
  for (std::size_t i = 0; is_stretched && wants_levels && i < bytes.size(); ++i) {
    if (i % 4 != 3) bytes[i] >>= 8 - depth;
  }
  png_uint_32 exif_size = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(png, header, &exif_size, &exif);
  return turn_upright(image, {reinterpret_cast<const char*>(exif), exif_size});
}

}  // namespace

HostArray read_png(const Source& source) {
  const auto wanted = source.options().element;
  const bool wants_levels = wanted && is_whole_type(*wanted);
  HostArray image = read_samples(source, wants_levels);
  if (wants_levels || image.element() == Element::unorm8) return image;
  const bool is_double = wanted ? wanted == Element::f64 : source.options().expect_doubles;
  HostArray levels = source.allocate(is_double ? Element::f64 : Element::f32, image.shape());
  for (std::size_t i = 0; i < image.size(); ++i) levels.set(i, image.get(i) / 65535);
  return levels;
}

void write_png(OutputFile& file, const HostArray& bytes) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.height = bytes.shape()[0];
  image.width = bytes.shape()[1];
  image.format = bytes.shape()[2] == 4 ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
  // Thorough compression of a large picture takes far longer than the kernel that drew it.
  if (bytes.size() >= std::size_t{2} << 20) image.flags = PNG_IMAGE_FLAG_FAST;

  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  const auto encoded = std::make_unique_for_overwrite<char[]>(size);
  const auto bottom_up = -static_cast<png_int_32>(PNG_IMAGE_ROW_STRIDE(image));
  if (png_image_write_to_memory(&image, encoded.get(), &size, 0, bytes.bytes().data(), bottom_up, nullptr) == 0) {
    throw Error(fmt::format("cannot encode a PNG of {} x {}: {}", image.width, image.height, image.message));
  }
  file.write({encoded.get(), size});
}

}  // namespace kernelc::formats
