// The routines behind JavaScript's operations. Each is written once, for both float types and all dialects. Inside one,
// an operator is the GPU's own, nothing relies on fusing, and NaN is dealt with before any comparison that it could
// spoil.
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes::builtins {

using ir::Builder;
using ir::Expr;

inline constexpr double two_to_32 = ir::u32_max + 1;

inline Expr abs(Expr x) { return ir::apply(ir::Op::abs, std::move(x)); }
inline Expr floor(Expr x) { return ir::apply(ir::Op::floor, std::move(x)); }
inline Expr pair(Expr low, Expr high) {
  return ir::make(ir::Op::vector, ir::Type::wide, ir::list(std::move(low), std::move(high)));
}

// floats.cpp

/// The word that holds the sign and the exponent.
Expr high_word(const Expr& x);
Expr is_nan(Routines& r, Expr x);
Expr is_finite(const Expr& x);
Expr has_sign_bit(const Expr& x);
/// For a positive normal x: x is mantissa(x) × 2^exponent(x), with the mantissa in 1..2.
Expr exponent(const Expr& x);
Expr mantissa(const Expr& x);
/// x × 2^n, for any n that can give a finite result.
Expr scaled(Routines& r, Expr x, Expr n);
/// The first half of x's digits, so that a product of two such is exact.
Expr leading_half(const Expr& x);
/// The same value, which the driver cannot see through.
Expr hidden(Routines& r, Expr x);
/// A constant of x's type.
Expr like(const Expr& x, double value);
double smallest_normal(ir::Type type);
/// coefficients[0] + x × (coefficients[1] + x × ...)
Expr polynomial(Routines& r, const Expr& x, const std::vector<double>& coefficients);
/// a × b + c, fused if the target can.
Expr multiply_add(Routines& r, Expr a, ir::Operand b, ir::Operand c);
/// A double's two words, low one first.
Expr words_of(Expr x);
Expr double_of(Expr low, Expr high);
/// From a double's two words, where the shader has no doubles.
Expr double_to_float(Routines& r, Expr high, Expr low);
Expr half_to_float(Routines& r, Expr bits);

// arithmetic.cpp

Expr compare(Routines& r, ir::Op comparison, Expr a, Expr b);
Expr extreme(Routines& r, ir::Op min_or_max, Expr a, Expr b);
Expr round(Routines& r, Expr x);
Expr to_int32(Routines& r, Expr x);
Expr to_index(Routines& r, Expr x);
Expr count_leading_zeros(Routines& r, Expr x);
Expr pack_color(Routines& r, std::vector<Expr> channels);

// division.cpp

Expr divide(Routines& r, Expr a, Expr b);
Expr square_root(Routines& r, Expr x);
Expr remainder(Routines& r, Expr a, Expr b);
Expr whole_quotient(Routines& r, ir::Op op, Expr a, Expr b);

// random.cpp

/// Strictly between 0 and 1.
Expr random(Routines& r, ir::Type type, std::vector<Expr> draw_and_thread);

// exponentials.cpp and trigonometry.cpp

/// exp, log, the hyperbolic functions, cbrt and their kin.
Expr exponential(Routines& r, ir::Op op, Expr x);
Expr power(Routines& r, Expr base, Expr exponent);
Expr hypot(Routines& r, Expr a, Expr b);
Expr trigonometric(Routines& r, ir::Op op, Expr x);
Expr atan2(Routines& r, Expr y, Expr x);

// two_words.cpp

/// Any operation that gives or takes a `wide` number.
Expr two_word_operation(Routines& r, Expr e);
Expr two_word_constant(double value);
/// Whether such an operation can fail the run.
bool may_pass_two_words(const Expr& e);

}  // namespace kernelc::passes::builtins
