// Operations on whole arrays, and the compute shaders from which the runtime builds them.
#pragma once

#include <array>
#include <string_view>

#include "kernelc/transpiler.hpp"

namespace kernelc {

enum class Collective { sum, mean, min, max, argmin, argmax, cumsum, sort, argsort };

/// In that order. A pipeline's `this`, `Array` and the npm package have a method of each name.
inline constexpr std::array<std::string_view, 9> collective_names{"sum",    "mean",   "min",  "max",    "argmin",
                                                                  "argmax", "cumsum", "sort", "argsort"};

constexpr std::string_view name_of(Collective operation) {
  return collective_names.at(static_cast<std::size_t>(operation));
}

/// Whether it keeps its array's shape. Those work along the last axis, and take no other.
constexpr bool keeps_shape(Collective operation) {
  return operation == Collective::cumsum || operation == Collective::sort || operation == Collective::argsort;
}

/// A shader in which each workgroup takes one block of one row of an array. Its grid has a thread for each block.
///
/// Its first two arguments are the array, flat, and the length of a row. No kernel could stand in for it, since the
/// lanes of a workgroup pass values to each other.
struct BlockShader {
  enum class Kind {
    /// Gives a value for each block; for argmin and argmax, the winner's place in its row.
    reduce,
    /// Takes (includes_own, [offsets]), and gives the running totals. Each block's totals start from its offset.
    scan,
    /// Takes (shift), and gives how many keys have each value of that digit, as i32s in the order row, digit, block.
    count_digits,
    /// Takes (shift, offsets, [places]), where the offsets are the running totals of those counts. Gives the keys
    /// sorted by that digit, and with `gives_places` the place in its row that each started from.
    place_by_digit,
  };

  static constexpr int digit_bits = 4;
  /// The size of a block for the last two kinds.
  static constexpr int keys_per_block = 2048;

  Kind kind = Kind::reduce;
  int block = 0;                    ///< Its size: a power of two. For `scan`, 16 for each lane.
  Element element = Element::f32;   ///< Of the array. Keys are f32, i32 or u32.
  Element computed = Element::f32;  ///< Of the values that it adds or compares. One of 8 bytes needs doubles.
  Reduce reduce = Reduce::sum;
  bool has_last_argument = false;  ///< The one in brackets above.
  bool gives_places = false;

  auto operator<=>(const BlockShader&) const = default;
};

Shader compile(const BlockShader& shader, const Target& target);

}  // namespace kernelc
