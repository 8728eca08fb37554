// A moderate angle has multiples of π/2 taken off it in floating point, by Cody and Waite's method. A larger one is
// multiplied by 1/2π in whole words, by Payne and Hanek's, in a branch that few threads take. That has no loop and no
// array, since either would cost a shader something even where it never ran.
#include "passes/legalise/builtins/angles.hpp"

#include <numbers>

namespace kernelc::passes::builtins {

using std::numbers::pi;

namespace {

/// The binary fraction 1/2π, as far as the largest double needs it.
constexpr std::array<std::uint32_t, 37> turns_per_radian{
    0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410, 0x7f9458ea, 0xf7aef158,
    0x6dc91b8e, 0x909374b8, 0x01924bba, 0x82746487, 0x3f877ac7, 0x2c4a69cf, 0xba208d7d, 0x4baed121,
    0x3a671c09, 0xad17df90, 0x4e64758e, 0x60d4ce7d, 0x272117e2, 0xef7e4a0e, 0xc7fe25ff, 0xf7816603,
    0xfbcbc462, 0xd6829b47, 0xdb4d9fb3, 0xc9f2c26d, 0xd3d18fd9, 0xa797fa8b, 0x5d49eeb1, 0xfaf97c5e,
    0xcf41ce7d, 0xe294a4ba, 0x9afed7ec, 0x47e35742, 0x1580cc11};

struct AngleFormat {
  int fraction_bits;
  int exponent_words;     ///< The exponents from 0 up, in units of 32.
  int moderate_exponent;  ///< Below 2 to this power, the products with quarter_turn_parts() are exact.
  double least_sure;      ///< With those parts, a rest has lost too many digits if it is under this share of the angle.
};

AngleFormat angle_format(Type type) {
  return type == Type::f32 ? AngleFormat{23, 4, 15, 0x1p-26} : AngleFormat{52, 32, 25, 0x1p-56};
}

/// π/2 as a sum of parts. All but the last are so short that a count of quarter turns times one is exact.
std::vector<double> quarter_turn_parts(Type type) {
  if (type == Type::f64) return {0x1.921fb54p+0, pi / 2 - 0x1.921fb54p+0, 0x1.1a62633145c07p-54};
  std::vector<double> parts;
  double rest = pi / 2;
  for (int i = 0; i < 3; ++i) {
    const double unit = std::exp2(std::floor(std::log2(rest)) - 7);
    parts.push_back(std::floor(rest / unit) * unit);
    rest -= parts.back();
  }
  parts.push_back(rest);
  return parts;
}

/// The 32 bits of 1/2π that follow the first `skipped`. Those before the point are 0.
Expr bits_after(int skipped) {
  const auto word_at = [](int i) -> std::uint64_t { return i < 0 ? 0 : turns_per_radian.at(i); };
  const int first = skipped >> 5;
  return word(static_cast<std::uint32_t>((word_at(first) << 32 | word_at(first + 1)) >> (32 - (skipped & 31))));
}

/// The first words of the fraction of u/2π, where u is the value of x's last digit. The bits that come before them
/// would only add whole turns. |x| is at least 1.
std::vector<Expr> turns_per_digit(Builder& code, const Expr& x, int count) {
  const AngleFormat format = angle_format(x.type);
  const Expr place = code.let("place", convert(Type::u32, exponent(abs(x))));
  std::vector<Expr> words(format.exponent_words + count);
  for (int i = 0; i < std::ssize(words); ++i) words[i] = bits_after(32 * i - format.fraction_bits);
  // A barrel shifter: each bit of the exponent moves all the words, or does not.
  for (int step = format.exponent_words / 2; step > 0; step /= 2) {
    const Expr moves = code.let("moves", not_equal(place & (32 * step), 0));
    for (int i = 0; i < count + step; ++i) words[i] = code.let("bits", select(moves, words[i + step], words[i]));
  }
  const Expr shift = code.let("shift", place & 31);
  for (int i = 0; i < count; ++i)
    words[i] = code.let("bits", (words[i] << shift) | (words[i + 1] >> 1 >> (31 - shift)));
  words.resize(count);
  return words;
}

/// The first words of the fraction of |x|/2π, by long multiplication.
std::vector<Expr> fraction_of_turn(Routines& r, Builder& code, const Expr& x, int count) {
  const std::uint32_t leading_one = 1U << (angle_format(x.type).fraction_bits % 32);
  std::vector<Expr> digits;  // Lowest first.
  if (x.type == Type::f64) digits.push_back(code.let("digits", lane(words_of(x), 0)));
  digits.push_back(code.let("digits", (high_word(x) & (leading_one - 1)) | leading_one));
  const std::vector<Expr> unit = turns_per_digit(code, x, count + static_cast<int>(digits.size()));

  std::vector<Expr> fraction(count);
  Expr carry = word(0);
  for (int column = count - 1; column >= 0; --column) {
    Expr sum = std::exchange(carry, word(0));
    const auto add = [&](Expr term) {
      const Expr before = code.let("sum", std::move(sum));
      sum = code.let("sum", before + std::move(term));
      if (column > 0 && !before.is(0)) carry = std::move(carry) + convert(Type::u32, sum < before);
    };
    for (std::size_t i = 0; i < digits.size(); ++i) {
      add(digits[i] * unit[column + i]);
      add(high_product(r, digits[i], unit[column + i + 1]));
    }
    fraction[column] = std::move(sum);
  }
  return fraction;
}

/// All ones if the word's highest bit is set. An xor with that negates a fraction, but for one unit in its last word.
Expr sign_mask(Expr bits) { return convert(Type::u32, convert(Type::i32, std::move(bits)) >> 31); }

void reduce_in_words(Routines& r, Builder& code, const Expr& x, int count, const ReducedAngle& angle) {
  std::vector<Expr> words = fraction_of_turn(r, code, x, count);
  const Expr negative = code.let("negative", sign_mask(high_word(x)));
  for (Expr& part : words) part = code.let("turn", std::move(part) ^ negative);
  code.set(angle.quadrant, convert(Type::i32, (words[0] + (1 << 29)) >> 30));
  words[0] = code.let("past", words[0] - (convert(Type::u32, angle.quadrant) << 30));

  // A negative fraction's words would cancel as they were summed, so its magnitude is summed instead.
  const Expr flip = count == 1 ? word(0) : code.let("flip", sign_mask(words[0]));
  Expr sum = convert(x.type, count == 1 ? convert(Type::i32, words[0]) : words.back() ^ flip);
  for (int i = count - 2; i >= 0; --i) sum = convert(x.type, words[i] ^ flip) + std::move(sum) * (1 / two_to_32);
  const Expr radians = code.let("radians", std::move(sum) * (2 * pi / two_to_32));
  code.set(angle.rest, select(is_finite(x), select(equal(flip, 0), radians, -radians), like(x, not_a_number)));
}

}  // namespace

bool is_moderate_angle(const Expr& x) {
  return x.fact.magnitude() < std::exp2(angle_format(x.type).moderate_exponent - 1);
}

ReducedAngle reduce_angle(Routines& r, Builder& code, const Expr& x, AngleReduction reduction) {
  const AngleFormat format = angle_format(x.type);
  const double shift = rounding_shift(x.type);
  const Expr shifted = code.let("shifted", multiply_add(r, x, 2 / pi, shift));
  const Expr turns = code.let("turns", unshifted(r, shifted));
  ReducedAngle angle{code.var("quadrant", last_bits(shifted)), code.var("rest", x)};
  for (const double part : quarter_turn_parts(x.type))
    code.set(angle.rest, less_product(r, angle.rest, turns, like(x, part)));
  if (reduction == AngleReduction::moderate) return angle;
  const bool is_relative = reduction == AngleReduction::relative;
  // NaN may go either way, since both give NaN.
  const Expr is_large = abs(x) >= std::exp2(format.moderate_exponent);
  code.when(is_relative ? is_large || abs(angle.rest) < abs(x) * format.least_sure : is_large, [&] {
    // A float can come so near to a multiple of π/2 that as many digits cancel as it has, and a few more.
    const int words = x.type == Type::f32 ? 1 : 2;
    reduce_in_words(r, code, x, is_relative ? 2 * words : words, angle);
  });
  return angle;
}

}  // namespace kernelc::passes::builtins
