// What is known of a number at one place in the code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace kernelc::ir {

struct Variable;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double i32_min = -2147483648.0;
inline constexpr double i32_max = 2147483647.0;
inline constexpr double u32_max = 4294967295.0;
inline constexpr double f32_whole_max = 16777216.0;          ///< A float holds every whole number up to here.
inline constexpr double f64_whole_max = 9007199254740992.0;  ///< And a double up to here.

/// Of either sign, and 1/2, 1/4 and so on too.
bool is_power_of_two(double value);

/// The three kinds of number, each admitting the ones before it.
enum class Grain : std::uint8_t {
  whole,
  quotient,  ///< Made from whole numbers alone, with `/` among the operations. It may be whole, as n(n + 1) / 2 is.
  fraction,  ///< Any float.
};

/// The default has no values: it describes code that never runs. A boolean is 0 or 1.
struct Fact {
  double low = infinity;
  double high = -infinity;
  /// If set, the value is at most this size uniform plus `limit_offset`. That proves `i < a.length` for any length.
  const Variable* limit = nullptr;
  std::int32_t limit_offset = 0;
  bool is_at_limit = false;  ///< The value equals that limit, as `a.length - 1` does.
  Grain grain = Grain::whole;
  bool may_be_nan = false;
  /// A 32-bit float holds every value exactly. A quotient has this if neither it nor what it is made from can pass
  /// 2^24.
  bool in_float = true;

  static Fact of(double value);
  static Fact whole(double low, double high);
  static Fact any_float() { return {.low = -infinity, .high = infinity, .grain = Grain::fraction, .may_be_nan = true}; }

  [[nodiscard]] bool has_range() const { return low <= high; }
  [[nodiscard]] bool is_empty() const { return !has_range() && !may_be_nan; }
  [[nodiscard]] bool is_constant() const { return low == high && !may_be_nan; }
  [[nodiscard]] bool is(double value) const { return is_constant() && low == value; }
  [[nodiscard]] bool contains(double value) const { return low <= value && value <= high; }
  [[nodiscard]] bool is_integral() const { return grain == Grain::whole; }
  [[nodiscard]] bool is_large_quotient() const { return grain == Grain::quotient && !in_float; }
  [[nodiscard]] double magnitude() const { return has_range() ? std::max(-low, high) : 0; }
  [[nodiscard]] bool may_be_infinite() const { return magnitude() == infinity; }
  /// Never NaN, and never outside the range.
  [[nodiscard]] bool within(double least, double most) const { return !may_be_nan && low >= least && high <= most; }
  [[nodiscard]] bool fits_i32() const { return is_integral() && within(i32_min, i32_max); }
  [[nodiscard]] bool fits_u32() const { return is_integral() && within(0, u32_max); }
  [[nodiscard]] bool fits_word() const { return fits_i32() || fits_u32(); }

  void take_limit(const Fact& from) {
    limit = from.limit;
    limit_offset = from.limit_offset;
    is_at_limit = from.is_at_limit;
  }

  bool operator==(const Fact&) const = default;
};

inline Fact negation(const Fact& a) {
  return {.low = -a.high, .high = -a.low, .grain = a.grain, .may_be_nan = a.may_be_nan, .in_float = a.in_float};
}

/// What holds of a value that is one or the other.
Fact join(const Fact& a, const Fact& b);

/// As join(before, after), but a bound that moved jumps ahead, so that a loop's analysis ends.
Fact widen(const Fact& before, const Fact& after);

}  // namespace kernelc::ir
