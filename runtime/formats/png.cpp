// PNG, through libpng's full interface. The simplified one applies gamma and premultiplies 16-bit alpha, where a kernel
// should see the samples that the file holds, and it cannot write at zlib's fastest level.
#include <png.h>

#include <csetjmp>

#include "codecs.hpp"

namespace kernelc::formats {
namespace {

/// No deflate stream grows by more than this.
constexpr std::uint64_t max_inflation = 1032;

void keep_error(png_structp png, png_const_charp text) {
  *static_cast<std::string*>(png_get_error_ptr(png)) = text;
  png_longjmp(png, 1);
}

void ignore_warning(png_structp /*png*/, png_const_charp /*text*/) {}

/// RGBA as unorm8 or u16. Greys of 1, 2 or 4 bits are stretched to 0..255, unless `wants_levels`.
Picture read_samples(const Source& source, bool wants_levels) {
  std::string message;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &message, keep_error, ignore_warning);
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
  const bool is_grey = png_get_color_type(png, header) == PNG_COLOR_TYPE_GRAY;
  const bool is_stretched = is_grey && depth < 8;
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
  return {turn_upright(image, {reinterpret_cast<const char*>(exif), exif_size}), is_grey};
}

}  // namespace

Picture read_png(const Source& source) {
  const auto wanted = source.options().element;
  const bool wants_levels = wanted && is_whole_type(*wanted);
  const auto [image, is_grey] = read_samples(source, wants_levels);
  if (wants_levels || image.element() == Element::unorm8) return {image, is_grey};
  const bool is_double = wanted ? wanted == Element::f64 : source.options().expect_doubles;
  HostArray levels = source.allocate(is_double ? Element::f64 : Element::f32, image.shape());
  for (std::size_t i = 0; i < image.size(); ++i) levels.set(i, image.get(i) / 65535);
  return {levels, is_grey};
}

void write_png(OutputFile& file, const HostArray& levels) {
  const Shape& shape = levels.shape();
  const std::int64_t height = shape[0];
  const std::int64_t width = shape[1];
  const std::span<const std::byte> bytes = levels.bytes();
  const int depth = levels.element() == Element::u16 ? 16 : 8;
  const int type = shape.size() == 2 ? PNG_COLOR_TYPE_GRAY : shape[2] == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB;
  std::string message;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &message, keep_error, ignore_warning);
  png_infop header = png_create_info_struct(png);
  const auto destroy = [&](png_structp owned) { png_destroy_write_struct(&owned, &header); };
  const std::unique_ptr<png_struct, decltype(destroy)> owner(png, destroy);
  if (header == nullptr) throw std::bad_alloc();

  // No exception may pass through libpng, so the room is taken first. Deflate adds far less than this to noise.
  std::string encoded;
  encoded.reserve(bytes.size() + bytes.size() / 4 + 2 * height + 4096);
  const auto append = [](png_structp writer, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(reinterpret_cast<const char*>(data), size);
  };
  const auto encode = [&] {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_set_write_fn(png, &encoded, append, [](png_structp) {});
    png_set_IHDR(png, header, width, height, depth, type, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, header, PNG_sRGB_INTENT_PERCEPTUAL);
    // Thorough compression of a large picture takes far longer than the kernel that drew it.
    if (bytes.size() >= std::size_t{2} << 20) {
      png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_NONE);
      png_set_compression_level(png, 1);
    }
    png_write_info(png, header);
    png_set_swap(png);
    const auto* pixels = reinterpret_cast<png_const_bytep>(bytes.data());
    for (std::int64_t y = height; y-- > 0;) png_write_row(png, pixels + bytes.size() / height * y);
    png_write_end(png, header);
    return true;
  };
  if (!encode()) throw Error(fmt::format("cannot encode a PNG of {} x {}: {}", width, height, message));
  file.write(encoded);
}

}  // namespace kernelc::formats
