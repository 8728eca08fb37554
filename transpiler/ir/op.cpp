#include "ir/op.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#include "ir/analysis/fact.hpp"

namespace kernelc::ir {
namespace {
namespace operations {

std::uint32_t word(double x) { return static_cast<std::uint32_t>(to_int32(x)); }
double signed_value(std::uint32_t bits) { return static_cast<std::int32_t>(bits); }
double truth(bool b) { return b ? 1 : 0; }

// C's pow gives 1 for (1, NaN) and (±1, ±Infinity).
double power(double a, double b) { return std::abs(a) == 1 && !std::isfinite(b) ? not_a_number : std::pow(a, b); }
double minimum(double a, double b) { return std::isnan(a) || std::isnan(b) ? not_a_number : std::min(a, b); }
double maximum(double a, double b) { return -minimum(-a, -b); }
double round_half_up(double a, double /*unused*/) { return std::floor(a) + truth(a - std::floor(a) >= 0.5); }
double sign(double a, double /*unused*/) { return std::isnan(a) ? a : truth(a > 0) - truth(a < 0); }
double to_index(double a, double /*unused*/) {
  return std::isnan(a) ? -1 : std::trunc(std::clamp(a, i32_min, i32_max));
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): it keeps each row on one line
#define FOLD(expression) [](double a, [[maybe_unused]] double b) -> double { return expression; }

using namespace trait;
constexpr std::uint32_t math = in_math | one_type;
constexpr std::uint32_t math_routine = math | approximate | costly;
constexpr std::uint32_t rounded_division = one_type | division | whole_quotient;

constexpr std::array table{
    OpInfo{Op::constant, "constant", 0, "", structural},
    OpInfo{Op::any, "any", 0, "", structural},
    OpInfo{Op::load, "load", variadic, "", structural},
    OpInfo{Op::call, "call", variadic, "", structural},
    OpInfo{Op::native, "native", variadic, "", structural},
    OpInfo{Op::atomic, "atomic", variadic, "", structural},
    OpInfo{Op::sample, "sample", variadic, "", structural},
    OpInfo{Op::array, "array", variadic, "", structural},
    OpInfo{Op::fill, "fill", 1, "", structural},
    OpInfo{Op::vector, "vector", variadic, "", structural},
    OpInfo{Op::lane, "lane", variadic, "", structural},
    OpInfo{Op::negate, "negate", 1, "-", one_type | modular, FOLD(-a)},
    OpInfo{Op::add, "add", 2, "+", one_type | modular | basic, FOLD(a + b)},
    OpInfo{Op::subtract, "subtract", 2, "-", one_type | modular | basic, FOLD(a - b)},
    OpInfo{Op::multiply, "multiply", 2, "*", one_type | modular | basic, FOLD(a* b)},
    OpInfo{Op::divide, "divide", 2, "/", one_type | basic | division | approximate, FOLD(a / b)},
    OpInfo{Op::remainder, "remainder", 2, "%", one_type | division, FOLD(std::fmod(a, b))},
    OpInfo{Op::power, "pow", 2, "", math_routine, power},
    OpInfo{Op::fma, "fma", 3, "fma", one_type | basic},
    OpInfo{Op::floor_divide, "floor_divide", 2, "", rounded_division, FOLD(std::floor(a / b))},
    OpInfo{Op::ceil_divide, "ceil_divide", 2, "", rounded_division, FOLD(std::ceil(a / b))},
    OpInfo{Op::trunc_divide, "trunc_divide", 2, "", rounded_division, FOLD(std::trunc(a / b))},
    OpInfo{Op::bit_not, "bit_not", 1, "~", one_type | bitwise, FOLD(signed_value(~word(a)))},
    OpInfo{Op::bit_and, "bit_and", 2, "&", one_type | bitwise, FOLD(signed_value(word(a) & word(b)))},
    OpInfo{Op::bit_or, "bit_or", 2, "|", one_type | bitwise, FOLD(signed_value(word(a) | word(b)))},
    OpInfo{Op::bit_xor, "bit_xor", 2, "^", one_type | bitwise, FOLD(signed_value(word(a) ^ word(b)))},
    OpInfo{Op::shift_left, "shift_left", 2, "<<", bitwise, FOLD(signed_value(word(a) << (word(b) % 32)))},
    OpInfo{Op::shift_right, "shift_right", 2, ">>", bitwise, FOLD(to_int32(a) >> (word(b) % 32))},
    OpInfo{Op::shift_right_unsigned, "shift_right_unsigned", 2, ">>", bitwise, FOLD(word(a) >> (word(b) % 32))},
    OpInfo{Op::imul, "imul", 2, "*", in_math | bitwise, FOLD(signed_value(word(a) * word(b)))},
    OpInfo{Op::clz32, "clz32", 1, "", in_math | bitwise, FOLD(std::countl_zero(word(a)))},
    OpInfo{Op::less, "less", 2, "<", comparison, FOLD(truth(a < b))},
    OpInfo{Op::less_equal, "less_equal", 2, "<=", comparison, FOLD(truth(a <= b))},
    OpInfo{Op::greater, "greater", 2, ">", comparison, FOLD(truth(a > b))},
    OpInfo{Op::greater_equal, "greater_equal", 2, ">=", comparison, FOLD(truth(a >= b))},
    OpInfo{Op::equal, "equal", 2, "==", comparison, FOLD(truth(a == b))},
    OpInfo{Op::not_equal, "not_equal", 2, "!=", comparison, FOLD(truth(a != b))},
    OpInfo{Op::not_, "not", 1, "!", one_type, FOLD(truth(a == 0))},
    OpInfo{Op::and_, "and", 2, "&&", one_type | lazy, FOLD(truth(a != 0 && b != 0))},
    OpInfo{Op::or_, "or", 2, "||", one_type | lazy, FOLD(truth(a != 0 || b != 0))},
    OpInfo{Op::select, "select", 3, "", lazy},
    OpInfo{Op::truthy, "truthy", 1, "", predicate, FOLD(truth(a != 0 && !std::isnan(a)))},
    OpInfo{Op::is_nan, "is_nan", 1, "isnan", predicate, FOLD(truth(std::isnan(a)))},
    OpInfo{Op::is_finite, "is_finite", 1, "", predicate, FOLD(truth(std::isfinite(a)))},
    OpInfo{Op::is_integer, "is_integer", 1, "", predicate, FOLD(truth(std::isfinite(a) && a == std::floor(a)))},
    OpInfo{Op::convert, "convert", 1, "", 0, FOLD(a)},
    OpInfo{Op::bitcast, "bitcast", 1, ""},
    OpInfo{Op::to_int32, "to_int32", 1, "", 0, FOLD(to_int32(a))},
    OpInfo{Op::to_index, "to_index", 1, "", 0, to_index},
    OpInfo{Op::opaque, "opaque", 1, "", one_type},
    OpInfo{Op::abs, "abs", 1, "abs", math, FOLD(std::abs(a))},
    OpInfo{Op::sign, "sign", 1, "sign", math, sign},
    OpInfo{Op::min, "min", 2, "min", math, minimum},
    OpInfo{Op::max, "max", 2, "max", math, maximum},
    OpInfo{Op::floor, "floor", 1, "floor", math | rounding, FOLD(std::floor(a))},
    OpInfo{Op::ceil, "ceil", 1, "ceil", math | rounding, FOLD(std::ceil(a))},
    OpInfo{Op::round, "round", 1, "", math | rounding, round_half_up},
    OpInfo{Op::trunc, "trunc", 1, "trunc", math | rounding, FOLD(std::trunc(a))},
    OpInfo{Op::fround, "fround", 1, "", math, FOLD(static_cast<float>(a))},
    OpInfo{Op::sqrt, "sqrt", 1, "sqrt", math | approximate, FOLD(std::sqrt(a))},
    OpInfo{Op::inverse_sqrt, "inverse_sqrt", 1, "inversesqrt", one_type | approximate, FOLD(1 / std::sqrt(a))},
    OpInfo{Op::cbrt, "cbrt", 1, "", math_routine | exponential, FOLD(std::cbrt(a))},
    OpInfo{Op::hypot, "hypot", variadic, "", math_routine, FOLD(std::hypot(a, b))},
    OpInfo{Op::exp, "exp", 1, "", math_routine | exponential, FOLD(std::exp(a))},
    OpInfo{Op::exp2, "exp2", 1, "exp2", one_type | approximate | costly | exponential, FOLD(std::exp2(a))},
    OpInfo{Op::expm1, "expm1", 1, "", math_routine | exponential, FOLD(std::expm1(a))},
    OpInfo{Op::log, "log", 1, "", math_routine | exponential, FOLD(std::log(a))},
    OpInfo{Op::log2, "log2", 1, "log2", math_routine | exponential, FOLD(std::log2(a))},
    OpInfo{Op::log10, "log10", 1, "", math_routine | exponential, FOLD(std::log10(a))},
    OpInfo{Op::log1p, "log1p", 1, "", math_routine | exponential, FOLD(std::log1p(a))},
    OpInfo{Op::sin, "sin", 1, "", math_routine | trigonometric, FOLD(std::sin(a))},
    OpInfo{Op::cos, "cos", 1, "", math_routine | trigonometric, FOLD(std::cos(a))},
    OpInfo{Op::tan, "tan", 1, "", math_routine | trigonometric, FOLD(std::tan(a))},
    OpInfo{Op::asin, "asin", 1, "", math_routine | trigonometric, FOLD(std::asin(a))},
    OpInfo{Op::acos, "acos", 1, "", math_routine | trigonometric, FOLD(std::acos(a))},
    OpInfo{Op::atan, "atan", 1, "", math_routine | trigonometric, FOLD(std::atan(a))},
    OpInfo{Op::atan2, "atan2", 2, "", math_routine, FOLD(std::atan2(a, b))},
    OpInfo{Op::sinh, "sinh", 1, "", math_routine | exponential, FOLD(std::sinh(a))},
    OpInfo{Op::cosh, "cosh", 1, "", math_routine | exponential, FOLD(std::cosh(a))},
    OpInfo{Op::tanh, "tanh", 1, "", math_routine | exponential, FOLD(std::tanh(a))},
    OpInfo{Op::asinh, "asinh", 1, "", math_routine | exponential, FOLD(std::asinh(a))},
    OpInfo{Op::acosh, "acosh", 1, "", math_routine | exponential, FOLD(std::acosh(a))},
    OpInfo{Op::atanh, "atanh", 1, "", math_routine | exponential, FOLD(std::atanh(a))},
    OpInfo{Op::random, "random", 4, "", costly},
    OpInfo{Op::pack_color, "pack_color", 4, ""},
    OpInfo{Op::double_bits, "double_bits", 1, "unpackDouble2x32"},
    OpInfo{Op::bits_double, "bits_double", 1, "packDouble2x32"},
    OpInfo{Op::unpack, "unpack", 2, ""},
    OpInfo{Op::unpack_halves, "unpack_halves", 1, "unpackHalf2x16"},
    OpInfo{Op::texel, "texel", variadic, ""},
    OpInfo{Op::shuffle_xor, "shuffle_xor", 2, "subgroupShuffleXor"},
    OpInfo{Op::any_cell, "any_cell", 1, ""},
};

#undef FOLD

// There is one row for each operation, in the enum's order.
constexpr auto position = [](const OpInfo& row) { return static_cast<std::size_t>(row.op); };
static_assert(std::ranges::adjacent_find(table, std::greater_equal{}, position) == table.end());
static_assert(table.back().op == Op::any_cell && position(table.back()) + 1 == table.size());

}  // namespace operations

/// The other of the pair that has `op`, or `op` itself if none has.
Op partner(Op op, std::initializer_list<std::pair<Op, Op>> pairs) {
  for (const auto& [a, b] : pairs) {
    if (op == a || op == b) return op == a ? b : a;
  }
  return op;
}

}  // namespace

const OpInfo& info(Op op) { return operations::table.at(static_cast<std::size_t>(op)); }

std::span<const OpInfo> all_ops() { return operations::table; }

Op opposite(Op comparison) {
  return partner(comparison,
                 {{Op::less, Op::greater_equal}, {Op::greater, Op::less_equal}, {Op::equal, Op::not_equal}});
}

Op mirrored(Op comparison) {
  return partner(comparison, {{Op::less, Op::greater}, {Op::less_equal, Op::greater_equal}});
}

Op rounding_of(Op whole_quotient) {
  if (whole_quotient == Op::floor_divide) return Op::floor;
  return whole_quotient == Op::ceil_divide ? Op::ceil : Op::trunc;
}

std::optional<Op> commuting_operation(Atomic kind) {
  switch (kind) {
    case Atomic::add:
    case Atomic::sub: return Op::add;
    case Atomic::and_: return Op::bit_and;
    case Atomic::or_: return Op::bit_or;
    case Atomic::xor_: return Op::bit_xor;
    case Atomic::min: return Op::min;
    case Atomic::max: return Op::max;
    default: return std::nullopt;
  }
}

std::int32_t to_int32(double x) {
  if (!std::isfinite(x)) return 0;
  return static_cast<std::int32_t>(static_cast<std::int64_t>(std::fmod(x, u32_max + 1)));
}

}  // namespace kernelc::ir
