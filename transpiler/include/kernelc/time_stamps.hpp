// Time stamps need more digits than a 32-bit float has. Data files and constant tables both look for them this way.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

namespace kernelc {

/// The indices of two different values past 2^24, near each other in the list, that round to one float. Time stamps do
/// so all the time. Unrelated magnitudes do so by chance, in about one pair of ten million, and that much is let pass.
std::optional<std::pair<std::size_t, std::size_t>> find_merged_time_stamps(std::span<const double> values);

}  // namespace kernelc
