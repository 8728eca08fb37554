#include "ir/analysis/transfer.hpp"

#include <bit>
#include <cfloat>
#include <numbers>

#include "ir/build.hpp"

namespace kernelc::ir {
namespace {

/// How far a float result may stand from the true one: the language's bound for Math, and a rounding or two otherwise.
constexpr double math_error = 2e-5;
constexpr double rounding_error = 1e-6;

Fact interval(double low, double high, Grain grain, bool may_be_nan) {
  // Infinity minus Infinity at an end leaves that end open.
  Fact fact = Fact::whole(std::isnan(low) ? -infinity : low, std::isnan(high) ? infinity : high);
  fact.grain = grain;
  fact.may_be_nan = may_be_nan;
  return fact;
}

Fact floats(double low, double high, bool may_be_nan) { return interval(low, high, Grain::fraction, may_be_nan); }
Fact combined(const Fact& a, const Fact& b, double low, double high, bool makes_nan) {
  if (!a.has_range() || !b.has_range()) return Fact::of(not_a_number);
  return interval(low, high, std::max(a.grain, b.grain), makes_nan || a.may_be_nan || b.may_be_nan);
}
/// Wide enough for the value to have been rounded.
Fact padded(const Fact& a) {
  return interval(a.low - std::abs(a.low) * rounding_error, a.high + std::abs(a.high) * rounding_error, a.grain,
                  a.may_be_nan);
}
Fact truth(bool may_be_true, bool may_be_false) { return Fact::whole(may_be_false ? 0 : 1, may_be_true ? 1 : 0); }

/// `result` is at most `bounded` plus `extra`.
void carry_limit(Fact& result, const Fact& bounded, double extra) {
  const double offset = bounded.limit_offset + extra;
  if (bounded.limit == nullptr || result.limit != nullptr || !result.is_integral() || std::abs(offset) > max_axis)
    return;
  result.limit = bounded.limit;
  result.limit_offset = static_cast<std::int32_t>(offset);
}

bool is_scalar(const Variable* limit) { return limit != nullptr && limit->quantity.kind == Quantity::Kind::scalar; }

Fact absolute(const Fact& a) {
  if (a.low >= 0) return a;
  Fact result = negation(a);
  result.low = std::max(0.0, result.low);
  result.high = a.magnitude();
  return result;
}

Fact sum(const Fact& a, const Fact& b) {
  const bool cancels = (a.high == infinity && b.low == -infinity) || (a.low == -infinity && b.high == infinity);
  Fact result = combined(a, b, a.low + b.low, a.high + b.high, cancels);
  carry_limit(result, a, b.high);
  carry_limit(result, b, a.high);
  result.is_at_limit = result.limit == a.limit && a.is_at_limit && b.is_constant();
  return result;
}

Fact difference(const Fact& a, const Fact& b) {
  Fact result = sum(a, negation(b));
  // Where i < n, n - 1 - i is not negative.
  if (a.is_at_limit && a.limit == b.limit && result.has_range())
    result.low = std::min(result.high, std::max<double>(result.low, a.limit_offset - b.limit_offset));
  return result;
}

bool only_scales(const Fact& a) { return a.is_constant() && is_power_of_two(a.low); }

Fact product(const Fact& a, const Fact& b, bool is_square) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  if (is_square) return combined(a, b, std::max(low, 0.0), high, false);
  // A tiny float may have been flushed to zero.
  const auto may_be_zero = [](const Fact& f) { return f.low < FLT_MIN && f.high > -FLT_MIN; };
  Fact result =
      combined(a, b, low, high, (may_be_zero(a) && b.may_be_infinite()) || (may_be_zero(b) && a.may_be_infinite()));
  result.in_float = result.in_float || (a.in_float && only_scales(b)) || (b.in_float && only_scales(a));
  // n × 0.5 is n / 2.
  const auto halves = [](const Fact& n, const Fact& factor) {
    return n.grain != Grain::fraction && !factor.is_integral() && only_scales(factor);
  };
  if (halves(a, b) || halves(b, a)) result.grain = Grain::quotient;
  return result;
}

Fact quotient(const Fact& a, const Fact& b) {
  Fact inverse = floats(-infinity, infinity, b.may_be_nan);
  if (b.low >= FLT_MIN || b.high <= -FLT_MIN) inverse = floats(1 / b.high, 1 / b.low, b.may_be_nan);
  Fact result = product(a, inverse, false);
  result.grain = std::max({a.grain, b.grain, Grain::quotient});
  return result;
}

Fact power(const Fact& a, const Fact& b) {
  const bool may_be_nan = a.may_be_nan || b.may_be_nan || b.may_be_infinite();
  if (!a.is_integral() || !b.is_integral()) return a.low >= 0 ? floats(0, infinity, may_be_nan) : Fact::any_float();
  const double most =
      b.low < 0 && a.contains(0) ? infinity : std::pow(std::max(a.magnitude(), 1.0), std::max(b.high, 0.0));
  const bool is_even = b.is_constant() && std::fmod(b.low, 2) == 0;
  Fact result =
      interval(a.low >= 0 || is_even ? 0 : -most, most, b.low < 0 ? Grain::quotient : Grain::whole, may_be_nan);
  result.in_float = result.in_float || (a.is(2) && b.high < 32);
  return result;
}

Fact rounded(Op op, const Fact& a) {
  if (a.is_integral()) return a;
  const auto round = info(op).fold;
  Fact result = interval(round(a.low, 0), round(a.high, 0), Grain::whole, a.may_be_nan);
  result.in_float = result.in_float || !a.is_large_quotient();
  return result;
}

Fact remainder(const Fact& a, const Fact& b) {
  const double most = b.magnitude() - (a.is_integral() && b.is_integral() ? 1 : 0);
  if (a.low >= 0 && a.high < b.low && !b.may_be_nan && b.grain <= a.grain) return a;
  Fact result = combined(a, b, std::min(0.0, std::max(a.low, -most)), std::max(0.0, std::min(a.high, most)),
                         b.contains(0) || a.may_be_infinite());
  result.in_float = result.in_float || (a.in_float && b.in_float);
  if (b.low >= 0) carry_limit(result, b, -1);
  return result;
}

Fact rounded_quotient(Op op, const Fact& a, const Fact& b) {
  if (!a.is_integral() || !b.is_integral()) {
    Fact real = padded(quotient(a, b));
    real.in_float = real.in_float && a.in_float && b.in_float;
    return rounded(rounding_of(op), real);
  }
  Fact result = combined(a, b, -infinity, infinity, true);
  if (!b.contains(0) && !(a.may_be_infinite() && b.may_be_infinite())) {
    const auto divide = info(op).fold;
    const auto [low, high] =
        std::minmax({divide(a.low, b.low), divide(a.low, b.high), divide(a.high, b.low), divide(a.high, b.high)});
    // A quotient by a huge divisor rounds away from the zero that Infinity gives.
    const double slack = b.may_be_infinite() ? 1 : 0;
    result = combined(a, b, low - slack, high + slack, false);
  }
  result.in_float = result.in_float || a.magnitude() <= f32_whole_max;
  if (a.low >= 0 && b.low >= 1) carry_limit(result, a, 0);
  return result;
}

Fact extreme(Op op, const Fact& a, const Fact& b) {
  const auto pick = info(op).fold;
  Fact result = combined(a, b, pick(a.low, b.low), pick(a.high, b.high), false);
  result.in_float = result.in_float || (a.in_float && b.in_float);
  if (op == Op::max) {
    carry_limit(result, join(a, b), 0);
  } else {
    // In min(x, a.length - 1), it is the length that matters.
    const bool b_first = b.limit != nullptr && b.limit->quantity.kind == Quantity::Kind::length;
    carry_limit(result, b_first ? b : a, 0);
    carry_limit(result, b_first ? a : b, 0);
  }
  return result;
}

/// `a` truncated into low..high; any value outside gives `outside`.
Fact truncated(const Fact& a, double low, double high, double for_nan, const Fact& outside) {
  Fact result;
  if (a.has_range()) {
    result = a.low >= low && a.high <= high ? Fact::whole(std::trunc(a.low), std::trunc(a.high)) : outside;
    if (a.low >= low && a.high <= high) carry_limit(result, a, 0);
  }
  return a.may_be_nan ? join(result, Fact::of(for_nan)) : result;
}

Fact as_i32(const Fact& a) { return truncated(a, i32_min, i32_max, 0, fact_of(Type::i32)); }
Fact as_u32(const Fact& a) { return truncated(a, 0, u32_max, 0, fact_of(Type::u32)); }

Fact shifted(Op op, const Fact& operand, const Fact& count_operand) {
  const Fact a = op == Op::shift_right_unsigned ? as_u32(operand) : as_i32(operand);
  Fact count = as_i32(count_operand);
  if (!count.within(0, 31)) count = Fact::whole(0, 31);
  const Fact scale = Fact::whole(std::exp2(count.low), std::exp2(count.high));
  return op == Op::shift_left ? as_i32(product(a, scale, false)) : rounded_quotient(Op::floor_divide, a, scale);
}

Fact bit_logic(Op op, const Fact& a, const Fact& b) {
  if (op == Op::bit_and && (a.low >= 0 || b.low >= 0))
    return Fact::whole(0, std::min(a.low >= 0 ? a.high : infinity, b.low >= 0 ? b.high : infinity));
  const double largest = std::max({a.high, b.high, -a.low - 1, -b.low - 1, 0.0});
  const auto span = static_cast<double>(std::bit_ceil(static_cast<std::uint64_t>(largest) + 1));
  return Fact::whole(a.low >= 0 && b.low >= 0 ? 0 : -span, span - 1);
}

Fact compared(Op op, Fact a, Fact b) {
  const bool unordered = a.may_be_nan || b.may_be_nan;
  if (!a.is_integral() || !b.is_integral()) {
    // Both sides will be rounded to floats, which can make them equal.
    if (a.has_range()) a = padded(floats(a.low, a.high, false));
    if (b.has_range()) b = padded(floats(b.low, b.high, false));
  }
  bool may_hold = unordered && op == Op::not_equal;
  bool may_fail = unordered && op != Op::not_equal;
  // Tries each way in which the two may stand to each other.
  for (const auto& [relation, sign] : {std::pair{Op::less, -1}, {Op::equal, 0}, {Op::greater, 1}}) {
    Fact narrowed = a;
    constrain(narrowed, relation, b);
    if (narrowed.has_range()) (info(op).fold(sign, 0) != 0 ? may_hold : may_fail) = true;
  }
  return truth(may_hold, may_fail);
}

/// A function that rises over its domain, which starts at `from`.
Fact rising(Op op, const Fact& a, double from = -infinity) {
  if (!a.has_range() || a.high < from) return Fact::of(not_a_number);
  const auto f = info(op).fold;
  const double low = f(std::max(a.low, from), 0);
  const double high = f(a.high, 0);
  const auto error = [](double x) { return math_error * std::max(1.0, std::abs(x)); };
  const bool never_negative = op == Op::sqrt || op == Op::exp || op == Op::exp2;
  return floats(never_negative ? low * (1 - math_error) : low - error(low), high + error(high),
                a.may_be_nan || a.low < from);
}

Fact bounded(double magnitude, bool may_be_nan) {
  return floats(-magnitude * (1 + math_error), magnitude * (1 + math_error), may_be_nan);
}

Fact hypotenuse(const std::vector<Expr>& sides) {
  Fact result = floats(0, 0, false);
  for (const Expr& side : sides)
    result = floats(0, result.high + 2 * side.fact.magnitude(), result.may_be_nan || side.fact.may_be_nan);
  return result;
}

Fact math_fact(Op op, const Fact& a, const Fact& b) {
  const bool any_nan = a.may_be_nan || b.may_be_nan;
  switch (op) {
    case Op::sqrt:
    case Op::log:
    case Op::log2:
    case Op::log10: return rising(op, a, 0);
    case Op::exp:
    case Op::exp2:
    case Op::expm1:
    case Op::cbrt:
    case Op::atan:
    case Op::tanh:
    case Op::sinh:
    case Op::asinh: return rising(op, a);
    case Op::inverse_sqrt: return floats(-infinity, infinity, any_nan || a.low < 0);
    case Op::sin:
    case Op::cos: return bounded(1, any_nan || a.may_be_infinite());
    case Op::asin:
    case Op::acos: return bounded(std::numbers::pi, !a.within(-1, 1));
    case Op::atan2: return bounded(std::numbers::pi, any_nan);
    case Op::cosh: return floats(0, infinity, any_nan);
    case Op::random: return floats(0, 1 - 1 / f64_whole_max, false);
    default: return Fact::any_float();
  }
}

Fact exact_fact(const Expr& e) {
  const Fact& a = e.args.front().fact;
  const Fact& b = e.args.back().fact;
  const auto repeats_operand = [&] { return e.args[0].is_scalar_load() && e.args[0].variable == e.args[1].variable; };
  // A driver sees that these are constant, and folds 0 × NaN with them unless the builtins pass knows it too.
  if ((e.op == Op::subtract || e.op == Op::bit_xor) && repeats_operand() && a.within(-FLT_MAX, FLT_MAX))
    return interval(0, 0, e.op == Op::subtract ? a.grain : Grain::whole, false);
  if (is_comparison(e.op) && repeats_operand() && (!a.may_be_nan || e.op == Op::less || e.op == Op::greater))
    return Fact::of(info(e.op).fold(0, 0));
  if (is_comparison(e.op)) return compared(e.op, a, b);
  if (is_whole_quotient(e.op)) return rounded_quotient(e.op, a, b);
  if (is_rounding(e.op)) return rounded(e.op, a);
  switch (e.op) {
    case Op::negate: return negation(a);
    case Op::add: return sum(a, b);
    case Op::subtract: {
      const bool is_remainder = e.value != 0 && a.is_integral() && a.within(-f64_whole_max / 2, f64_whole_max / 2);
      return is_remainder ? Fact::whole(0, e.value - 1) : difference(a, b);
    }
    case Op::multiply: return product(a, b, same_code(e.args[0], e.args[1]));
    case Op::power: return power(a, b);
    case Op::fma: return sum(product(a, e.args[1].fact, repeats_operand()), b);
    case Op::divide: return is_word(e.type) ? rounded_quotient(Op::trunc_divide, a, b) : quotient(a, b);
    case Op::remainder: return remainder(a, b);
    case Op::bit_not: return sum(negation(as_i32(a)), Fact::of(-1));
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return bit_logic(e.op, as_i32(a), as_i32(b));
    case Op::shift_left:
    case Op::shift_right_unsigned: return shifted(e.op, a, b);
    case Op::shift_right: return shifted(e.type == Type::u32 ? Op::shift_right_unsigned : e.op, a, b);
    case Op::imul: return as_i32(product(as_i32(a), as_i32(b), false));
    case Op::clz32: return Fact::whole(0, 32);
    case Op::not_: return Fact::whole(1 - a.high, 1 - a.low);
    case Op::truthy: return truth(a.has_range() && !a.is(0), a.may_be_nan || (a.low < FLT_MIN && a.high > -FLT_MIN));
    case Op::is_nan: return truth(a.may_be_nan, a.has_range());
    case Op::is_finite: return truth(a.has_range(), a.may_be_nan || a.may_be_infinite());
    case Op::is_integer: return truth(a.has_range(), a.may_be_nan || a.may_be_infinite() || !a.is_integral());
    case Op::to_int32: return as_i32(a);
    case Op::to_index: {
      const Fact saturated = Fact::whole(std::trunc(std::clamp(a.low, i32_min, i32_max)),
                                         std::trunc(std::clamp(a.high, i32_min, i32_max)));
      return truncated(a, i32_min, i32_max, -1, saturated);
    }
    case Op::abs: return absolute(a);
    case Op::sign: return interval(a.low < FLT_MIN ? -1 : 1, a.high > -FLT_MIN ? 1 : -1, Grain::whole, a.may_be_nan);
    case Op::min:
    case Op::max: return extreme(e.op, a, b);
    case Op::hypot: return hypotenuse(e.args);
    case Op::convert:
    case Op::fround:
    case Op::any_cell: return a;
    case Op::pack_color: return fact_of(Type::u32);
    default: return math_fact(e.op, a, b);
  }
}

bool is_inexact(Op op) { return has(op, trait::basic) || op == Op::power || op == Op::convert || op == Op::fround; }

/// Allows for rounding to the float type, and for overflow.
Fact as_float(Fact fact, const Expr& e, Type real) {
  if (!fact.has_range()) return fact;
  const bool becomes_float = e.op == Op::fround || e.type == Type::f32;
  const bool rounds_whole = fact.is_integral() && becomes_float && fact.magnitude() > f32_whole_max;
  if (is_inexact(e.op) && (rounds_whole || !fact.is_integral())) {
    fact = padded(fact);
    if (fact.is_integral()) fact = interval(std::floor(fact.low), std::ceil(fact.high), fact.grain, fact.may_be_nan);
    if (fact.low > 0 && fact.low < FLT_MIN) fact.low = 0;
    if (fact.high < 0 && fact.high > -FLT_MIN) fact.high = 0;
  }
  if (real == Type::f32 || becomes_float) {
    if (fact.high > FLT_MAX) fact.high = infinity;
    if (fact.low < -FLT_MAX) fact.low = -infinity;
  }
  // Code that multiplies quotients, or divides by one, is working with real numbers.
  const auto is_quotient = [&](const Expr& arg) { return arg.fact.grain == Grain::quotient; };
  const bool is_real = (e.op == Op::multiply && std::ranges::all_of(e.args, is_quotient)) ||
                       (e.op == Op::divide && is_quotient(e.args[1]));
  if (fact.grain == Grain::quotient && (becomes_float || is_real)) fact.grain = Grain::fraction;
  if (fact.grain == Grain::quotient) {
    // Dividing by a whole number makes nothing larger, though it may give Infinity.
    const bool stays_small = e.op == Op::divide || fact.magnitude() <= f32_whole_max;
    fact.in_float = stays_small && std::ranges::all_of(e.args, &Fact::in_float, &Expr::fact);
  }
  fact.in_float = fact.in_float || becomes_float || fact.grain == Grain::fraction;
  return fact;
}

}  // namespace

