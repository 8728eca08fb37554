// Exif's orientation, by which a camera says how to turn a picture. A browser obeys it in JPEG and PNG alike.
#include <array>
#include <cstring>

#include "codecs.hpp"

namespace kernelc::formats {
namespace {

/// Tag 0x112 of the first directory: 1 to 8, where 1 is upright.
std::size_t orientation_in(std::string_view tiff) {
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
  return 1;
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

}  // namespace

HostArray turn_upright(const HostArray& stored, std::string_view exif) {
  const std::size_t orientation = orientation_in(exif);
  if (orientation == 1) return stored;
  const Placement placement = placements.at(orientation - 1);
  const std::int64_t rows = stored.shape()[0];
  const std::int64_t columns = stored.shape()[1];
  const std::int64_t width = placement.transposed ? rows : columns;
  const std::int64_t height = placement.transposed ? columns : rows;
  HostArray image(stored.element(), {height, width, 4});
  const std::size_t pixel = 4 * info(stored.element()).bytes;
  const std::byte* from = stored.bytes().data();
  std::byte* const to = image.bytes().data();
  for (std::int64_t row = rows; row-- > 0;) {  // The file's first row is the array's last.
    for (std::int64_t column = 0; column < columns; ++column, from += pixel) {
      const std::int64_t across = placement.transposed ? row : column;
      const std::int64_t along = placement.transposed ? column : row;
      const std::int64_t x = placement.from_right ? width - 1 - across : across;
      const std::int64_t y = placement.from_top ? height - 1 - along : along;
      std::memcpy(to + pixel * (y * width + x), from, pixel);
    }
  }
  return image;
}

}  // namespace kernelc::formats
