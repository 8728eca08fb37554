// The values of BigInts, as far as a kernel can hold them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace kernelc::syntax {

__extension__ using BigInt = __int128;

/// A kernel keeps three words of a BigInt, in two's complement.
inline constexpr int bigint_bits = 96;

inline bool fits_three_words(BigInt value) { return value >> (bigint_bits - 1) == (value < 0 ? -1 : 0); }

/// From the lowest up. The highest has the sign.
inline std::array<double, 3> words_of(BigInt value) {
  return {static_cast<double>(static_cast<std::uint32_t>(value)),
          static_cast<double>(static_cast<std::uint32_t>(value >> 32)),
          static_cast<double>(static_cast<std::int32_t>(value >> 64))};
}

/// Of a literal without its `n`. Nothing if it does not fit three words.
std::optional<BigInt> bigint_value(std::string_view digits);

}  // namespace kernelc::syntax
