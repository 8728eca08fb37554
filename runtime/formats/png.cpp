// PNG. Reading uses libpng's full interface: the simplified one applies gamma and premultiplies 16-bit alpha, and a
// kernel should see the samples that the file holds.
#include <fmt/format.h>
#include <png.h>

#include <array>
#include <csetjmp>

#include "codecs.hpp"

namespace kernelc::formats {
namespace {

/// No deflate stream grows by more than this.
constexpr std::uint64_t max_inflation = 1032;

class PngReader {
 public:
  explicit PngReader(const Source& source)
      : source_(source),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) throw std::bad_alloc();
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// RGBA as unorm8 or u16.
  HostArray read() {
    guarded([&] {
      png_init_io(png_, source_.stream());
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours, below, have better messages.
      png_read_info(png_, info_);
    });
    const std::int64_t width = png_get_image_width(png_, info_);
    const std::int64_t height = png_get_image_height(png_, info_);
    const auto remaining = source_.remaining();
    if (remaining && png_get_rowbytes(png_, info_) > *remaining * max_inflation / height) {
      source_.fail(fmt::format("the file is truncated or damaged: {} bytes cannot hold a picture of {} x {}",
                               *remaining, width, height));
    }
    const int depth = png_get_bit_depth(png_, info_);
    if (png_get_color_type(png_, info_) == PNG_COLOR_TYPE_GRAY && depth < 8) grey_step_ = 255 / ((1 << depth) - 1);
    HostArray image = source_.allocate(depth == 16 ? Element::u16 : Element::unorm8, {height, width, 4});
    const std::size_t stride = image.bytes().size() / height;
    auto* const pixels = reinterpret_cast<png_bytep>(image.bytes().data());
    guarded([&] {
      png_set_expand(png_);
      png_set_gray_to_rgb(png_);
      png_set_add_alpha(png_, 0xffff, PNG_FILLER_AFTER);
      png_set_swap(png_);
      const int passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      for (int pass = 0; pass < passes; ++pass) {
        for (std::int64_t y = height; y-- > 0;) png_read_row(png_, pixels + y * stride, nullptr);
      }
      png_read_end(png_, info_);  // Exif may follow the pixels.
    });
    png_uint_32 exif_size = 0;
    png_bytep exif = nullptr;
    png_get_eXIf_1(png_, info_, &exif_size, &exif);
    return turn_upright(image, {reinterpret_cast<const char*>(exif), exif_size});
  }

  /// Greys of 1, 2 or 4 bits are read as multiples of this.
  [[nodiscard]] int grey_step() const { return grey_step_; }

 private:
  /// libpng reports an error with longjmp, so `calls` must own nothing that has a destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) == 0) return calls();
    if (std::feof(source_.stream()) != 0) source_.fail("the file is truncated");
    source_.fail(fmt::format("it cannot be read as PNG: {}", message_));
  }

  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->message_ = message;
    png_longjmp(png, 1);
  }

  const Source& source_;
  std::string message_;
  png_structp png_;
  png_infop info_;
  int grey_step_ = 1;
};

}  // namespace

HostArray read_png(const Source& source) {
  PngReader reader(source);
  HostArray image = reader.read();
  const auto wanted = source.options().element;
  if (wanted && is_whole_type(*wanted)) {
    const std::span<std::byte> bytes = image.bytes();
    for (std::size_t i = 0; reader.grey_step() > 1 && i < bytes.size(); ++i) {
      if (i % 4 != 3) bytes[i] = static_cast<std::byte>(std::to_integer<int>(bytes[i]) / reader.grey_step());
    }
    return image;
  }
  if (image.element() == Element::unorm8) return image;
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