Fact result_fact(const Expr& e, Type real) {
  if (e.args.empty()) return e.is_constant() ? Fact::of(e.value) : Fact{};
  if (e.op == Op::array) {
    Fact all;
    for (const Expr& item : e.args) all = join(all, item.fact);
    return all;
  }
  if (e.op == Op::fill) return e.args[0].fact;
  if (e.op == Op::opaque) return e.fact;
  if (std::ranges::any_of(e.args, &Fact::is_empty, &Expr::fact)) return fact_of(e.type);
  const Fact fact = exact_fact(e);
  if (e.type == Type::boolean) return fact;
  if (!is_word(e.type)) return as_float(fact, e, real);
  const Fact all = fact_of(e.type);
  return fact.has_range() && fact.within(all.low, all.high) ? truncated(fact, all.low, all.high, 0, all) : all;
}

void constrain(Fact& value, Op comparison, const Fact& other) {
  value.may_be_nan = false;
  const bool exact = value.is_integral() && other.is_integral();
  const double gap = exact && (comparison == Op::less || comparison == Op::greater) ? 1 : 0;
  // A whole number that is compared with a float is rounded first.
  const auto loosened = [&](double bound, double direction) {
    return exact || std::isinf(bound) ? bound : bound + direction * std::abs(bound) * rounding_error;
  };
  if (comparison == Op::not_equal) {
    if (exact && other.is(value.low)) value.low += 1;
    if (exact && other.is(value.high)) value.high -= 1;
  }
  if (comparison == Op::less || comparison == Op::less_equal || comparison == Op::equal) {
    value.high = std::min(value.high, loosened(other.high, 1) - gap);
    const bool tighter = value.limit != other.limit || other.limit_offset - gap < value.limit_offset;
    // A fact has one limit, and only a size as that limit can prove a read inside without the host's help.
    const bool is_weaker = is_scalar(other.limit) && value.limit != nullptr && !is_scalar(value.limit);
    if (exact && other.limit != nullptr && tighter && !is_weaker) {
      value.is_at_limit = false;
      value.limit = other.limit;
      value.limit_offset = other.limit_offset - static_cast<int>(gap);
    }
  }
  if (comparison == Op::greater || comparison == Op::greater_equal || comparison == Op::equal)
    value.low = std::max(value.low, loosened(other.low, -1) + gap);
  if (value.is_integral()) {
    value.low = std::ceil(value.low);
    value.high = std::floor(value.high);
    value.in_float = value.in_float || value.magnitude() <= f32_whole_max;
  }
  if (!value.has_range()) value = {};
}

