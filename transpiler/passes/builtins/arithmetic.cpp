#include <bit>
#include <cmath>

#include "passes/builtins/library.hpp"

namespace kernelc::passes::builtins {

using namespace ir;

namespace {

constexpr double two_to_32 = u32_max + 1;

Expr abs(Expr x) { return apply(Op::abs, std::move(x)); }
Expr floor(Expr x) { return apply(Op::floor, std::move(x)); }
Expr magnitude(const Expr& x) { return convert(Type::u32, abs(x)); }

/// A bit for each operand that may be NaN.
int doubtful(const Expr& a, const Expr& b) { return (a.fact.may_be_nan ? 1 : 0) | (b.fact.may_be_nan ? 2 : 0); }

Expr either_is_nan(Routines& r, int sides, const Expr& a, const Expr& b) {
  return ((sides & 1) != 0 ? is_nan(r, a) : boolean(false)) || ((sides & 2) != 0 ? is_nan(r, b) : boolean(false));
}

bool is_natural_division(const Expr& a, const Expr& b) {
  return a.type == Type::u32 || (a.fact.low >= 0 && b.fact.low >= 0);
}

/// a - q × b, exactly where q is near a / b.
Expr residual(Routines& r, Builder& code, const Expr& a, const Expr& b, const Expr& q) {
  if (r.module.target.fused_multiply_add) return multiply_add(r, -q, b, a);
  const Expr q_high = code.let("quotientHigh", leading_half(q));
  const Expr q_low = code.let("quotientLow", q - q_high);
  const Expr b_high = code.let("divisorHigh", leading_half(b));
  const Expr b_low = code.let("divisorLow", b - b_high);
  return a - q_high * b_high - q_high * b_low - q_low * b_high - q_low * b_low;
}

/// For whole a >= 0 and b > 0, up to 2^53.
Expr whole_double_remainder(Builder& code, const Expr& a, const Expr& b) {
  // One short of the quotient, so that the product is exact however the division rounded.
  Expr rest = code.var("rest", a - maximum(floor(a / b) - 1, 0) * b);
  for (int i = 0; i < 2; ++i) code.set(rest, select(rest >= b, rest - b, rest));
  return rest;
}

/// For finite a >= b > 0: long division of the mantissas, eight bits at a time.
Expr float_remainder(Routines& r, Builder& code, const Expr& a, const Expr& b) {
  const auto digits = [](const Expr& x) { return (high_word(x) & 0x7fffff) | 0x800000; };
  const Expr divisor = code.let("divisor", digits(b));
  const Expr gap = code.var("gap", exponent(a) - exponent(b));
  const Expr rest = code.var("rest", (digits(a) << (gap & 7)) % divisor);
  code.repeat_while(gap >= 8, 32, [&] {
    code.set(rest, (rest << 8) % divisor);
    code.set(gap, gap - 8);
  });
  return scaled(r, convert(Type::f32, rest), exponent(b) - 23);
}

/// For finite a >= b > 0: takes away the largest b × 2^n that fits, again and again. Each subtraction is exact.
Expr double_remainder(Routines& r, Builder& code, const Expr& a, const Expr& b) {
  Expr rest = code.var("rest", a);
  code.when(a <= f64_whole_max && equal(floor(a), a) && equal(floor(b), b),
            [&] { code.set(rest, whole_double_remainder(code, a, b)); });
  code.repeat_while(rest >= b, 2048, [&] {
    const Expr aligned = code.let("aligned", scaled(r, mantissa(b), exponent(rest)));
    code.set(rest, rest - select(aligned > rest, aligned * 0.5, aligned));
  });
  return rest;
}

Expr mixed(Routines& r, Expr x) {
  return r.call("mixBits", std::move(x), [](Builder& code, const Expr& seed) {
    const Expr first = code.let("first", (seed ^ (seed >> 16)) * 0x7feb352d);
    const Expr second = code.let("second", (first ^ (first >> 15)) * 0x846ca68b);
    code.give(second ^ (second >> 16));
  });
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

Expr divide(Routines& r, Expr a, Expr b) {
  if (r.module.target.exact_division) return std::move(a) / std::move(b);
  // A GPU multiplies by an approximate reciprocal, which is 0 for a huge divisor.
  const double huge = 0.25 / smallest_normal(a.type);
  const bool may_be_huge = b.fact.magnitude() > huge;
  return r.call(
      "divide", std::move(a), std::move(b),
      [&](Builder& code, const Expr& dividend, const Expr& divisor) {
        const Expr scale =
            code.let("scale", may_be_huge ? select(abs(divisor) > huge, like(divisor, 0x1p-4), like(divisor, 1))
                                          : like(divisor, 1));
        const Expr top = may_be_huge ? code.let("top", dividend * scale) : dividend;
        const Expr bottom = may_be_huge ? code.let("bottom", divisor * scale) : divisor;
        // Without `precise`, a driver takes x × (1 / x) for 1, even where x is NaN.
        const Expr inverse = code.let("inverse", r.module.target.has_precise() ? 1 / bottom : hidden(r, 1 / bottom));
        const Expr rough = code.let("rough", top * inverse);
        const Expr corrected =
            code.let("corrected", multiply_add(r, residual(r, code, top, bottom, rough), inverse, rough));
        code.give(select(is_finite(corrected), corrected, rough));
      },
      may_be_huge ? 1 : 0);
}

Expr square_root(Routines& r, Expr x) {
  if (r.module.target.exact_division) return apply(Op::sqrt, std::move(x));
  return r.call("squareRoot", std::move(x), [&](Builder& code, const Expr& square) {
    const Expr root = code.let("root", apply(Op::sqrt, square));
    const Expr whole = code.let("whole", floor(root + 0.5));
    // If the root is NaN, so are both.
    code.give(select(equal(whole * whole, square), whole, root));
  });
}

Expr remainder(Routines& r, Expr a, Expr b) {
  if (is_word(a.type)) {
    if (is_natural_division(a, b)) return std::move(a) % std::move(b);
    // GLSL leaves % undefined for negative operands.
    return r.call("signedRemainder", std::move(a), std::move(b), [](Builder& code, const Expr& x, const Expr& y) {
      const Expr rest = code.let("rest", convert(Type::i32, magnitude(x) % magnitude(y)));
      code.give(select(x < 0, -rest, rest));
    });
  }
  const bool is_single = a.type == Type::f32;
  const double limit = is_single ? f32_whole_max : f64_whole_max;
  const bool is_whole = a.fact.is_integral() && b.fact.is_integral() && a.fact.magnitude() <= limit;
  return r.call(
      is_whole ? "wholeRemainder" : "floatRemainder", std::move(a), std::move(b),
      [&](Builder& code, const Expr& x, const Expr& y) {
        const Expr top = code.let("top", abs(x));
        const Expr bottom = code.let("bottom", abs(y));
        code.give_if(!is_finite(x) || is_nan(r, y) || bottom < smallest_normal(x.type), like(x, not_a_number));
        code.give_if(top < bottom, x);
        const Expr rest =
            code.let("size", !is_whole   ? (is_single ? float_remainder : double_remainder)(r, code, top, bottom)
                             : is_single ? convert(x.type, convert(Type::u32, top) % convert(Type::u32, bottom))
                                         : whole_double_remainder(code, top, bottom));
        code.give(select(x < 0, -rest, rest));
      });
}

Expr whole_quotient(Routines& r, Op op, Expr a, Expr b) {
  const char* name = op == Op::floor_divide ? "floorDivide" : op == Op::ceil_divide ? "ceilDivide" : "truncDivide";
  if (a.type == Type::f64) return apply(rounding_of(op), divide(r, std::move(a), std::move(b)));
  if (a.type == Type::f32) {
    // A rounded quotient can reach the next whole number, so small operands are divided as integers.
    return r.call(name, std::move(a), std::move(b), [&](Builder& code, const Expr& x, const Expr& y) {
      code.give_if(
          !is_finite(x) || !is_finite(y) || equal(y, 0) || maximum(abs(x), abs(y)) > static_cast<double>(max_axis),
          // A driver's integer algebra may find a zero here that ours did not, and it folds 1 / 0 to 0.
          apply(rounding_of(op), divide(r, hidden(r, x), hidden(r, y))));
      code.give(convert(x.type, whole_quotient(r, op, convert(Type::i32, x), convert(Type::i32, y))));
    });
  }
  if (op != Op::ceil_divide && is_natural_division(a, b)) return std::move(a) / std::move(b);
  if (op == Op::floor_divide && b.is_constant() && b.value > 0 &&
      std::has_single_bit(static_cast<std::uint32_t>(b.value))) {
    return std::move(a) >> std::log2(b.value);
  }
  return r.call(name, std::move(a), std::move(b), [&](Builder& code, const Expr& x, const Expr& y) {
    const bool is_signed = x.type == Type::i32;
    const Expr top = code.let("top", is_signed ? magnitude(x) : x);
    const Expr bottom = code.let("bottom", is_signed ? magnitude(y) : y);
    const Expr is_negative = code.let("isNegative", is_signed ? (x ^ y) < 0 : boolean(false));
    const Expr rounds_away = op == Op::trunc_divide   ? boolean(false)
                             : op == Op::floor_divide ? is_negative
                                                      : !is_negative;
    const Expr size =
        code.let("size", convert(x.type, top / bottom + convert(Type::u32, rounds_away && not_equal(top % bottom, 0))));
    code.give(is_signed ? select(is_negative, -size, size) : size);
  });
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

Expr random(Routines& r, std::vector<Expr> draw_and_thread) {
  std::vector<Routines::Argument> arguments;
  for (const char* name : {"draw", "x", "y", "z"})
    arguments.push_back({name, convert(Type::u32, std::move(draw_and_thread.at(arguments.size())))});
  // A counter-based generator: a hash of the seed, the run, the thread and the draw. Two words of key keep the streams
  // of billions of threads apart.
  return r.call("randomFloat", Type::f32, std::move(arguments), [&](Builder& code, const auto& p) {
    const auto uniform = [&](Quantity::Kind kind) { return load(r.module.uniform({.kind = kind})); };
    constexpr double golden = 0x9e3779b9;
    const Expr run =
        code.let("run", mixed(r, mixed(r, uniform(Quantity::Kind::seed) + golden) + uniform(Quantity::Kind::run)));
    const Expr row = code.let("row", mixed(r, mixed(r, run + p[3]) + p[2]));
    const Expr first = code.let("first", mixed(r, row + p[1]));
    const Expr second = code.let("second", mixed(r, (row ^ golden) + first));
    code.give(convert(Type::f32, mixed(r, mixed(r, first + p[0] * golden) ^ second) >> 8) * (1 / f32_whole_max));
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
