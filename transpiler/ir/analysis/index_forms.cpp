#include "ir/analysis/index_forms.hpp"

#include <numeric>

namespace kernelc::ir {
namespace {

IndexForm anywhere_in(const Fact& fact) {
  if (!fact.has_range()) return {};
  return fact.low == fact.high ? IndexForm{fact.low} : IndexForm{.unknowns = {{1, fact.low, fact.high}}};
}

IndexForm scaled_by(const IndexForm& form, double factor) {
  IndexForm product;
  product.add(form, factor);
  return product;
}

std::optional<double> whole_constant(const Expr& e) {
  const Fact& fact = e.fact;
  const bool is_known = fact.is_constant() && fact.low == std::floor(fact.low) && fact.magnitude() <= f64_whole_max;
  return is_known && fact.is_integral() ? std::optional(fact.low) : std::nullopt;
}

/// The range of a form's constant and unknowns.
Multiple spread_of(const IndexForm& form) {
  std::vector<Multiple> terms = form.unknowns;
  terms.push_back({1, form.constant, form.constant});
  return range_of_sum(terms);
}

/// One form for a value that has either. They must follow the thread alike.
std::optional<IndexForm> either_form(IndexForm a, const IndexForm& b) {
  if (a == b) return a;
  if (a.digits != b.digits || a.uniforms != b.uniforms) return std::nullopt;
  const Multiple first = spread_of(a);
  const Multiple second = spread_of(b);
  a.constant = 0;
  a.unknowns = {{1, std::min(first.low, second.low), std::max(first.high, second.high)}};
  return a;
}

/// The c of a definition `variable = variable + c`.
std::optional<double> constant_step(const Variable& variable, const Expr& value) {
  if (!is_sum(value.op) || !value.args[0].is_scalar_load() || value.args[0].variable != &variable) return std::nullopt;
  const auto step = whole_constant(value.args[1]);
  return step && value.op == Op::subtract ? std::optional(-*step) : step;
}

}  // namespace

Multiple range_of_sum(const std::vector<Multiple>& terms) {
  Multiple sum;
  for (const auto& [factor, low, high] : terms) {
    if (factor == 0) continue;
    sum.low += factor * (factor > 0 ? low : high);
    sum.high += factor * (factor > 0 ? high : low);
  }
  return sum;
}

void IndexForm::add(const IndexForm& other, double factor) {
  if (factor == 0) return;
  const auto add_terms = [&](auto& terms, const auto& more) {
    for (const auto& [term, amount] : more) {
      if ((terms[term] += amount * factor) == 0) terms.erase(term);
    }
  };
  constant += other.constant * factor;
  add_terms(digits, other.digits);
  add_terms(uniforms, other.uniforms);
  for (const Multiple& term : other.unknowns) {
    const Multiple range = range_of_sum({{std::copysign(1.0, factor), term.low, term.high}});
    const double size = term.factor * std::abs(factor);
    auto alike = std::ranges::find(unknowns, size, &Multiple::factor);
    if (alike == unknowns.end()) alike = unknowns.insert(alike, {size});
    alike->low += range.low;
    alike->high += range.high;
  }
}

IndexForms::IndexForms(Module& module, const std::vector<const Expr*>& indices)
    : module_(module), definitions_(module.kernel) {
  for_each_stmt(module.kernel, [&](const Stmt& loop) {
    if (!is_loop(loop)) return;
    const VariableSet stepped = writes_of(loop.other);
    const VariableSet written = writes_of(loop.body);
    for_each_expr(loop.body, [&](const Expr& e) {
      if (stepped.contains(e.variable) && !written.contains(e.variable)) conditions_[&e] = &loop.value;
    });
  });
  // A form that was found before a digit was split is in the old digits.
  do {
    has_split_ = false;
    forms_.clear();
    for (const Expr* index : indices) forms_[index] = find(*index).value_or(anywhere_in(index->fact));
  } while (has_split_);
}

std::vector<Digit> IndexForms::digits() const {
  std::vector<Digit> all;
  for (int axis = 0; axis < module_.reflection.grid_rank; ++axis) {
    for (const double weight : weights_.at(axis)) all.push_back({axis, weight});
  }
  return all;
}

Multiple IndexForms::range_of(Digit digit, const Fact& coordinate) const {
  const std::set<double>& weights = weights_.at(digit.axis);
  const auto next = weights.upper_bound(digit.weight);
  if (next != weights.end() && coordinate.high >= *next) return {1, 0, *next / digit.weight - 1};
  return {1, std::floor(coordinate.low / digit.weight), std::floor(coordinate.high / digit.weight)};
}

IndexForms::Form IndexForms::find(const Expr& e) {
  // The entry stands in for a variable that is defined from itself.
  Form unknown = e.fact.is_integral() ? Form(anywhere_in(e.fact)) : std::nullopt;
  if (const auto [known, is_new] = forms_.try_emplace(&e, unknown); !is_new) return known->second;
  if (whole_constant(e)) return unknown;
  // Past 2^53 JavaScript rounds. A counter is an exception, since no loop runs so long.
  const bool is_exact = e.fact.magnitude() <= f64_whole_max || !has(e.op, trait::modular);
  Form form = is_exact ? of_operation(e) : std::nullopt;
  if (!form && e.fact.is_integral()) form = of_uniform(e);
  return forms_[&e] = form ? form : unknown;
}

IndexForms::Form IndexForms::of_operation(const Expr& e) {
  if (e.op == Op::call) return e.callee->result != nullptr ? of_variable(*e.callee->result, e) : std::nullopt;
  if (e.is_scalar_load()) return of_variable(*e.variable, e);
  if (has(e.op, trait::structural)) return std::nullopt;
  if (is_bit_operator(e.op) || e.op == Op::to_int32) return of_bit_operation(e);
  const Expr& left = e.args.front();
  const Expr& right = e.args.back();
  if (has(e.op, trait::division)) {
    auto parts = divide(left, whole_constant(right).value_or(0));
    if (!parts || e.op == Op::remainder) return parts ? Form(parts->remainder) : std::nullopt;
    const bool is_floored = e.op == Op::floor_divide || e.op == Op::trunc_divide;
    return is_floored || parts->remainder == IndexForm{} ? Form(parts->quotient) : std::nullopt;
  }
  Form a = find(e.op == Op::select ? e.args[1] : left);
  if (e.op == Op::to_index && !a && left.op == Op::divide) {
    const auto parts = divide(left.args[0], whole_constant(left.args[1]).value_or(0));
    return parts ? Form(parts->quotient) : std::nullopt;
  }
  if (e.op == Op::to_index || e.op == Op::convert || is_rounding(e.op)) return a;
  const Form b = find(right);
  if (!a || !b) return std::nullopt;
  switch (e.op) {
    case Op::add: a->add(*b); return a;
    case Op::subtract: a->add(*b, -1); return a;
    case Op::negate: return scaled_by(*a, -1);
    case Op::multiply:
      if (const auto factor = whole_constant(left)) return scaled_by(*b, *factor);
      if (const auto factor = whole_constant(right)) return scaled_by(*a, *factor);
      return std::nullopt;
    case Op::select: return either_form(*a, *b);
    default: return std::nullopt;
  }
}

/// Where no operand and no result wraps, these are plain arithmetic.
IndexForms::Form IndexForms::of_bit_operation(const Expr& e) {
  const Expr& left = e.args.front();
  if (!left.fact.within(i32_min, i32_max)) return std::nullopt;
  if (e.op == Op::to_int32) return find(left);
  const auto right = whole_constant(e.args.back());
  if (!right || *right < 0) return std::nullopt;
  const double power = std::exp2(to_int32(*right) & 31);
  if (e.op == Op::shift_left || e.op == Op::imul) {
    const double factor = e.op == Op::imul ? *right : power;
    const Form form = left.fact.magnitude() * factor <= i32_max ? find(left) : std::nullopt;
    return form ? Form(scaled_by(*form, factor)) : std::nullopt;
  }
  const bool masks = e.op == Op::bit_and && is_power_of_two(*right + 1);
  if (!masks && e.op != Op::shift_right && e.op != Op::shift_right_unsigned) return std::nullopt;
  const auto parts = divide(left, masks ? *right + 1 : power);
  return parts ? Form(masks ? parts->remainder : parts->quotient) : std::nullopt;
}

IndexForms::Form IndexForms::of_uniform(const Expr& e) {
  const bool reads_uniform = e.op == Op::load && !e.variable->is_private() && !e.variable->is_mutable;
  if (!reads_uniform && info(e.op).fold == nullptr) return std::nullopt;
  UniformValue value{e.op, e.variable, {}};
  for (const Expr& operand : e.args) {
    const Form form = find(operand);
    if (!form || !form->is_uniform()) return std::nullopt;
    value.operands.push_back(*form);
  }
  const std::size_t number = std::ranges::find(uniforms_, value) - uniforms_.begin();
  if (number == uniforms_.size()) uniforms_.push_back(std::move(value));
  return IndexForm{.uniforms = {{number, 1}}};
}

IndexForms::Form IndexForms::of_variable(const Variable& variable, const Expr& read) {
  Form form;
  if (variable.space == AddressSpace::thread) {
    form.emplace();
    for (const double weight : weights_.at(variable.index)) form->digits[{variable.index, weight}] = weight;
    return form;
  }
  std::int64_t stride = 0;
  Fact steps = Fact::of(0);
  Fact starts;
  for (const Expr* value : definitions_.of(&variable)) {
    if (value->op == Op::any) continue;
    if (const auto step = constant_step(variable, *value)) {
      stride = std::gcd(stride, static_cast<std::int64_t>(*step));
      steps = join(steps, Fact::of(*step));
      continue;
    }
    const Form start = find(*value);
    form = start && form ? either_form(*form, *start) : start;
    if (!form) return std::nullopt;
    starts = join(starts, value->fact);
  }
  if (!form || (stride == 0 && !form->digits.empty())) return form;
  // The range at this read may be narrower than that of the definitions.
  if (stride <= 1 && form->digits.empty() && form->uniforms.empty()) return std::nullopt;
  if (stride == 0) return form;

  double rise = steps.high > 0 ? read.fact.high - starts.low : 0;
  const double fall = steps.low < 0 ? starts.high - read.fact.low : 0;
  if (conditions_.contains(&read)) rise = std::min(rise, rise_allowed_by(*conditions_.at(&read), variable, *form));
  const auto size = static_cast<double>(stride);
  form->add({.unknowns = {{size, -std::floor(std::max(fall, 0.0) / size), std::floor(std::max(rise, 0.0) / size)}}});
  return form;
}

double IndexForms::rise_allowed_by(const Expr& condition, const Variable& counter, const IndexForm& start) {
  if (condition.op == Op::and_) {
    return std::min(rise_allowed_by(condition.args[0], counter, start),
                    rise_allowed_by(condition.args[1], counter, start));
  }
  if (condition.op != Op::less && condition.op != Op::less_equal) return infinity;
  if (!condition.args[0].is_scalar_load() || condition.args[0].variable != &counter) return infinity;
  const std::function<double(const Expr&)> distance_to = [&](const Expr& bound) {
    const Expr& end = definitions_.origin_of(bound);
    if (end.op == Op::min) return std::min(distance_to(end.args[0]), distance_to(end.args[1]));
    Form distance = find(end);
    if (distance) distance->add(start, -1);
    return distance && distance->digits.empty() && distance->uniforms.empty() ? spread_of(*distance).high : infinity;
  };
  return distance_to(condition.args[1]) - (condition.op == Op::less ? 1 : 0);
}

/// It works where the terms that the divisor does not divide stay within one period between them.
std::optional<IndexForms::Division> IndexForms::divide(const Expr& dividend, double divisor) {
  const Form form = divisor >= 1 && dividend.fact.low >= 0 ? find(dividend) : std::nullopt;
  if (!form || !form->uniforms.empty()) return std::nullopt;
  Division parts{.remainder = {form->constant}};
  std::vector<Multiple> rest{{1, form->constant, form->constant}};
  for (const auto& [digit, factor] : form->digits) {
    if (std::fmod(factor, divisor) == 0) {
      parts.quotient.digits[digit] = factor / divisor;
      continue;
    }
    const Multiple range = range_of(digit, module_.thread.at(digit.axis)->fact);
    if (factor * range.high >= divisor && std::fmod(divisor, factor) == 0) split(digit, divisor / factor);
    parts.remainder.digits[digit] = factor;
    rest.push_back({factor, range.low, range.high});
  }
  for (const Multiple& term : form->unknowns) {
    if (std::fmod(term.factor, divisor) == 0) {
      parts.quotient.unknowns.push_back({term.factor / divisor, term.low, term.high});
    } else {
      parts.remainder.unknowns.push_back(rest.emplace_back(term));
    }
  }
  const Multiple range = range_of_sum(rest);
  const double periods = std::floor(range.low / divisor);
  if (!std::isfinite(periods) || periods != std::floor(range.high / divisor)) return std::nullopt;
  parts.quotient.constant = periods;
  parts.remainder.constant -= periods * divisor;
  return parts;
}

/// Each weight must divide the next.
void IndexForms::split(Digit digit, double radix) {
  std::set<double>& weights = weights_.at(digit.axis);
  const double weight = digit.weight * radix;
  const auto fits = [&](double other) { return std::fmod(std::max(weight, other), std::min(weight, other)) == 0; };
  if (std::ranges::all_of(weights, fits)) has_split_ = weights.insert(weight).second || has_split_;
}

}  // namespace kernelc::ir
