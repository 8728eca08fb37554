#include <png.h>
#include <zlib.h>

#include <cmath>
#include <cstdio>

// This needs <cstdio> first.
#include <jpeglib.h>

#include "formats/arrays.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace kernelc;

namespace {

using Bytes = std::vector<unsigned char>;

/// Exif's tags, of which the only one is the orientation.
Bytes exif_of(unsigned char orientation) {
  return {'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, orientation};
}

/// A picture of one column, top row first. It states a gamma, which a reader must not apply.
std::string encode_png(int colour_type, int depth, std::vector<Bytes> rows, int interlace = PNG_INTERLACE_NONE,
                       Bytes exif = {}) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep bytes, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(bytes, bytes + size);
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_IHDR(png, info, 1, rows.size(), depth, colour_type, interlace, 0, 0);
  png_set_gAMA(png, info, 1);
  if (!exif.empty()) png_set_eXIf_1(png, info, exif.size(), exif.data());
  if (colour_type == PNG_COLOR_TYPE_PALETTE) {
    const std::vector<png_color> palette{{255, 0, 51}, {0, 255, 0}};
    const png_byte alpha = 102;
    png_set_PLTE(png, info, palette.data(), 2);
    png_set_tRNS(png, info, &alpha, 1, nullptr);
  }
  std::vector<png_bytep> pointers(rows.size());
  std::ranges::transform(rows, pointers.begin(), [](Bytes& row) { return row.data(); });
  png_set_rows(png, info, pointers.data());
  png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

/// 16 wide and 32 high, as stored: all zeros, but for a block at the top left. That has a grey, or four inks.
std::string encode_jpeg(unsigned char orientation, const Bytes& block = {255}, J_COLOR_SPACE stored = JCS_GRAYSCALE) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  Bytes buffer(4096);
  unsigned char* bytes = buffer.data();
  unsigned long size = buffer.size();
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = 16;
  jpeg.image_height = 32;
  jpeg.input_components = static_cast<int>(block.size());
  jpeg.in_color_space = block.size() == 4 ? JCS_CMYK : JCS_GRAYSCALE;
  jpeg_set_defaults(&jpeg);
  jpeg_set_colorspace(&jpeg, stored);
  jpeg_start_compress(&jpeg, TRUE);
  Bytes exif = exif_of(orientation);
  exif.insert(exif.begin(), {'E', 'x', 'i', 'f', 0, 0});
  jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif.data(), exif.size());
  for (int y = 0; y < 32; ++y) {
    Bytes row(16 * block.size());
    for (std::size_t i = 0; y < 8 && i < row.size() / 2; ++i) row[i] = block[i % block.size()];
    JSAMPROW scanline = row.data();
    jpeg_write_scanlines(&jpeg, &scanline, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return {bytes, bytes + size};
}

Values pixels(const std::string& png) { return values_of(parse("t.png", png).array); }

}  // namespace

TEST_CASE("every kind of PNG is RGBA in 0..1, bottom row first") {
  CHECK(pixels(encode_png(PNG_COLOR_TYPE_GRAY, 1, {{0x80}, {0}})) == Values{0, 0, 0, 1, 1, 1, 1, 1});
  CHECK(pixels(encode_png(PNG_COLOR_TYPE_GRAY, 4, {{0x30}})) == Values{0.2, 0.2, 0.2, 1});
  CHECK(pixels(encode_png(PNG_COLOR_TYPE_GRAY_ALPHA, 8, {{51, 102}})) == Values{0.2, 0.2, 0.2, 0.4});
  CHECK(pixels(encode_png(PNG_COLOR_TYPE_PALETTE, 2, {{0}, {0x40}})) == Values{0, 1, 0, 1, 1, 0, 0.2, 0.4});
  CHECK(pixels(encode_png(PNG_COLOR_TYPE_RGB, 8, {{51, 0, 0}, {0, 51, 0}, {0, 0, 51}}, PNG_INTERLACE_ADAM7)) ==
        Values{0, 0, 0.2, 1, 0, 0.2, 0, 1, 0.2, 0, 0, 1});
}

TEST_CASE("a 16-bit PNG keeps its levels, and alpha does not scale them") {
  const std::string png = encode_png(PNG_COLOR_TYPE_RGBA, 16, {{0, 1, 1, 0, 255, 255, 0, 0}});
  CHECK(pixels(png) == Values{1 / 65535.F, 256 / 65535.F, 1, 0});
  CHECK(values_of(parse("t.png", png, {.element = Element::u16}).array) == Values{1, 256, 65535, 0});
}

TEST_CASE("an integer type gives a PNG's stored greys") {
  const auto levels = [](int depth, unsigned char row) {
    return values_of(parse("t.png", encode_png(PNG_COLOR_TYPE_GRAY, depth, {{row}}), {.element = Element::i32}).array);
  };
  CHECK(levels(1, 0x80) == Values{1, 1, 1, 255});
  CHECK(levels(2, 0x80) == Values{2, 2, 2, 255});
  CHECK(levels(4, 0x30) == Values{3, 3, 3, 255});
  CHECK(levels(8, 0x30) == Values{48, 48, 48, 255});
}

TEST_CASE("a PNG is turned as its Exif orientation says") {
  // White above black, turned clockwise, has the white on the right.
  const HostArray turned =
      parse("t.png", encode_png(PNG_COLOR_TYPE_GRAY, 16, {{255, 255}, {0, 0}}, PNG_INTERLACE_NONE, exif_of(6))).array;
  CHECK(turned.shape() == Shape{1, 2, 4});
  CHECK(values_of(turned) == Values{0, 0, 0, 1, 1, 1, 1, 1});
}

TEST_CASE("colours on neither scale are refused, and not drawn white") {
  const Scratch scratch;
  const auto drawn = [&](Element element, const Values& colour) {
    write_array(scratch / "t.png", array_of(element, {1, 1, std::ssize(colour)}, colour));
    return values_of(read_array(scratch / "t.png"));
  };
  CHECK(drawn(Element::f32, {255, 51, 0}) == Values{1, 0.2, 0, 1});
  CHECK(drawn(Element::f32, {1, 1, 0}) == Values{1, 1, 0, 1});
  CHECK(drawn(Element::u32, {255, 51, 0}) == Values{1, 0.2, 0, 1});
  CHECK_THROWS_WITH(drawn(Element::u16, {256, 1, 0}), has_text("from 0 to 256"));
  CHECK_THROWS_WITH(drawn(Element::i53, {70000, 1, 1}), has_text("colour_bytes"));
  CHECK_THROWS_WITH(drawn(Element::f32, {127.5, 51, 0}), has_text("colour_bytes"));
  CHECK_THROWS_WITH(drawn(Element::f32, {255, 51, 0, 1}), has_text("colour_bytes"));
}

TEST_CASE("a picture reads back as it was written") {
  const Scratch scratch;
  const Values colours{1, 0, 0, 1, 0, 1, 0, 0.2, 0, 0, 1, 0, 0.4, 0.4, 0.4, 1};
  write_array(scratch / "bytes.png", array_of(Element::unorm8, {2, 2, 4}, colours));
  CHECK(values_of(read_array(scratch / "bytes.png")) == colours);
  write_array(scratch / "floats.PNG", array_of(Element::f32, {1, 1, 3}, {-1, 0.2, 7}));
  CHECK(values_of(read_array(scratch / "floats.PNG")) == Values{0, 0.2, 1, 1});
}

TEST_CASE("plain numbers become colours that lighten with the value") {
  const HostArray numbers = array_of(Element::f32, {1, 7}, {-2, 0, 2, 4, 6, HUGE_VAL, NAN});
  const ValueRange range = finite_range(numbers);
  CHECK(range.low == -2);
  CHECK(range.high == 6);
  const Values colours = values_of(colour_map(numbers, range));
  const auto green = [&](std::size_t pixel) { return colours[4 * pixel + 1]; };
  for (std::size_t pixel = 0; pixel < 4; ++pixel) CHECK(green(pixel) < green(pixel + 1));
  CHECK(green(5) == green(4));
  CHECK(colours.back() == 0);
}

TEST_CASE("a PNG that is cut short, or that claims a terabyte, is refused") {
  std::string png = encode_png(PNG_COLOR_TYPE_RGBA, 8, {{1, 2, 3, 4}});
  for (std::size_t size = 1; size < png.size(); ++size) {
    CHECK_THROWS_WITH(parse("t.png", png.substr(0, size)), has_text("t.png: the file is truncated"));
  }
  auto* const header = reinterpret_cast<png_bytep>(png.data() + 12);
  png_save_uint_32(header + 4, 500000);
  png_save_uint_32(header + 8, 500000);
  png_save_uint_32(header + 17, crc32(0, header, 17));
  CHECK_THROWS_WITH(parse("t.png", png), has_text("500000 x 500000"));
  CHECK_THROWS_WITH(parse("t.png", encode_jpeg(1)), has_text("Not a PNG"));
}

TEST_CASE("a JPEG is turned as its Exif orientation says") {
  // Exif names each orientation by where the stored picture's first row and first column belong.
  const std::vector<std::string> corners{"top left", "top right", "bottom right", "bottom left"};
  const int orientation = GENERATE(range(1, 9));
  const HostArray image = parse("t.JPG", encode_jpeg(orientation)).array;
  const std::int64_t width = orientation <= 4 ? 16 : 32;
  const std::int64_t height = 48 - width;
  REQUIRE(image.shape() == Shape{height, width, 4});
  const Shape pixel_at{(height - 1) * width, height * width - 1, width - 1, 0};
  for (int corner = 0; corner < 4; ++corner) {
    CAPTURE(orientation, corners[corner]);
    CHECK((image.get(4 * pixel_at[corner]) > 0.5) == (corner == (orientation - 1) % 4));
  }
}

TEST_CASE("a CMYK JPEG is read as RGB") {
  // As Adobe stores inks: no cyan, half magenta, all yellow, and a fifth of black.
  const HostArray image = parse("t.jpg", encode_jpeg(1, {255, 128, 0, 204}, GENERATE(JCS_CMYK, JCS_YCCK))).array;
  const Values top_left{0.8, 0.4, 0, 1};
  for (std::size_t i = 0; i < 4; ++i)
    CHECK(image.get(std::size_t{31} * 16 * 4 + i) == Approx(top_left[i]).margin(0.03));
}

TEST_CASE("a JPEG whose scan header gives no range of coefficients is read") {
  const std::string usual = encode_jpeg(1);
  std::string odd = usual;
  char& last_coefficient = odd.at(odd.find("\xFF\xDA") + 8);
  REQUIRE(last_coefficient == 63);
  last_coefficient = 0;
  CHECK((values_of(parse("t.jpg", odd).array) == values_of(parse("t.jpg", usual).array)));
}

TEST_CASE("a JPEG that is cut short is refused, and not padded with grey") {
  const std::string jpeg = encode_jpeg(1);
  CHECK_THROWS_WITH(parse("t.jpg", jpeg.substr(0, jpeg.size() - 6)), has_text("t.jpg: the file is truncated"));
}
