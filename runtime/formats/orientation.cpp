// Arrays whose axes a file holds in another order or direction. Exif's orientation is how a camera says so of a
// picture, and a browser obeys it in JPEG and PNG alike.
#include <cstring>
#include <utility>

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

}  // namespace

HostArray gather(const HostArray& from, const Shape& shape, const Shape& strides, std::int64_t first) {
  HostArray result(from.element(), shape);
  std::size_t item = info(from.element()).bytes;
  for (std::size_t axis = strides.size(); axis < shape.size(); ++axis) item *= shape[axis];
  const std::span<const std::byte> in = from.bytes();
  const std::span<std::byte> out = result.bytes();
  Shape at(strides.size(), 0);
  for (std::size_t written = 0; written < out.size(); written += item) {
    std::memcpy(&out[written], &in[first * item], item);
    for (std::size_t axis = strides.size(); axis-- > 0;) {
      first += strides[axis];
      if (++at[axis] < shape[axis]) break;
      first -= strides[axis] * std::exchange(at[axis], 0);
    }
  }
  return result;
}

HostArray turn_upright(const HostArray& stored, std::string_view exif) {
  const std::size_t orientation = orientation_in(exif);
  if (orientation == 1) return stored;
  Shape shape = stored.shape();
  Shape strides{shape[1], 1};
  std::int64_t first = 0;
  const auto reverse = [&](std::size_t axis) {
    first += strides[axis] * (shape[axis] - 1);
    strides[axis] = -strides[axis];
  };
  // 2 is mirrored, 4 is upside down, and 3 is both. 5 to 8 have rows for columns.
  if (orientation == 3 || orientation == 4 || orientation == 5 || orientation == 8) reverse(0);
  if (orientation == 2 || orientation == 3 || orientation == 5 || orientation == 6) reverse(1);
  if (orientation >= 5) {
    std::swap(shape[0], shape[1]);
    std::swap(strides[0], strides[1]);
  }
  return gather(stored, shape, strides, first);
}

}  // namespace kernelc::formats
