// Sizes. Grids are x first, as in gpu.js; shapes are outermost axis first, as in NumPy.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <utility>

#include "kernelc/element.hpp"

namespace kernelc {

/// Threads on one to three axes, x first.
class Grid {
 public:
  /// No grid: the script's `output`, or else the first array argument's leading axes.
  Grid() = default;

  template <std::integral... Sizes>
  requires(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3) Grid(Sizes... sizes)
      : sizes_{static_cast<std::int64_t>(sizes)...}, rank_(sizeof...(Sizes)) {}

  /// Throws ArgumentError for more than three sizes.
  explicit Grid(std::span<const std::int64_t> sizes);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] bool empty() const { return rank_ == 0; }
  [[nodiscard]] std::span<const std::int64_t> sizes() const { return {sizes_.data(), static_cast<std::size_t>(rank_)}; }

  bool operator==(const Grid&) const = default;

 private:
  std::array<std::int64_t, 3> sizes_{};
  int rank_ = 0;
};

/// A part of a grid, x first.
struct GridRegion {
  Grid origin{};
  Grid extent{};
};

/// A Shape as a parameter, so that `{rows, columns}` may be of any integer types.
struct Axes : Shape {
  Axes() = default;
  Axes(Shape shape) : Shape(std::move(shape)) {}

  template <std::integral... Sizes>
  requires(sizeof...(Sizes) >= 1) Axes(Sizes... sizes) : Shape{static_cast<std::int64_t>(sizes)...} {}
};

/// A part of an array, outermost axis first. Axes left out at the end are taken whole, so `{}` is the whole array.
struct Region {
  Axes offset{};
  Axes shape{};
};

}  // namespace kernelc
