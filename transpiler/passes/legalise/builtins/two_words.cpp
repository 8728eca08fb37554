// Whole numbers past 32 bits, on targets with no doubles: 64-bit two's complement in a pair of words, low word first.
// Past 2^53 JavaScript would round, so arithmetic fails the run there, unless it is marked ir::may_round.
//
// Such a number leaves the top of the high word's range unused, and special values live there, in their right order:
// the infinities, and huge numbers past 2^60, such as a factorial or the 1e30 that a search for a minimum starts from.
// A huge number's size is held as a double's bits. NaN has the high word 0x80000000.
#include <bit>

#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {
namespace {

constexpr std::uint32_t nan_high = 0x80000000;
constexpr std::uint32_t infinity_high = 0x7fffffff;
constexpr std::uint32_t least_special_high = 0x40000000;
constexpr double largest_plain = 0x1p60;

bool may_be_huge(const Expr& x) { return x.fact.magnitude() > largest_plain; }

Expr low(const Expr& x) { return lane(x, 0); }
Expr high(const Expr& x) { return lane(x, 1); }
Expr signed_high(const Expr& x) { return convert(Type::i32, high(x)); }
Expr is_negative(const Expr& x) { return signed_high(x) < 0; }
Expr is_zero(const Expr& x) { return equal(low(x) | high(x), 0); }
Expr is_wide_nan(const Expr& x) { return equal(high(x), nan_high); }
Expr is_special(const Expr& x) { return high(x) + (least_special_high - 1) >= 2.0 * least_special_high - 1; }
/// The high words of Infinity, NaN and -Infinity follow one another.
Expr is_huge(const Expr& x) { return is_special(x) && high(x) - infinity_high > 2; }

constexpr Binary plus("widePlus", [](Routines&, Builder& code, const Expr& x, const Expr& y) {
  const Expr sum = code.let("sum", low(x) + low(y));
  code.give(pair(sum, high(x) + high(y) + convert(Type::u32, sum < low(x))));
});

/// NaN stays NaN, and each infinity becomes the other.
constexpr Unary negated("wideNegated", [](Routines&, Builder& code, const Expr& x) {
  code.give(pair(0 - low(x), apply(Op::bit_not, high(x)) + convert(Type::u32, equal(low(x), 0))));
});

Expr negated_if(Routines& r, Expr condition, const Expr& x) { return select(std::move(condition), negated(r, x), x); }
Expr size_of(Routines& r, const Expr& x) { return negated_if(r, is_negative(x), x); }
Expr minus(Routines& r, Expr a, Expr b) { return plus(r, std::move(a), negated(r, std::move(b))); }

constexpr Binary times("wideTimes", [](Routines& r, Builder& code, const Expr& x, const Expr& y) {
  code.give(pair(low(x) * low(y), high_product(r, low(x), low(y)) + low(x) * high(y) + high(x) * low(y)));
});

constexpr Binary is_below("wideIsBelow", Type::boolean, [](Routines&, Builder& code, const Expr& a, const Expr& b) {
  code.give(signed_high(a) < signed_high(b) || (equal(high(a), high(b)) && low(a) < low(b)));
});

/// A huge number counts as infinite.
constexpr Unary to_float("wideToFloat", Type::f32, [](Routines& r, Builder& code, const Expr& x) {
  code.give_if(is_wide_nan(x), constant(Type::f32, not_a_number));
  const Expr size = code.let("size", size_of(r, x));
  const Expr value =
      code.let("value", select(is_special(size), constant(Type::f32, infinity),
                               convert(Type::f32, high(size)) * two_to_32 + convert(Type::f32, low(size))));
  code.give(select(is_negative(x), -value, value));
});

/// For a float with no fraction. One past 2^60 counts as infinite.
constexpr Unary from_float("floatToWide", Type::wide, [](Routines& r, Builder& code, const Expr& x) {
  code.give_if(is_nan(r, x), two_word_constant(not_a_number));
  const Expr size = code.let("size", abs(x));
  const Expr upper = code.let("upper", floor(size * (1 / two_to_32)));
  const Expr value =
      code.let("value", select(size > largest_plain, two_word_constant(infinity),
                               pair(convert(Type::u32, size - upper * two_to_32), convert(Type::u32, upper))));
  code.give(negated_if(r, x < 0, value));
});

/// For a >= 0 and b > 0. Each step takes a quotient that floats show to be a little short, and gains 19 bits.
constexpr Binary natural_quotient("wideQuotient", [](Routines& r, Builder& code, const Expr& x, const Expr& y) {
  code.give_if(equal(high(x) | high(y), 0), pair(low(x) / low(y), word(0)));
  const Expr rest = code.var("rest", x);
  const Expr quotient = code.var("quotient", two_word_constant(0));
  const Expr inverse = code.let("inverse", (1 - 0x1p-20) / to_float(r, y));
  for (int step = 0; step < 3; ++step) {
    const Expr part = code.let("part", from_float(r, floor(to_float(r, rest) * inverse)));
    code.set(quotient, plus(r, quotient, part));
    code.set(rest, minus(r, rest, times(r, part, y)));
  }
  code.give(select(is_below(r, rest, y), quotient, plus(r, quotient, two_word_constant(1))));
});

Expr add_site(Routines& r, Span span) {
  return integer(r.module.add_fault(
      span, "this whole number passed 2^53, and this target has no doubles to round it as JavaScript does",
      "use Math.imul for a product whose low bits matter, Infinity for a bound, or a GL 4 back end"));
}

void fail_if(Builder& code, Expr condition, const Expr& site) {
  code.when(std::move(condition), [&] { code.add(fault(site, integer(0))); });
}

Expr plain_arithmetic(Routines& r, Op op, Expr a, Expr b) {
  if (op == Op::subtract) b = negated(r, std::move(b));
  return (op == Op::multiply ? times : plus)(r, std::move(a), std::move(b));
}

/// A driver that sees a factor of 0 takes NaN × 0 for 0.
Expr in_floats(Routines& r, Op op, Expr a, Expr b) {
  if (op != Op::multiply) return apply(op, std::move(a), std::move(b));
  return hidden(r, std::move(a)) * hidden(r, std::move(b));
}

std::string routine_for(Op op) {
  return op == Op::add ? "wideAdd" : op == Op::subtract ? "wideSubtract" : "wideMultiply";
}

/// Where ranges show that nothing passes 2^53, so that NaN is the only special value.
Expr unchecked(Routines& r, Op op, Expr a, Expr b) {
  if (!a.fact.may_be_nan && !b.fact.may_be_nan) return plain_arithmetic(r, op, std::move(a), std::move(b));
  return r.call(routine_for(op), std::move(a), std::move(b), [&](Builder& code, const Expr& x, const Expr& y) {
    code.give(select(is_wide_nan(x) || is_wide_nan(y), two_word_constant(not_a_number), plain_arithmetic(r, op, x, y)));
  });
}

/// Fails the run at `site` where the result passes 2^53.
Expr checked(Routines& r, Op op, Expr a, Expr b, Expr site) {
  const auto body = [&](Builder& code, const Routines::Parameters& p) {
    const Expr rough = code.let("rough", in_floats(r, op, to_float(r, p[0]), to_float(r, p[1])));
    const Expr is_odd_case = code.let("isSpecial", is_special(p[0]) || is_special(p[1]));
    code.give_if(is_odd_case && !is_huge(p[0]) && !is_huge(p[1]), from_float(r, rough));
    const Expr result = code.let("result", plain_arithmetic(r, op, p[0], p[1]));
    const Expr is_too_large = is_below(r, two_word_constant(f64_whole_max), size_of(r, result));
    fail_if(code, is_odd_case || abs(rough) > largest_plain || is_too_large, p[2]);
    code.give(result);
  };
  return r.call(routine_for(op), Type::wide, {{"a", std::move(a)}, {"b", std::move(b)}, {"site", std::move(site)}},
                body);
}

Expr unless_huge(Routines& r, Expr x, Span span) {
  return r.call("wideUnlessHuge", Type::wide, {{"x", std::move(x)}, {"site", add_site(r, span)}},
                [](Builder& code, const auto& p) {
                  fail_if(code, is_huge(p[0]), p[1]);
                  code.give(p[0]);
                });
}

/// A huge divisor needs no case of its own, but a huge dividend has no answer.
Expr division(Routines& r, Op op, Expr a, Expr b) {
  const auto body = [&](Builder& code, const Expr& x, const Expr& y) {
    const Expr is_odd_case = is_special(x) || (is_special(y) && !is_huge(y)) || is_zero(y);
    if (op == Op::remainder) {
      code.give_if(is_odd_case,
                   select(is_special(x) || is_wide_nan(y) || is_zero(y), two_word_constant(not_a_number), x));
    } else {
      code.give_if(is_odd_case, from_float(r, hidden(r, to_float(r, x)) / hidden(r, to_float(r, y))));
    }
    const Expr top = code.let("top", size_of(r, x));
    const Expr bottom = code.let("bottom", size_of(r, y));
    const Expr quotient = code.let("quotient", natural_quotient(r, top, bottom));
    const Expr rest = code.let("rest", minus(r, top, times(r, quotient, bottom)));
    if (op == Op::remainder) return code.give(negated_if(r, is_negative(x), rest));
    const Expr is_minus = code.let("isNegative", not_equal(is_negative(x), is_negative(y)));
    const Expr step_away = pair(convert(Type::u32, rounds_away(op, is_minus) && !is_zero(rest)), word(0));
    code.give(negated_if(r, is_minus, code.let("size", plus(r, quotient, step_away))));
  };
  const char* name = op == Op::remainder ? "wideRemainder" : "wideDivide";
  return r.call(name, std::move(a), std::move(b), body, static_cast<int>(op));
}

Expr comparison(Routines& r, Op op, Expr a, Expr b) {
  if (op == Op::not_equal) return !comparison(r, Op::equal, std::move(a), std::move(b));
  if (op == Op::greater || op == Op::greater_equal) return comparison(r, mirrored(op), std::move(b), std::move(a));
  const char* name = op == Op::less ? "wideIsLess" : op == Op::less_equal ? "wideIsAtMost" : "wideIsEqual";
  return r.call(name, Type::boolean, {{"a", std::move(a)}, {"b", std::move(b)}}, [&](Builder& code, const auto& p) {
    code.give(!is_wide_nan(p[0]) && !is_wide_nan(p[1]) &&
              (op == Op::less         ? is_below(r, p[0], p[1])
               : op == Op::less_equal ? !is_below(r, p[1], p[0])
                                      : equal(low(p[0]), low(p[1])) && equal(high(p[0]), high(p[1]))));
  });
}

constexpr Unary huge_to_float("hugeToFloat", Type::f32, [](Routines& r, Builder& code, const Expr& x) {
  code.give_if(!is_huge(x), to_float(r, x));
  const Expr size = code.let("size", size_of(r, x));
  code.give(double_to_float(r, high(size) | (high(x) & nan_high), low(size)));
});

constexpr Unary huge_from_float("floatToHuge", Type::wide, [](Routines& r, Builder& code, const Expr& x) {
  code.give_if(!is_finite(x) || abs(x) <= largest_plain, from_float(r, x));
  const Expr bits = code.let("bits", high_word(abs(x)));
  code.give(negated_if(r, x < 0, code.let("size", pair(bits << 29, (bits >> 3) + ((1023 - 127) << 20)))));
});

/// Goes on in floats past 2^60. That fails the run only where a sum cancels, and so would show how rough they are.
Expr rounding(Routines& r, Op op, Expr a, Expr b, Expr site) {
  const auto body = [&](Builder& code, const Routines::Parameters& p) {
    const Expr x = code.let("x", huge_to_float(r, p[0]));
    const Expr y = code.let("y", huge_to_float(r, p[1]));
    const Expr rough = code.let("rough", in_floats(r, op, x, y));
    code.give_if(!is_special(p[0]) && !is_special(p[1]) && abs(rough) <= largest_plain,
                 plain_arithmetic(r, op, p[0], p[1]));
    if (op != Op::multiply) fail_if(code, is_finite(rough) && abs(rough) < abs(x) * 0x1p-4, p[2]);
    // A term too small to show leaves a huge number as it was, with all its digits.
    if (op != Op::multiply) code.give_if(is_huge(p[0]) && is_finite(rough) && equal(rough, x), p[0]);
    if (op == Op::add) code.give_if(is_huge(p[1]) && is_finite(rough) && equal(rough, y), p[1]);
    code.give(huge_from_float(r, rough));
  };
  return r.call(routine_for(op) + "Roughly", Type::wide,
                {{"a", std::move(a)}, {"b", std::move(b)}, {"site", std::move(site)}}, body);
}

using Arithmetic = Expr (*)(Routines&, Op, Expr, Expr, Expr);

/// By repeated squaring. The exponent is not negative.
Expr whole_power(Routines& r, Arithmetic arithmetic, Expr base, Expr exponent, Expr site) {
  constexpr int count_bits = 11;  // 2 to any larger power is infinite.
  const auto body = [&](Builder& code, const Routines::Parameters& p) {
    const Expr size = code.let("size", size_of(r, p[0]));
    const Expr is_one = equal(low(size), 1) && equal(high(size), 0);
    code.give_if(is_wide_nan(p[1]) || (is_one && equal(high(p[1]), infinity_high)), two_word_constant(not_a_number));
    const Expr is_endless = not_equal(high(p[1]) | (low(p[1]) >> (count_bits - 1)), 0);
    const Expr count = code.var("count", select(is_endless, (low(p[1]) & 1) + (1 << (count_bits - 1)), low(p[1])));
    const Expr result = code.var("result", two_word_constant(1));
    const Expr square = code.var("square", p[0]);
    code.repeat_while(count > 0, count_bits, [&] {
      code.when(not_equal(count & 1, 0), [&] { code.set(result, arithmetic(r, Op::multiply, result, square, p[2])); });
      code.set(count, count >> 1);
      code.when(count > 0, [&] { code.set(square, arithmetic(r, Op::multiply, square, square, p[2])); });
    });
    code.give(result);
  };
  return r.call("widePower", Type::wide,
                {{"base", std::move(base)}, {"exponent", std::move(exponent)}, {"site", std::move(site)}}, body,
                arithmetic == rounding ? 1 : 0);
}

/// For a count from 0 to 63.
Expr shifted_left(Routines& r, Expr a, Expr count) {
  return r.call("wideShiftLeft", Type::wide, {{"x", std::move(a)}, {"count", std::move(count)}},
                [](Builder& code, const auto& p) {
                  const Expr within = code.let("within", p[1] & 31);
                  const Expr lower = code.let("lower", low(p[0]) << within);
                  // A shift by 32 is undefined, so the carry takes two.
                  const Expr upper = (high(p[0]) << within) | ((low(p[0]) >> 1) >> (31 - within));
                  code.give(select(p[1] < 32, pair(lower, upper), pair(word(0), lower)));
                });
}

constexpr std::uint32_t double_infinity = 0x7ff00000;
constexpr std::uint32_t double_nan = 0x7ff80000;

/// The two words of the nearest double.
constexpr Unary to_double_bits("wideToDouble", [](Routines& r, Builder& code, const Expr& x) {
  code.give_if(is_wide_nan(x), pair(word(0), word(double_nan)));
  code.give_if(is_zero(x), x);
  const Expr sign = code.let("sign", high(x) & nan_high);
  const Expr size = code.let("size", size_of(r, x));
  code.give_if(is_special(size), pair(low(size), minimum(high(size), double_infinity) | sign));
  const Expr is_short = code.let("isShort", equal(high(size), 0));
  const Expr zeros = code.let(
      "zeros", convert(Type::u32, count_leading_zeros(r, convert(Type::i32, select(is_short, low(size), high(size))))) +
                   select(is_short, word(32), word(0)));
  const Expr top = code.let("top", shifted_left(r, size, zeros));
  // A half rounds up only from an odd last bit. The leading 1 adds itself to the exponent.
  const Expr carry = ((low(top) & 0x7ff) + ((low(top) >> 11) & 1) + 0x3ff) >> 11;
  const Expr upper = ((high(top) >> 11) + ((1023 + 62 - zeros) << 20)) | sign;
  code.give(plus(r, pair((low(top) >> 11) | (high(top) << 21), upper), pair(carry, word(0))));
});

/// A subnormal float gives 0.
constexpr Unary float_to_double_bits("floatToDouble", Type::wide, [](Routines&, Builder& code, const Expr& x) {
  const Expr bits = code.let("bits", high_word(x));
  const Expr size = code.let("size", bits & 0x7fffffff);
  code.give_if(size < 0x800000, two_word_constant(0));
  const Expr bias = select(size >= 0x7f800000, word((2047 - 255) << 20), word((1023 - 127) << 20));
  code.give(pair(bits << 29, ((size >> 3) + bias) | (bits & nan_high)));
});

/// For a double that has no fraction.
constexpr Unary from_double_bits("doubleToWide", [](Routines& r, Builder& code, const Expr& x) {
  const Expr upper = code.let("upper", high(x) & 0x7fffffff);
  const Expr bits = code.let("bits", upper | minimum(low(x), 1));
  code.give_if(bits > double_infinity, two_word_constant(not_a_number));
  const Expr power = code.let("power", convert(Type::i32, upper >> 20) - 1023);
  code.give_if(power < 0, two_word_constant(0));
  const Expr size =
      code.var("size", select(equal(upper, double_infinity), two_word_constant(infinity), pair(low(x), upper)));
  code.when(bits <= (1023 + 60) << 20, [&] {
    // With the leading 1 at bit 63, the number is its top `power + 1` bits.
    const Expr top = code.let("top", pair(low(x) << 11, (upper << 11) | (low(x) >> 21) | nan_high));
    const Expr within = code.let("within", (63 - power) & 31);
    const Expr lower = (low(top) >> within) | ((high(top) << 1) << (31 - within));
    code.set(size, select(power < 32, pair(high(top) >> within, word(0)), pair(lower, high(top) >> within)));
  });
  code.give(negated_if(r, is_negative(x), size));
});

/// A double's low bits are its mantissa's, shifted. The infinities' and NaN's low words are 0.
constexpr Unary huge_to_int32("hugeToInt32", Type::i32, [](Routines&, Builder& code, const Expr& x) {
  // This negates the high word unless the low one is 0, and then the shift does not matter.
  const Expr size = select(is_negative(x), apply(Op::bit_not, high(x)), high(x));
  const Expr shift = code.let("shift", select(is_special(x), (size >> 20) - (1023 + 52), word(0)));
  code.give(convert(Type::i32, select(shift < 32, low(x) << (shift & 31), word(0))));
});

constexpr Unary wide_to_index("wideToIndex", Type::i32, [](Routines&, Builder& code, const Expr& x) {
  const Expr index = code.let("index", convert(Type::i32, low(x)));
  const Expr outside = select(is_negative(x), integer(-1), constant(Type::i32, i32_max));
  code.give(select(equal(signed_high(x), index >> 31), index, outside));
});

constexpr Unary from_signed("intToWide", Type::wide, [](Routines&, Builder& code, const Expr& x) {
  code.give(pair(convert(Type::u32, x), convert(Type::u32, x >> 31)));
});

Expr conversion(Routines& r, Type to, Expr x) {
  if (is_word(to)) return convert(to, low(x));
  if (to != Type::wide) return (may_be_huge(x) ? huge_to_float : to_float)(r, std::move(x));
  if (x.type == Type::f32) return (may_be_huge(x) ? huge_from_float : from_float)(r, std::move(x));
  return x.type == Type::i32 ? from_signed(r, std::move(x)) : pair(convert(Type::u32, std::move(x)), word(0));
}

}  // namespace

