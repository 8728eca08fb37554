// A result as a PNG, and what the user is told of how its numbers became colours.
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

std::string draw_numbers(OutputFile& file, const HostArray& numbers, std::optional<ValueRange> range,
                         const std::string& path) {
  const ValueRange data = finite_range(numbers);
  const std::size_t nans = count_of(numbers, [](double value) { return std::isnan(value); });
  const std::size_t infinities = count_of(numbers, [](double value) { return std::isinf(value); });
  std::string extent = fmt::format("values range from {:g} (dark) to {:g} (light)", data.low, data.high);
  if (range) {
    extent = fmt::format("values from {:g} to {:g}, on a scale from {:g} (dark) to {:g} (light)", data.low, data.high,
                         range->low, range->high);
  }
  if (nans + infinities == numbers.size()) extent = "no value is finite";
  write_array(file, Format::png, colour_map(numbers, range.value_or(data)));
  return fmt::format("{}: {}{}{}\n", path, extent, clause(nans, numbers, "NaN (transparent)"),
                     clause(infinities, numbers, "infinite"));
}

}  // namespace

std::string write_picture(OutputFile& file, const HostArray& result, std::optional<ValueRange> range,
                          const std::string& path) {
  if (result.shape().size() == 2) return draw_numbers(file, result, range, path);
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
  write_array(file, Format::png, colour_bytes(result, *scale));
  if (losses.empty()) return "";
  return fmt::format("{}: values are drawn from {:g} to {:g}{}\n", path, scale->low, scale->high, losses);
}

}  // namespace kernelc::command
