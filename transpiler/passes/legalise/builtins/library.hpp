// The routines behind JavaScript's operations. Each is written once, for both float types and all dialects. Inside one,
// an operator is the GPU's own, nothing relies on fma rounding only once, and NaN is dealt with before any comparison
// that it could spoil.
//
// A new builtin is one routine, and one row in the table that ends arithmetic.cpp, exponentials.cpp or
// trigonometry.cpp.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <variant>

#include "passes/pass.hpp"
#include "passes/routines.hpp"

namespace kernelc::passes::builtins {

/// One operation with JavaScript's meaning, whose operands are in the GPU's terms already.
Expr expand(Routines& r, Expr e);

/// Gives each value the name of its parameter. The last name serves for any further values.
std::vector<Routines::Argument> named(const std::vector<const char*>& names, std::vector<Expr> values);

/// A routine of `x`, or of `a` and `b`, which gives their type unless it names another. One whose code depends on the
/// call is made with Routines::call instead.
template <typename... Operands>
class Routine {
 public:
  using Body = void (*)(Routines&, Builder&, const Operands&...);

  constexpr Routine(const char* name, Body body) : name_(name), body_(body) {}
  constexpr Routine(const char* name, Type result, Body body) : name_(name), result_(result), body_(body) {}

  Expr operator()(Routines& r, Operands... operands) const {
    auto arguments = named({sizeof...(Operands) == 1 ? "x" : "a", "b"}, list(std::move(operands)...));
    const Type result = result_.value_or(arguments.front().value.type);
    return r.call(name_, result, std::move(arguments), [&](Builder& code, const Routines::Parameters& p) {
      if constexpr (sizeof...(Operands) == 1) body_(r, code, p[0]);
      if constexpr (sizeof...(Operands) == 2) body_(r, code, p[0], p[1]);
    });
  }

 private:
  const char* name_;
  std::optional<Type> result_;
  Body body_;
};

using Unary = Routine<Expr>;
using Binary = Routine<Expr, Expr>;

/// What stands in for an operation on floats. One that has no row is left to the GPU.
struct Expansion {
  Op op;
  std::variant<Unary, Binary, Expr (*)(Routines&, Expr), Expr (*)(Routines&, Expr, Expr)> routine;
};

std::span<const Expansion> arithmetic_table();
std::span<const Expansion> exponential_table();
std::span<const Expansion> trigonometric_table();

inline constexpr double two_to_32 = u32_max + 1;

inline Expr abs(Expr x) { return apply(Op::abs, std::move(x)); }
inline Expr floor(Expr x) { return apply(Op::floor, std::move(x)); }
inline Expr pair(Expr low, Expr high) { return make(Op::vector, Type::wide, list(std::move(low), std::move(high))); }
/// A constant of x's type.
inline Expr like(const Expr& x, double value) { return constant(x.type, value); }

// floats.cpp

/// The word that holds the sign and the exponent.
Expr high_word(const Expr& x);
Expr is_nan(Routines& r, Expr x);
Expr is_finite(const Expr& x);
Expr is_infinite(Routines& r, Builder& code, const Expr& x);
/// The high word of 2^power. High words that have no sign bit are in the order of their numbers, with NaN last.
Expr high_word_of_power(Type type, int power);
/// Whether a size is 0, negative, NaN, infinite, or so near the end of its type's range that arithmetic on it may leave
/// the range.
Expr is_rare_size(const Expr& size);
/// For a positive normal x: x is mantissa(x) × 2^exponent(x), with the mantissa in 1..2.
Expr exponent(const Expr& x);
Expr mantissa(const Expr& x);
/// x × 2^n, for any n that can give a finite result.
Expr scaled(Routines& r, Expr x, Expr n);
/// The first half of x's digits, so that a product of two such is exact.
Expr leading_half(const Expr& x);
/// The same value, which the driver cannot see through.
Expr hidden(Routines& r, Expr x);
/// Keeps the driver from regrouping x with the arithmetic around it, where the dialect has no `precise` for that.
inline Expr as_written(Routines& r, Expr x) { return r.module.target.has_precise() ? x : hidden(r, std::move(x)); }
inline bool is_hiding(const Function* function) { return function != nullptr && function->name.starts_with("hidden"); }
/// The functions that the entry reaches, but for the hiding ones, which are in the GPU's terms already.
std::vector<Function*> visible_functions(const Module& module);
double smallest_normal(Type type);
/// coefficients[0] + x × (coefficients[1] + x × ...)
Expr polynomial(Routines& r, const Expr& x, const std::vector<double>& coefficients);
/// a × b + c, rounded once if the target can.
Expr multiply_add(Routines& r, Expr a, Operand b, Operand c);
/// total - a × b, for a product that is exact.
Expr less_product(Routines& r, Expr total, Expr a, Expr b);
/// Added to a number under 2^22, this leaves no room for a fraction, and the nearest whole number in the sum's last
/// bits. A GPU adds several times as fast as it rounds or converts.
inline double rounding_shift(Type type) { return type == Type::f32 ? 0x1.8p23 : 0x1.8p52; }
/// The whole number that such a sum holds, as an i32.
Expr last_bits(const Expr& shifted);
/// Likewise, as a float.
Expr unshifted(const Routines& r, const Expr& shifted);
/// A double's two words, low one first.
Expr words_of(Expr x);
Expr double_of(Expr low, Expr high);
/// From a double's two words, where the shader has no doubles.
Expr double_to_float(Routines& r, Expr high, Expr low);
Expr half_to_float(Routines& r, Expr bits);

// arithmetic.cpp

Expr compare(Routines& r, Op comparison, Expr a, Expr b);
Expr to_index(Routines& r, Expr x);
Expr count_leading_zeros(Routines& r, Expr x);
/// The high word of a product of words, which not every dialect has.
Expr high_product(Routines& r, Expr left, Expr right);
Expr pack_color(Routines& r, std::vector<Expr> channels);

// division.cpp

Expr divide(Routines& r, Expr a, Expr b);
Expr remainder(Routines& r, Expr a, Expr b);
Expr whole_quotient(Routines& r, Op op, Expr a, Expr b);
/// Whether a whole quotient of this sign is rounded away from zero.
Expr rounds_away(Op op, const Expr& is_negative);

// nan_witnesses.cpp

void share_nan_tests(Routines& r);

// random.cpp

/// Strictly between 0 and 1.
Expr random(Routines& r, Type type, std::vector<Expr> draw_and_thread);

// roots.cpp

Expr square_root(Routines& r, Expr x);
Expr hypotenuse(Routines& r, std::vector<Expr> sides);

// sine_pairs.cpp

inline constexpr const char* sine_cosine_routine = "sineCosine";
void share_sine_pairs(Module& module, Block& block);

// two_words.cpp

/// Any operation that gives or takes a `wide` number.
Expr two_word_operation(Routines& r, Expr e);
Expr two_word_constant(double value);
/// Whether such an operation can fail the run.
bool may_pass_two_words(const Expr& e);

}  // namespace kernelc::passes::builtins