Expr two_word_constant(double value) {
  if (std::isnan(value)) return pair(word(0), word(nan_high));
  const double size = std::abs(value);
  const std::uint64_t size_bits = std::isinf(size)       ? std::uint64_t{infinity_high} << 32
                                  : size > largest_plain ? std::bit_cast<std::uint64_t>(size)
                                                         : static_cast<std::uint64_t>(size);
  const std::uint64_t bits = value < 0 ? -size_bits : size_bits;
  return pair(word(static_cast<std::uint32_t>(bits)), word(static_cast<std::uint32_t>(bits >> 32)));
}

bool may_pass_two_words(const Expr& e) {
  if (e.type != Type::wide) return false;
  if (has(e.op, trait::division)) return may_be_huge(e.args[0]);
  const auto is_large = [](const Expr& x) { return x.fact.magnitude() > f64_whole_max; };
  const bool is_arithmetic = e.op == Op::add || e.op == Op::subtract || e.op == Op::multiply;
  return e.op == Op::power || (is_arithmetic && (is_large(e) || std::ranges::any_of(e.args, is_large)));
}

Expr two_word_operation(Routines& r, Expr e) {
  Expr& a = e.args.front();
  Expr& b = e.args.back();
  const Arithmetic arithmetic = e.value == may_round ? rounding : checked;
  switch (e.op) {
    case Op::double_bits:
      if (a.type == Type::f64) return e;
      return (a.type == Type::f32 ? float_to_double_bits : to_double_bits)(r, std::move(a));
    case Op::bits_double: return from_double_bits(r, std::move(a));
    case Op::is_nan: return is_wide_nan(a);
    case Op::power: return whole_power(r, arithmetic, std::move(a), std::move(b), add_site(r, e.span));
    case Op::convert: return conversion(r, e.type, std::move(a));
    case Op::to_int32: return may_be_huge(a) ? huge_to_int32(r, std::move(a)) : convert(Type::i32, low(a));
    case Op::to_index: return wide_to_index(r, std::move(a));
    case Op::negate: return negated(r, std::move(a));
    case Op::abs:
      return r.call("wideAbs", std::move(a), [&](Builder& code, const Expr& x) { code.give(size_of(r, x)); });
    case Op::add:
    case Op::subtract:
    case Op::multiply:
      if (!may_pass_two_words(e)) return unchecked(r, e.op, std::move(a), std::move(b));
      return arithmetic(r, e.op, std::move(a), std::move(b), add_site(r, e.span));
    case Op::min:
    case Op::max:
      return r.call(e.op == Op::min ? "wideMin" : "wideMax", std::move(a), std::move(b),
                    [&](Builder& code, const Expr& x, const Expr& y) {
                      code.give_if(is_wide_nan(x) || is_wide_nan(y), two_word_constant(not_a_number));
                      code.give(e.op == Op::min ? select(is_below(r, x, y), x, y) : select(is_below(r, x, y), y, x));
                    });
    default:
      if (is_comparison(e.op)) return comparison(r, e.op, std::move(a), std::move(b));
      if (may_pass_two_words(e)) a = unless_huge(r, std::move(a), e.span);
      if (has(e.op, trait::division)) return division(r, e.op, std::move(a), std::move(b));
      return e;
  }
}

}  // namespace kernelc::passes::builtins
