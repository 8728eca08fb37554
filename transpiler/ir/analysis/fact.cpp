#include "ir/analysis/fact.hpp"

#include "ir/ir.hpp"

namespace kernelc::ir {
namespace {

/// Keeps `bounded`'s limit where the other side's plain range implies nearly the same.
void join_limit(Fact& result, const Fact& bounded, const Fact& other) {
  constexpr double largest_useful_offset = 64;
  const double implied = other.high - bounded.limit->fact.low;
  if (other.is_integral() && implied <= largest_useful_offset) {
    result.limit = bounded.limit;
    result.limit_offset = static_cast<std::int32_t>(std::max<double>(bounded.limit_offset, implied));
  }
}

// The bounds at which a whole number's representation changes.
constexpr std::array upper_thresholds{0.0, i32_max, u32_max, f64_whole_max, infinity};
constexpr std::array lower_thresholds{0.0, -1.0, i32_min, -f64_whole_max, -infinity};

}  // namespace

bool is_power_of_two(double value) {
  int exponent = 0;
  return std::abs(std::frexp(value, &exponent)) == 0.5;
}

Fact Fact::of(double value) {
  if (std::isnan(value)) return {.may_be_nan = true};
  if (value != std::floor(value)) return {.low = value, .high = value, .grain = Grain::fraction};
  return {.low = value, .high = value, .in_float = static_cast<float>(value) == value};
}

Fact Fact::whole(double low, double high) {
  return {.low = low, .high = high, .in_float = low >= -f32_whole_max && high <= f32_whole_max};
}

Fact join(const Fact& a, const Fact& b) {
  Fact result{.low = std::min(a.low, b.low),
              .high = std::max(a.high, b.high),
              .grain = std::max(a.grain, b.grain),
              .may_be_nan = a.may_be_nan || b.may_be_nan};
  result.in_float = result.grain == Grain::fraction || (a.in_float && b.in_float);
  if (a.limit != nullptr && a.limit == b.limit) {
    result.limit = a.limit;
    result.limit_offset = std::max(a.limit_offset, b.limit_offset);
    result.is_at_limit = a.is_at_limit && b.is_at_limit && a.limit_offset == b.limit_offset;
  } else if (a.limit != nullptr) {
    join_limit(result, a, b);
  } else if (b.limit != nullptr) {
    join_limit(result, b, a);
  }
  return result;
}

Fact widen(const Fact& before, const Fact& after) {
  Fact result = join(before, after);
  if (before.is_empty()) return result;
  const double above = *std::ranges::lower_bound(upper_thresholds, result.high);
  const double below = *std::ranges::lower_bound(lower_thresholds, result.low, std::greater{});
  if (result.high > before.high) result.high = result.is_integral() ? above : infinity;
  if (result.low < before.low) result.low = result.is_integral() || result.low >= 0 ? below : -infinity;
  if (result.limit != before.limit || result.limit_offset != before.limit_offset) result.take_limit({});
  return result;
}

}  // namespace kernelc::ir
