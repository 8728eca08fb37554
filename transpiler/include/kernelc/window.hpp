// A part of an array's first axis, which is how an array that is too large for one place is divided.
#pragma once

#include <cstdint>
#include <vector>

namespace kernelc {

/// The indices from `first` up to `end`.
struct Rows {
  [[nodiscard]] std::int64_t count() const { return end - first; }
  [[nodiscard]] bool contains(const Rows& other) const { return first <= other.first && other.end <= end; }
  bool operator==(const Rows&) const = default;

  std::int64_t first = 0;
  std::int64_t end = 0;
};

/// Ascending stretches of rows, with gaps between them. A stencil that wraps around needs two stretches for a slab
/// at either end of the grid: the rows about the slab, and those at the far end.
using Window = std::vector<Rows>;

inline std::int64_t rows_in(const Window& window) {
  std::int64_t count = 0;
  for (const Rows& rows : window) count += rows.count();
  return count;
}

}  // namespace kernelc
