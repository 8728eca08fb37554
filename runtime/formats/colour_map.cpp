#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "kernelc/formats.hpp"

namespace kernelc {
namespace {

using Colour = std::array<std::uint8_t, 4>;
constexpr std::size_t shades = 1024;

using Palette = std::array<Colour, shades>;

Palette make_palette(const std::vector<std::array<double, 3>>& stops) {
  Palette palette{};
  for (std::size_t shade = 0; shade < shades; ++shade) {
    const double position = static_cast<double>(shade * (stops.size() - 1)) / (shades - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const double level = std::lerp(stops[stop][channel], stops[stop + 1][channel], position - stop);
      palette[shade][channel] = static_cast<std::uint8_t>(std::lround(level));
    }
    palette[shade][3] = 255;
  }
  return palette;
}

// Lightness rises all the way, or to the middle of the diverging map. So the order of values survives in grey, and for
// colour-blind readers.
const Palette& palette_of(ColourMap map) {
  static const std::array palettes{
      make_palette({{10, 12, 52}, {52, 50, 138}, {28, 118, 158}, {52, 176, 134}, {176, 214, 78}, {255, 248, 176}}),
      make_palette({{0, 0, 0}, {84, 14, 62}, {176, 38, 48}, {234, 108, 24}, {250, 186, 58}, {255, 252, 210}}),
      make_palette({{16, 44, 112},
                    {48, 112, 188},
                    {150, 190, 226},
                    {246, 246, 246},
                    {240, 168, 138},
                    {200, 70, 56},
                    {104, 8, 32}}),
      make_palette({{0, 0, 0}, {255, 255, 255}})};
  return palettes.at(static_cast<std::size_t>(map));
}

HostArray rescaled(const HostArray& picture, ValueRange scale, Element element, double white) {
  HostArray levels(element, picture.shape());
  const double width = scale.high == scale.low ? 1 : scale.high - scale.low;
  for (std::size_t i = 0; i < picture.size(); ++i) levels.set(i, (picture.get(i) - scale.low) / width * white);
  return levels;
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

HostArray colour_map(const HostArray& array, ValueRange range, ColourMap map) {
  const Palette& palette = palette_of(map);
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

std::optional<ValueRange> colour_scale(const HostArray& picture) {
  constexpr ValueRange fractions{0, 1};
  constexpr ValueRange bytes{0, 255};
  if (picture.element() == Element::unorm8) return fractions;
  const auto channels = static_cast<std::size_t>(picture.shape().back());
  const ValueRange range = finite_range(picture);
  const bool fits_bytes = range.low >= bytes.low && range.high <= bytes.high;
  if (info(picture.element()).is_integer) return fits_bytes ? std::optional(bytes) : std::nullopt;
  if (range.high <= 1) return fractions;

  bool is_whole = true;
  double most_opaque = channels == 4 ? 0 : bytes.high;
  std::size_t lit = 0;
  std::size_t past_white = 0;
  for (std::size_t i = 0; i < picture.size(); ++i) {
    const double value = picture.get(i);
    if (!std::isfinite(value)) continue;
    is_whole = is_whole && value == std::trunc(value);
    if (i % channels == 3) {
      most_opaque = std::max(most_opaque, value);
    } else if (value > 0) {
      ++lit;
      past_white += std::round(value * 255) > 255 ? 1 : 0;
    }
  }
  // A kernel that copies bytes returns them as floats. With an alpha of 1 among them, neither scale is right.
  if (is_whole) return fits_bytes && most_opaque > 1 ? std::optional(bytes) : std::nullopt;
  // A render's highlights may pass 1, but not most of what it lights.
  return 2 * past_white > lit ? std::nullopt : std::optional(fractions);
}

HostArray colour_bytes(const HostArray& picture, ValueRange scale) {
  if (picture.element() == Element::unorm8 && scale.low == 0 && scale.high == 1) return picture;
  return rescaled(picture, scale, Element::unorm8, 1);
}

HostArray colour_words(const HostArray& picture, ValueRange scale) {
  return rescaled(picture, scale, Element::u16, info(Element::u16).high);
}

}  // namespace kernelc
