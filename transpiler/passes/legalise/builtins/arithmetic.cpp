// Comparisons and conversions, where a GPU differs from JavaScript on NaN, on ties and out of range.
#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {

using namespace ir;

namespace {

/// A bit for each operand that may be NaN.
int doubtful(const Expr& a, const Expr& b) { return (a.fact.may_be_nan ? 1 : 0) | (b.fact.may_be_nan ? 2 : 0); }

Expr either_is_nan(Routines& r, int sides, const Expr& a, const Expr& b) {
  return ((sides & 1) != 0 ? is_nan(r, a) : boolean(false)) || ((sides & 2) != 0 ? is_nan(r, b) : boolean(false));
}

}  // namespace

Expr compare(Routines& r, Op comparison, Expr a, Expr b) {
  const int sides = doubtful(a, b);
  if (sides == 0) return apply(comparison, std::move(a), std::move(b));
  if (comparison == Op::not_equal) return !compare(r, Op::equal, std::move(a), std::move(b));
  constexpr std::array names{"isLess", "isAtMost", "isGreater", "isAtLeast", "isEqual"};
  return r.call(
      names.at(static_cast<std::size_t>(comparison) - static_cast<std::size_t>(Op::less)), Type::boolean,
      {{"a", std::move(a)}, {"b", std::move(b)}},
      [&](Builder& code, const auto& p) {
        // With both tests named first, a driver has no reason to branch between them.
        const Expr ordered = code.let("ordered", !either_is_nan(r, sides, p[0], p[1]));
        code.give(apply(comparison, p[0], p[1]) && ordered);
      },
      sides);
}

Expr extreme(Routines& r, Op min_or_max, Expr a, Expr b) {
  const int sides = doubtful(a, b);
  if (sides == 0) return apply(min_or_max, std::move(a), std::move(b));
  return r.call(
      min_or_max == Op::min ? "minimum" : "maximum", std::move(a), std::move(b),
      [&](Builder& code, const Expr& x, const Expr& y) {
        code.give(select(either_is_nan(r, sides, x, y), like(x, not_a_number), apply(min_or_max, x, y)));
      },
      sides);
}

Expr round(Routines& r, Expr x) {
  // JavaScript sends a tie up. floor(x + 0.5) would too, but the sum can round.
  return r.call("roundHalfUp", std::move(x), [](Builder& code, const Expr& value) {
    const Expr below = code.let("below", floor(value));
    code.give(select(value - below >= 0.5, below + 1, below));
  });
}

Expr to_int32(Routines& r, Expr x) {
  if (x.fact.within(i32_min, i32_max)) return convert(Type::i32, std::move(x));
  return r.call("toInt32", Type::i32, {{"x", std::move(x)}}, [](Builder& code, const auto& p) {
    code.give_if(!is_finite(p[0]), integer(0));
    const Expr size = code.let("size", abs(p[0]));
    const Expr low =
        code.let("low", convert(Type::i32, convert(Type::u32, size - floor(size * (1 / two_to_32)) * two_to_32)));
    code.give(select(p[0] < 0, -low, low));
  });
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

Expr pack_color(Routines& r, std::vector<Expr> channels) {
  std::vector<Routines::Argument> arguments;
  for (const char* name : {"red", "green", "blue", "alpha"})
    arguments.push_back({name, std::move(channels.at(arguments.size()))});
  const auto byte = [&](const Expr& channel) {
    return r.call("colorByte", Type::u32, {{"level", channel}}, [&](Builder& code, const auto& p) {
      code.give_if(is_nan(r, p[0]), word(0));
      code.give(convert(Type::u32, minimum(maximum(p[0], 0), 1) * 255 + 0.5));
    });
  };
  return r.call("packColor", Type::u32, std::move(arguments), [&](Builder& code, const auto& p) {
    code.give(byte(p[0]) | (byte(p[1]) << 8) | (byte(p[2]) << 16) | (byte(p[3]) << 24));
  });
}

}  // namespace kernelc::passes::builtins
