// JPEG, turned the way that its Exif orientation says, as a browser would show it.
#include <fmt/format.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstring>

// This needs <cstdio> first.
#include <jpeglib.h>
// And this needs jpeglib.h.
#include <jerror.h>

#include "codecs.hpp"

namespace kernelc::formats {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;

/// Tag 0x112 of the first directory of an Exif segment, which is a small TIFF file: 1 to 8.
std::optional<std::size_t> exif_orientation(std::string_view segment) {
  if (!segment.starts_with(std::string_view("Exif\0\0", 6))) return std::nullopt;
  const std::string_view tiff = segment.substr(6);
  const auto number = [&](std::size_t offset, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && offset + bytes <= tiff.size(); ++i) {
      value = value * 256 + static_cast<unsigned char>(tiff[offset + (tiff[0] == 'M' ? i : bytes - 1 - i)]);
    }
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    const std::size_t value = number(entry + 8, 2);
    if (number(entry, 2) == 0x112 && value >= 1 && value <= 8) return value;
  }
  return std::nullopt;
}

/// Where a stored pixel goes: its column and row are swapped or not, and then counted from the right and from the top.
struct Placement {
  bool transposed, from_right, from_top;
};
constexpr std::array<Placement, 8> placements{{{false, false, true},
                                               {false, true, true},
                                               {false, true, false},
                                               {false, false, false},
                                               {true, false, true},
                                               {true, true, true},
                                               {true, true, false},
                                               {true, false, false}}};

class JpegReader {
 public:
  explicit JpegReader(const Source& source) : source_(source) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    // libjpeg only warns of missing or corrupt data, and paints it grey. Stray bytes between segments lose nothing.
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      const int code = jpeg->err->msg_code;
      if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR) on_error(jpeg);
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
    if (jpeg_.num_components == 4) source_.fail("it is a CMYK picture", "save it as RGB");
    const Placement placement = placements.at(orientation() - 1);
    const std::int64_t width = placement.transposed ? jpeg_.image_height : jpeg_.image_width;
    const std::int64_t height = placement.transposed ? jpeg_.image_width : jpeg_.image_height;
    HostArray image = source_.allocate(Element::unorm8, {height, width, 4});
    std::byte* const pixels = image.bytes().data();

    jpeg_.out_color_space = JCS_EXT_RGBA;
    guarded([&] { jpeg_start_decompress(&jpeg_); });
    std::vector<JSAMPLE> samples(std::size_t{4} * jpeg_.image_width);
    JSAMPROW scanline = samples.data();
    for (std::int64_t row = 0; row < jpeg_.image_height; ++row) {
      guarded([&] { jpeg_read_scanlines(&jpeg_, &scanline, 1); });
      for (std::int64_t column = 0; column < jpeg_.image_width; ++column) {
        const std::int64_t across = placement.transposed ? row : column;
        const std::int64_t along = placement.transposed ? column : row;
        const std::int64_t x = placement.from_right ? width - 1 - across : across;
        const std::int64_t y = placement.from_top ? height - 1 - along : along;
        std::memcpy(pixels + 4 * (y * width + x), scanline + 4 * column, 4);
      }
    }
    return image;
  }

 private:
  [[nodiscard]] std::size_t orientation() const {
    for (const auto* marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      if (const auto found = exif_orientation({reinterpret_cast<const char*>(marker->data), marker->data_length})) {
        return *found;
      }
    }
    return 1;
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
