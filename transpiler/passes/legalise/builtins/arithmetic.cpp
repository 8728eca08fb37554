// Comparisons and conversions, where a GPU differs from JavaScript on NaN, on ties and out of range.
#include "ir/analysis/transfer.hpp"
#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {
namespace {

/// A bit for each operand that may be NaN.
int doubtful(const Expr& a, const Expr& b) { return (a.fact.may_be_nan ? 1 : 0) | (b.fact.may_be_nan ? 2 : 0); }

/// With the second test named first, a driver has no reason to branch between the two.
Expr either_is_nan(Routines& r, Builder& code, int sides, const Expr& a, const Expr& b) {
  if (sides != 3) return is_nan(r, sides == 1 ? a : b);
  return is_nan(r, a) || code.let("isNan", is_nan(r, b));
}

const char* comparison_name(Op op) {
  if (op == Op::less || op == Op::less_equal) return op == Op::less ? "isLess" : "isAtMost";
  return op == Op::equal ? "isEqual" : op == Op::greater ? "isGreater" : "isAtLeast";
}

template <Op min_or_max>
Expr extreme(Routines& r, Expr a, Expr b) {
  const int sides = doubtful(a, b);
  const bool orders_zeros = r.module.target.quirks.mixes_zeros && may_be_opposite_zeros(a, b);
  if (sides == 0 && !orders_zeros) return apply(min_or_max, std::move(a), std::move(b));
  const auto body = [&](Builder& code, const Expr& x, const Expr& y) {
    Expr value = apply(min_or_max, x, y);
    if (orders_zeros) {
      // Equal numbers have the same bits, unless they are 0 and -0. Then the sign bit makes -0's word the greater.
      const Expr x_wins = min_or_max == Op::min ? high_word(x) > high_word(y) : high_word(x) < high_word(y);
      value = select(equal(x, y), select(x_wins, x, y), std::move(value));
    }
    code.give(sides == 0 ? value : select(either_is_nan(r, code, sides, x, y), like(x, not_a_number), value));
  };
  const int variant = sides | (orders_zeros ? 4 : 0);
  return r.call(min_or_max == Op::min ? "minimum" : "maximum", std::move(a), std::move(b), body, variant);
}

/// JavaScript sends a tie up. So would floor(x + 0.5), but that sum rounds up for the number just under 0.5, and for
/// large odd numbers. The half is added in two uneven parts instead, whose own ties never carry the sum past a whole
/// number.
constexpr Unary round("roundHalfUp", [](Routines& r, Builder& code, const Expr& x) {
  const double skew = x.type == Type::f32 ? 0x1p-24 : 0x1p-53;
  code.give(floor(code.let("halfway", as_written(r, x + (0.25 - skew))) + (0.25 + skew)));
});

constexpr Unary sign("signOf", [](Routines& r, Builder& code, const Expr& x) {
  code.give(select(is_nan(r, x), x, apply(Op::sign, x)));
});

constexpr Unary is_integer("isWhole", Type::boolean, [](Routines&, Builder& code, const Expr& x) {
  code.give(is_finite(x) && equal(floor(x), x));
});

Expr truthy(Routines& r, Expr x) {
  const Expr zero = like(x, 0);
  return compare(r, Op::greater, abs(std::move(x)), zero);
}

Expr float_to_int32(Routines& r, Expr x) {
  if (x.fact.within(i32_min, i32_max)) return convert(Type::i32, std::move(x));
  return r.call("toInt32", Type::i32, {{"x", std::move(x)}}, [](Builder& code, const auto& p) {
    const Expr size = code.let("size", abs(p[0]));
    // Most floats need no wrapping. A double is often here because it does.
    if (size.type == Type::f32)
      code.give_if(high_word(size) < high_word_of_power(size.type, 31), convert(Type::i32, p[0]));
    code.give_if(!is_finite(p[0]), integer(0));
    const Expr low =
        code.let("low", convert(Type::i32, convert(Type::u32, size - floor(size * (1 / two_to_32)) * two_to_32)));
    code.give(select(p[0] < 0, -low, low));
  });
}

}  // namespace

Expr compare(Routines& r, Op comparison, Expr a, Expr b) {
  const int sides = doubtful(a, b);
  if (sides == 0) return apply(comparison, std::move(a), std::move(b));
  if (comparison == Op::not_equal) return !compare(r, Op::equal, std::move(a), std::move(b));
  const auto body = [&](Builder& code, const Routines::Parameters& p) {
    // With both tests named first, a driver has no reason to branch between them.
    const Expr ordered = code.let("ordered", !either_is_nan(r, code, sides, p[0], p[1]));
    code.give(apply(comparison, p[0], p[1]) && ordered);
  };
  return r.call(comparison_name(comparison), Type::boolean, {{"a", std::move(a)}, {"b", std::move(b)}}, body, sides);
}

Expr to_index(Routines& r, Expr x) {
  if (x.fact.within(i32_min, i32_max)) return convert(Type::i32, std::move(x));
  if (x.type == Type::u32) return convert(Type::i32, minimum(std::move(x), i32_max));
  return r.call("toIndex", Type::i32, {{"x", std::move(x)}}, [&](Builder& code, const auto& p) {
    constexpr double largest_float_index = 2147483520;
    code.give(
        select(is_nan(r, p[0]), integer(-1), convert(Type::i32, minimum(maximum(p[0], i32_min), largest_float_index))));
  });
}

Expr count_leading_zeros(Routines& r, Expr x) {
  // A float's exponent counts them, once the word is short enough to convert exactly.
  return r.call("leadingZeros", std::move(x), [](Builder& code, const Expr& value) {
    const Expr bits = code.let("bits", convert(Type::u32, value));
    code.give_if(equal(bits, 0), integer(32));
    code.give_if(bits > 0xffffff, 23 - exponent(convert(Type::f32, bits >> 8)));
    code.give(31 - exponent(convert(Type::f32, bits)));
  });
}

Expr high_product(Routines& r, Expr left, Expr right) {
  return r.call("highProduct", std::move(left), std::move(right), [](Builder& code, const Expr& a, const Expr& b) {
    const Expr first = code.let("first", (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16));
    const Expr second = code.let("second", (a & 0xffff) * (b >> 16) + (first & 0xffff));
    code.give((a >> 16) * (b >> 16) + (first >> 16) + (second >> 16));
  });
}

Expr pack_color(Routines& r, std::vector<Expr> channels) {
  const auto byte = [&](const Expr& channel) {
    return r.call("colorByte", Type::u32, {{"level", channel}}, [&](Builder& code, const auto& p) {
      code.give_if(is_nan(r, p[0]), word(0));
      code.give(convert(Type::u32, minimum(maximum(p[0], 0), 1) * 255 + 0.5));
    });
  };
  const auto body = [&](Builder& code, const Routines::Parameters& p) {
    code.give(byte(p[0]) | (byte(p[1]) << 8) | (byte(p[2]) << 16) | (byte(p[3]) << 24));
  };
  return r.call("packColor", Type::u32, named({"red", "green", "blue", "alpha"}, std::move(channels)), body);
}

std::span<const Expansion> arithmetic_table() {
  static constexpr auto rows = std::to_array<Expansion>({
      {Op::divide, divide},
      {Op::sqrt, square_root},
      {Op::min, extreme<Op::min>},
      {Op::max, extreme<Op::max>},
      {Op::round, round},
      {Op::sign, sign},
      {Op::truthy, truthy},
      {Op::is_nan, is_nan},
      {Op::is_integer, is_integer},
      {Op::to_int32, float_to_int32},
  });
  return rows;
}

}  // namespace kernelc::passes::builtins
