// A result as a picture, and what the user is told of how its numbers became colours.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results.hpp"

namespace kernelc::command {
namespace {

template <class Test>
std::size_t count_of(const HostArray& array, const Test& test) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < array.size(); ++i) count += test(array.get(i)) ? 1 : 0;
  return count;
}

/// "; 2 of 9 are NaN", or nothing for a count of 0.
std::string clause(std::size_t count, const HostArray& array, std::string_view what) {
  return count == 0 ? "" : fmt::format("; {} of {} {} {}", count, array.size(), count == 1 ? "is" : "are", what);
}

/// A picture's levels, and what to say of them.
struct Drawing {
  HostArray levels;
  std::string report;
};

bool has_levels(const HostArray& array) { return array.element() == Element::u8 || array.element() == Element::u16; }

HostArray levels_of(const HostArray& array, ValueRange scale, bool is_deep) {
  return is_deep ? colour_words(array, scale) : colour_bytes(array, scale);
}

Drawing draw_numbers(const HostArray& numbers, const PictureOptions& options, bool is_deep, bool has_alpha) {
  const ColourMap map = options.map.value_or(is_deep || has_levels(numbers) ? ColourMap::grey : ColourMap::sequential);
  if (map == ColourMap::grey && has_levels(numbers) && !options.range)
    return {levels_of(numbers, {0, info(numbers.element()).high}, is_deep), ""};

  const ValueRange data = finite_range(numbers);
  const bool diverges = map == ColourMap::diverging;
  const double reach = data.low == 0 && data.high == 0 ? 1 : std::max(-data.low, data.high);
  const ValueRange scale = options.range.value_or(diverges ? ValueRange{-reach, reach} : data);
  const std::string ends = fmt::format("from {:g} ({}) to {:g} ({})", scale.low, diverges ? "blue" : "dark", scale.high,
                                       diverges ? "red" : "light");
  std::string extent = options.range || diverges
                           ? fmt::format("values from {:g} to {:g}, on a scale {}", data.low, data.high, ends)
                           : "values range " + ends;
  const std::size_t nans = count_of(numbers, [](double value) { return std::isnan(value); });
  const std::size_t infinities = count_of(numbers, [](double value) { return std::isinf(value); });
  if (nans + infinities == numbers.size()) extent = "no value is finite";
  const bool is_grey = map == ColourMap::grey;
  return {is_grey ? levels_of(numbers, scale, is_deep) : levels_of(colour_map(numbers, scale, map), {0, 1}, is_deep),
          extent + clause(nans, numbers, has_alpha && !is_grey ? "NaN (transparent)" : "NaN (black)") +
              clause(infinities, numbers, "infinite")};
}

Drawing draw_colours(const HostArray& result, std::optional<ValueRange> range, bool is_deep, const std::string& path) {
  if (result.element() == Element::unorm8) return {levels_of(result, {0, 1}, is_deep), ""};
  if (!range && has_levels(result)) range = {0, info(result.element()).high};
  const std::optional<ValueRange> scale = range ? range : colour_scale(result);
  if (!scale) {
    const ValueRange data = finite_range(result);
    throw Error(fmt::format(
        "cannot write {}: its colours run from {:g} to {:g}, and are neither all floats in 0..1 nor all whole numbers "
        "in 0..255\nhelp: give the values of black and white, which scale alpha too: --range 0:255, --range 0:65535, "
        "or --range 0:1 to clip",
        path, data.low, data.high));
  }
  const double half_level = (scale->high - scale->low) / 510;
  const auto is_clipped = [&](double value) {
    return value < scale->low - half_level || value > scale->high + half_level;
  };
  const std::string losses =
      clause(range ? 0 : count_of(result, is_clipped), result, "outside that, and clipped") +
      clause(count_of(result, [](double value) { return std::isnan(value); }), result, "NaN (0)");
  return {levels_of(result, *scale, is_deep),
          losses.empty() ? "" : fmt::format("values are drawn from {:g} to {:g}{}", scale->low, scale->high, losses)};
}

bool is_opaque(const HostArray& colours) {
  for (std::size_t i = 3; colours.shape().back() == 4 && i < colours.size(); i += 4) {
    if (colours.get(i) != 1) return false;
  }
  return true;
}

}  // namespace

std::string write_picture(OutputFile& file, Format format, const HostArray& result, const PictureOptions& options) {
  check_writable(format, result.shape());
  const bool is_png = format == Format::png;
  const bool is_deep = is_png && options.depth.value_or(result.element() == Element::u16 ? 16 : 8) == 16;
  const bool is_plain = result.shape().size() == 2;
  auto [levels, report] = is_plain ? draw_numbers(result, options, is_deep, is_png)
                                   : draw_colours(result, options.range, is_deep, file.name());
  if (!is_png && !is_plain && !is_opaque(levels))
    report += fmt::format("{}alpha is dropped, since a JPEG has none", report.empty() ? "" : "; ");
  write_levels(file, format, levels, options.quality);
  return report.empty() ? "" : fmt::format("{}: {}\n", file.name(), report);
}

}  // namespace kernelc::command
