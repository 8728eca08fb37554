#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "kernelc/formats.hpp"

namespace kernelc {
namespace {

using Colour = std::array<std::uint8_t, 4>;
constexpr std::size_t shades = 1024;

// Lightness rises all the way, so the order of values survives in grey and for colour-blind readers.
std::array<Colour, shades> make_palette() {
  constexpr std::array<std::array<double, 3>, 6> stops{
      {{10, 12, 52}, {52, 50, 138}, {28, 118, 158}, {52, 176, 134}, {176, 214, 78}, {255, 248, 176}}};
  std::array<Colour, shades> palette{};
  for (std::size_t shade = 0; shade < shades; ++shade) {
    const double position = static_cast<double>(shade) * (stops.size() - 1) / (shades - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const double level = std::lerp(stops[stop][channel], stops[stop + 1][channel], position - stop);
      palette[shade][channel] = static_cast<std::uint8_t>(std::lround(level));
    }
    palette[shade][3] = 255;
  }
  return palette;
}

}  // namespace

ValueRange finite_range(const HostArray& array) {
  ValueRange range{HUGE_VAL, -HUGE_VAL};
  for (std::size_t i = 0; i < array.size(); ++i) {
    const double value = array.get(i);
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range.low <= range.high ? range : ValueRange{};
}

HostArray colour_map(const HostArray& array, ValueRange range) {
  static const auto palette = make_palette();
  Shape shape = array.shape();
  shape.push_back(4);
  HostArray picture(Element::unorm8, shape);
  std::byte* const pixels = picture.bytes().data();
  const double width = range.high == range.low ? 1 : range.high - range.low;
  for (std::size_t i = 0; i < array.size(); ++i) {
    const double position = std::clamp((array.get(i) - range.low) / width, 0.0, 1.0);
    const Colour colour = std::isnan(position) ? Colour{} : palette[std::lround(position * (shades - 1))];
    std::memcpy(pixels + 4 * i, colour.data(), colour.size());
  }
  return picture;
}

}  // namespace kernelc
