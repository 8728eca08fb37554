#include "ir/analysis/value_sets.hpp"

#include "ir/build.hpp"

namespace kernelc::ir {
namespace {

constexpr std::size_t most_intervals = 8;

/// For an operation that only rises or only falls with each operand, so that its extremes lie at the corners.
ValueSet at_corners(Op op, const ValueSet& a, const ValueSet& b) {
  const auto fold = info(op).fold;
  ValueSet result;
  for (const Interval& x : a) {
    for (const Interval& y : b) {
      const auto [low, high] =
          std::minmax({fold(x.low, y.low), fold(x.low, y.high), fold(x.high, y.low), fold(x.high, y.high)});
      result.push_back({low, high});
    }
  }
  return united(std::move(result), most_intervals);
}

/// A product leaves gaps between its values, which show if a short interval is taken a number at a time.
ValueSet one_by_one(const ValueSet& set) {
  constexpr int short_interval = 4;
  if (set.size() != 1 || set[0].high - set[0].low >= short_interval) return set;
  ValueSet numbers;
  for (int i = 0; set[0].low + i <= set[0].high; ++i) numbers.push_back({set[0].low + i, set[0].low + i});
  return numbers;
}

/// With `keeps_sign`, a negative number has a negative remainder, as with `%`. With a mask it has not.
ValueSet remainders_of(const ValueSet& dividends, double divisor, bool keeps_sign) {
  ValueSet result;
  const auto add = [&](double low, double high, double sign) {
    if (low > high) return;
    const double period = std::floor(low / divisor) * divisor;
    const auto put = [&](double from, double to) {
      result.push_back(sign > 0 ? Interval{from, to} : Interval{-to, -from});
    };
    put(low - period, std::min(high - period, divisor - 1));
    if (high - period >= divisor) put(0, std::min(high - period - divisor, divisor - 1));
  };
  for (const auto& [low, high] : dividends) {
    add(keeps_sign ? std::max(low, 0.0) : low, high, 1);
    if (keeps_sign) add(std::max(-high, 1.0), -low, -1);
  }
  return result;
}

/// Whether the type holds each of these whole numbers, so that the operation neither wrapped nor rounded.
bool is_exact_in(Type type, const ValueSet& set) {
  const double most = type == Type::f32 ? f32_whole_max : f64_whole_max / 2;
  const Fact exact = is_word(type) ? fact_of(type) : Fact::whole(-most, most);
  return std::ranges::all_of(set, [&](const Interval& i) { return i.low >= exact.low && i.high <= exact.high; });
}

/// Whether the operation keeps just the low 32 bits of its result. `(y - 1 + n) % n` may pass through a u32 so.
bool wraps(const Expr& e) {
  const bool keeps_bits = e.op == Op::convert && is_word(e.args[0].type);
  return is_word(e.type) && (keeps_bits || has(e.op, trait::modular) || e.op == Op::imul || e.op == Op::to_int32);
}

ValueSet wrapped_into(Type word, const ValueSet& set) {
  const ValueSet least{{fact_of(word).low, fact_of(word).low}};
  return at_corners(Op::add, remainders_of(at_corners(Op::subtract, set, least), u32_max + 1, false), least);
}

}  // namespace

ValueSet united(ValueSet intervals, std::size_t most) {
  std::ranges::sort(intervals, {}, &Interval::low);
  ValueSet set;
  for (const Interval& next : intervals) {
    if (set.empty() || next.low > set.back().high + 1) set.push_back(next);
    set.back().high = std::max(set.back().high, next.high);
  }
  while (set.size() > most) {
    std::size_t narrowest = 1;
    for (std::size_t i = 2; i < set.size(); ++i) {
      if (set[i].low - set[i - 1].high < set[narrowest].low - set[narrowest - 1].high) narrowest = i;
    }
    set[narrowest - 1].high = set[narrowest].high;
    set.erase(set.begin() + static_cast<std::ptrdiff_t>(narrowest));
  }
  return set;
}

ValueSet ValueSets::of(const Expr& e) {
  constexpr int deepest = 200;
  if (!e.fact.has_range()) return {};
  // The whole range stands in for a variable that is defined from itself.
  const auto [entry, is_new] = known_.try_emplace(&e, ValueSet{{e.fact.low, e.fact.high}});
  if (!is_new || !e.fact.is_integral() || e.fact.low == e.fact.high || depth_ == deepest) return entry->second;
  ++depth_;
  Known set = of_operation(e);
  --depth_;
  if (set && wraps(e) && is_exact_in(Type::f64, *set)) set = wrapped_into(e.type, *set);
  if (!set || !is_exact_in(e.type, *set)) return known_.at(&e);
  for (Interval& interval : *set) interval = {std::max(interval.low, e.fact.low), std::min(interval.high, e.fact.high)};
  std::erase_if(*set, [](const Interval& interval) { return interval.low > interval.high; });
  return known_[&e] = united(std::move(*set), most_intervals);
}

ValueSets::Known ValueSets::of_operation(const Expr& e) {
  if (e.op == Op::call) return of_variable(e.callee->result);
  if (e.is_scalar_load()) return e.variable->is_private() ? Known(of_variable(e.variable)) : std::nullopt;
  if (e.op == Op::to_index) return truncated(e.args[0], -1);
  if (e.op == Op::to_int32) return truncated(e.args[0], 0);
  if (e.op != Op::select) return of_arithmetic(e);
  ValueSet either = of(e.args[1]);
  std::ranges::copy(of(e.args[2]), std::back_inserter(either));
  return either;
}

ValueSets::Known ValueSets::of_arithmetic(const Expr& e) {
  // A NaN passes through float arithmetic and leaves the other values alone. In a word, it would become one of them.
  const auto is_whole = [&](const Expr& operand) {
    const Fact& fact = operand.fact;
    return fact.is_integral() && fact.has_range() && fact.magnitude() < f64_whole_max / 2 &&
           !(fact.may_be_nan && is_word(e.type));
  };
  if (e.args.empty() || !std::ranges::all_of(e.args, is_whole)) return std::nullopt;
  const Expr& a = e.args[0];
  const Expr& b = e.args.back();
  if (e.op == Op::convert || is_rounding(e.op)) return of(a);
  switch (e.op) {
    case Op::negate: return at_corners(Op::subtract, {{0, 0}}, of(a));
    case Op::add:
    case Op::subtract:
    case Op::min:
    case Op::max: return at_corners(e.op, of(a), of(b));
    case Op::multiply:
    case Op::imul: return at_corners(Op::multiply, one_by_one(of(a)), one_by_one(of(b)));
    case Op::fma: {
      const ValueSet product = at_corners(Op::multiply, one_by_one(of(a)), one_by_one(of(e.args[1])));
      return is_exact_in(e.type, product) ? Known(at_corners(Op::add, product, of(b))) : std::nullopt;
    }
    case Op::remainder:
      return b.fact.is_constant() && b.fact.low >= 1 ? Known(remainders_of(of(a), b.fact.low, true)) : std::nullopt;
    case Op::bit_and: {
      if (!b.fact.is_constant() || !a.fact.fits_i32()) return std::nullopt;
      const double mask = to_int32(b.fact.low);
      if (mask >= 0) return is_power_of_two(mask + 1) ? Known(remainders_of(of(a), mask + 1, false)) : std::nullopt;
      if (!is_power_of_two(mask)) return std::nullopt;
      // `y & ~7` rounds down to a multiple of 8.
      return at_corners(Op::multiply, at_corners(Op::floor_divide, of(a), {{-mask, -mask}}), {{-mask, -mask}});
    }
    default: return std::nullopt;
  }
}

ValueSet ValueSets::of_variable(const Variable* variable) {
  ValueSet all;
  for (const Expr* value : definitions_.of(variable)) std::ranges::copy(of(*value), std::back_inserter(all));
  return all;
}

ValueSet ValueSets::truncated(const Expr& operand, double for_nan) {
  ValueSet set = of(operand);
  for (Interval& interval : set) interval = {std::trunc(interval.low), std::trunc(interval.high)};
  if (operand.fact.may_be_nan) set.push_back({for_nan, for_nan});
  return set;
}

}  // namespace kernelc::ir
