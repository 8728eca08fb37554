// A GPU's `/` is approximate, and its `%` is undefined for negative integers and inexact for floats.
#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {
namespace {

Expr magnitude(const Expr& x) { return convert(Type::u32, abs(x)); }

bool is_natural_division(const Expr& a, const Expr& b) {
  return a.type == Type::u32 || (a.fact.low >= 0 && b.fact.low >= 0);
}

/// a - q × b, exactly where q is near a / b.
Expr residual(Routines& r, Builder& code, const Expr& a, const Expr& b, const Expr& q) {
  const Target& target = r.module.target;
  if (target.features.fused_multiply_add && (a.type == Type::f32 || target.features.fused_double_multiply_add))
    return multiply_add(r, -q, b, a);
  const Expr q_high = code.let("quotientHigh", leading_half(q));
  const Expr q_low = code.let("quotientLow", q - q_high);
  const Expr b_high = code.let("divisorHigh", leading_half(b));
  const Expr b_low = code.let("divisorLow", b - b_high);
  return a - q_high * b_high - q_high * b_low - q_low * b_high - q_low * b_low;
}

/// GLSL leaves % undefined for negative operands.
constexpr Binary signed_remainder("signedRemainder", [](Routines&, Builder& code, const Expr& a, const Expr& b) {
  const Expr rest = code.let("rest", convert(Type::i32, magnitude(a) % magnitude(b)));
  code.give(select(a < 0, -rest, rest));
});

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

/// For a >= 0 and b > 0 whose rough `ratio` is under 2^19: takes away a whole quotient's worth of b, in four products
/// of half the digits each. In this order, every difference is exact too.
Expr short_remainder(Routines& r, Builder& code, const Expr& a, const Expr& b, const Expr& ratio) {
  // Leaning downwards keeps the rest between -b/2 and b, though the ratio is rough.
  const double shift = rounding_shift(a.type);
  const Expr q = code.let("quotient", unshifted(r, code.let("shifted", as_written(r, ratio - 0.25) + shift)));
  const auto halves = [&](const Expr& x) {
    const Expr high = code.let("high", leading_half(x));
    return std::array{high, code.let("low", x - high)};
  };
  const auto q_halves = halves(q);
  const Expr rest = code.var("rest", a);
  for (const Expr& b_half : halves(b)) {
    for (const Expr& q_half : q_halves) code.set(rest, less_product(r, rest, q_half, b_half));
  }
  return as_written(r, rest) + select(rest < 0, b, like(b, 0));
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

/// For any a and b without signs.
Expr remainder_of_sizes(Routines& r, Builder& code, const Expr& a, const Expr& b, bool is_whole) {
  const bool is_single = a.type == Type::f32;
  Expr size = code.var("size", a);
  Expr is_long = boolean(true);
  if (is_single && !is_whole) {
    const Expr ratio = code.let("ratio", a * code.let("inverse", 1 / b));
    code.set(size, short_remainder(r, code, a, b, ratio));
    is_long = is_rare_size(b) || code.let("isLong", high_word(ratio) >= high_word_of_power(a.type, 19));
  }
  const auto divide_at_length = [&] {
    code.set(size, !is_whole   ? (is_single ? float_remainder : double_remainder)(r, code, a, b)
                   : is_single ? convert(a.type, convert(Type::u32, a) % convert(Type::u32, b))
                               : whole_double_remainder(code, a, b));
  };
  code.when(std::move(is_long), [&] {
    code.when(
        !is_finite(a) || is_nan(r, b) || b < smallest_normal(a.type), [&] { code.set(size, not_a_number); },
        [&] { code.when(a >= b, divide_at_length, [&] { code.set(size, a); }); });
  });
  return size;
}

/// For a without a sign, and a power of two from 1 up, with which nothing rounds.
Expr remainder_by_power_of_two(Routines& r, Builder& code, const Expr& a, double b) {
  const Expr rest = code.let("rest", less_product(r, a, code.let("whole", floor(a * (1 / b))), like(a, b)));
  return select(is_finite(a), rest, like(a, not_a_number));
}

}  // namespace

Expr divide(Routines& r, Expr a, Expr b) {
  if (r.module.target.features.exact_division) return std::move(a) / std::move(b);
  // A GPU multiplies by an approximate reciprocal, which is 0 for a huge divisor.
  const double huge = 0.25 / smallest_normal(a.type);
  const bool may_be_huge = b.fact.magnitude() > huge;
  const auto body = [&](Builder& code, const Expr& dividend, const Expr& divisor) {
    const Expr one = like(divisor, 1);
    const Expr scale = may_be_huge ? code.let("scale", select(abs(divisor) > huge, like(one, 0x1p-4), one)) : one;
    const Expr top = may_be_huge ? code.let("top", dividend * scale) : dividend;
    const Expr bottom = may_be_huge ? code.let("bottom", divisor * scale) : divisor;
    // Without `precise`, a driver takes x × (1 / x) for 1, even where x is NaN, and factors the inverse out of the
    // correction.
    const Expr inverse = code.let("inverse", as_written(r, 1 / bottom));
    const Expr rough = code.let("rough", as_written(r, top * inverse));
    const Expr corrected =
        code.let("corrected", multiply_add(r, residual(r, code, top, bottom, rough), inverse, rough));
    code.give(select(is_finite(corrected), corrected, rough));
  };
  return r.call("divide", std::move(a), std::move(b), body, may_be_huge ? 1 : 0);
}

Expr remainder(Routines& r, Expr a, Expr b) {
  if (is_word(a.type))
    return is_natural_division(a, b) ? std::move(a) % std::move(b) : signed_remainder(r, std::move(a), std::move(b));
  const double limit = a.type == Type::f32 ? f32_whole_max : f64_whole_max;
  const bool is_whole = a.fact.is_integral() && b.fact.is_integral() && a.fact.magnitude() <= limit;
  const auto give_signed = [](Builder& code, const Expr& x, Expr magnitude) {
    const Expr size = code.let("size", std::move(magnitude));
    code.give(select(x < 0, -size, size));
  };
  if (b.is_constant() && b.value >= 1 && b.value <= two_to_32 && is_power_of_two(b.value)) {
    return r.call(fmt::format("remainderBy{:.0f}", b.value), std::move(a), [&](Builder& code, const Expr& x) {
      give_signed(code, x, remainder_by_power_of_two(r, code, code.let("top", abs(x)), b.value));
    });
  }
  const auto body = [&](Builder& code, const Expr& x, const Expr& y) {
    const Expr top = code.let("top", abs(x));
    give_signed(code, x, remainder_of_sizes(r, code, top, code.let("bottom", abs(y)), is_whole));
  };
  return r.call(is_whole ? "wholeRemainder" : "floatRemainder", std::move(a), std::move(b), body);
}

Expr rounds_away(Op op, const Expr& is_negative) {
  return op == Op::trunc_divide ? boolean(false) : op == Op::floor_divide ? is_negative : !is_negative;
}

Expr whole_quotient(Routines& r, Op op, Expr a, Expr b) {
  const char* name = op == Op::floor_divide ? "floorDivide" : op == Op::ceil_divide ? "ceilDivide" : "truncDivide";
  if (is_float(a.type) && b.is_constant() && is_power_of_two(b.value))
    return apply(rounding_of(op), std::move(a) * (1 / b.value));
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
  if (op == Op::floor_divide && b.is_constant() && b.value > 0 && is_power_of_two(b.value))
    return std::move(a) >> std::log2(b.value);
  return r.call(name, std::move(a), std::move(b), [&](Builder& code, const Expr& x, const Expr& y) {
    const bool is_signed = x.type == Type::i32;
    const Expr top = code.let("top", is_signed ? magnitude(x) : x);
    const Expr bottom = code.let("bottom", is_signed ? magnitude(y) : y);
    const Expr is_negative = code.let("isNegative", is_signed ? (x ^ y) < 0 : boolean(false));
    const Expr steps_away = rounds_away(op, is_negative) && not_equal(top % bottom, 0);
    const Expr size = code.let("size", convert(x.type, top / bottom + convert(Type::u32, steps_away)));
    code.give(is_signed ? select(is_negative, -size, size) : size);
  });
}

}  // namespace kernelc::passes::builtins
