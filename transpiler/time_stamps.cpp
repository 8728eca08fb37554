#include "kernelc/time_stamps.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace kernelc {

std::optional<std::pair<std::size_t, std::size_t>> find_merged_time_stamps(std::span<const double> values) {
  const auto is_large = [](double value) { return std::abs(value) > 0x1p24 && std::isfinite(value); };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(values, is_large));
  if (count < 2) return std::nullopt;
  const std::size_t reach = std::clamp<std::size_t>((std::size_t{1} << 16) / count, 16, 256);
  std::size_t allowed = count >> 14;
  std::vector<float> recent(reach);
  std::vector<std::size_t> recent_at(reach);
  for (std::size_t i = 0, seen = 0; i < values.size(); ++i) {
    if (!is_large(values[i])) continue;
    const auto rounded = static_cast<float>(values[i]);
    for (std::size_t slot = 0; slot < reach; ++slot) {
      if (recent[slot] != rounded || values[recent_at[slot]] == values[i]) continue;
      if (allowed-- == 0) return std::pair(recent_at[slot], i);
      break;
    }
    recent[seen % reach] = rounded;
    recent_at[seen++ % reach] = i;
  }
  return std::nullopt;
}

}  // namespace kernelc