bool may_be_negative_zero(const Expr& expr) {
  if (!is_float(expr.type) && expr.type != Type::number) return false;
  if (expr.is_constant()) return expr.value == 0 && std::signbit(expr.value);
  if (expr.fact.low > 0 || expr.fact.high < 0) return false;
  const auto may_turn_sign = [](const Expr& factor) { return factor.fact.low < 0 || may_be_negative_zero(factor); };
  switch (expr.op) {
    case Op::load: return expr.variable->space != AddressSpace::thread && !is_word(expr.variable->type);
    case Op::abs: return false;
    case Op::convert:
      return is_float(expr.args[0].type) ? may_turn_sign(expr.args[0]) : expr.args[0].type == Type::number;
    case Op::add: return std::ranges::all_of(expr.args, may_be_negative_zero);
    case Op::subtract: return may_be_negative_zero(expr.args[0]);
    case Op::multiply:
    case Op::fma: return std::ranges::any_of(expr.args, may_turn_sign);
    default: return true;
  }
}

bool may_be_opposite_zeros(const Expr& a, const Expr& b) {
  const auto may_be_zero = [](const Expr& e) { return e.fact.low <= 0 && e.fact.high >= 0; };
  return (may_be_negative_zero(a) && may_be_zero(b)) || (may_be_negative_zero(b) && may_be_zero(a));
}

bool is_inside(Module& module, const Variable& array, int axis, const Fact& index) {
  const Expr length = module.length(array, axis);
  if (index.within(0, length.fact.low - 1)) return true;
  if (!index.within(0, infinity) || index.limit == nullptr || length.variable == nullptr) return false;
  if (index.limit == length.variable) return index.limit_offset < 0;
  return std::ranges::any_of(module.reflection.orderings, [&](const Ordering& known) {
    return known.index == index.limit->quantity && known.length == length.variable->quantity &&
           index.limit_offset <= known.offset;
  });
}

bool is_inside(Module& module, const Expr& access) {
  if (access.is_inside) return true;
  const int indexed = std::min(access.variable->rank(), static_cast<int>(access.args.size()));
  for (int axis = 0; axis < indexed; ++axis) {
    if (!is_inside(module, *access.variable, axis, access.args[axis].fact)) return false;
  }
  return true;
}

}  // namespace kernelc::ir
