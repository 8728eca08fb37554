#include "ir/analysis/exclusion.hpp"

#include <variant>

namespace kernelc::ir {
namespace {

/// A linear form in the digits of two threads, and in the uniform values that they share.
struct Linear {
  /// A digit of thread 0 or 1, or the number of a uniform value.
  using Unknown = std::variant<std::pair<int, Digit>, std::size_t>;

  void add(const Linear& other, double factor) {
    constant += other.constant * factor;
    for (const auto& [unknown, amount] : other.terms) {
      if ((terms[unknown] += amount * factor) == 0) terms.erase(unknown);
    }
  }

  double constant = 0;
  std::map<Unknown, double> terms{};
};

struct Constraint {
  Guard::Kind kind;
  Linear form;
  double modulus = 0;

  /// Whether it is false for all values of the unknowns.
  [[nodiscard]] bool is_false() const {
    const auto is_multiple = [&](double number) { return std::fmod(number, modulus) == 0; };
    if (kind == Guard::Kind::multiple) {
      return !is_multiple(form.constant) &&
             std::ranges::all_of(form.terms, [&](const auto& term) { return is_multiple(term.second); });
    }
    if (!form.terms.empty()) return false;
    return kind == Guard::Kind::at_least_zero ? form.constant < 0 : (form.constant == 0) != (kind == Guard::Kind::zero);
  }

  /// With larger numbers, a double could round as one form is substituted into another.
  [[nodiscard]] bool is_small() const {
    constexpr double most = 0x1p26;
    return std::abs(form.constant) <= most &&
           std::ranges::all_of(form.terms, [](const auto& term) { return std::abs(term.second) <= most; });
  }
};

std::vector<const Expr*> values_in(const std::vector<Touch>& touches) {
  std::vector<const Expr*> values;
  for (const Touch& touch : touches) {
    for (int axis = 0; axis < touch.access->variable->rank(); ++axis) values.push_back(&touch.access->args[axis]);
    for (const Guard& guard : *touch.guards) values.insert(values.end(), {guard.left, guard.right});
  }
  std::erase(values, nullptr);
  return values;
}

/// Nothing for a value that the thread's coordinates and the uniforms do not fix.
std::optional<Linear> linear_form(const IndexForms& forms, const Expr* value, int thread) {
  if (value == nullptr) return Linear{};
  const IndexForm& form = forms.of(*value);
  if (!form.unknowns.empty()) return std::nullopt;
  Linear linear{form.constant};
  for (const auto& [digit, factor] : form.digits) linear.terms[std::pair(thread, digit)] = factor;
  for (const auto& [number, factor] : form.uniforms) linear.terms[number] = factor;
  return linear;
}

/// Solves each equation for an unknown whose factor is 1 or -1, so that all numbers stay whole, and takes that unknown
/// out of the other constraints.
void substitute_equations(std::vector<Constraint>& constraints) {
  for (const Constraint& equation : constraints) {
    const auto& terms = equation.form.terms;
    const auto pivot = std::ranges::find_if(terms, [](const auto& term) { return std::abs(term.second) == 1; });
    if (equation.kind != Guard::Kind::zero || pivot == terms.end() || !equation.is_small()) continue;
    for (Constraint& other : constraints) {
      const auto term = other.form.terms.find(pivot->first);
      if (&other != &equation && term != other.form.terms.end() && other.is_small())
        other.form.add(equation.form, -term->second * pivot->second);
    }
  }
}

/// Two inequalities may be added, and two multiples of one number subtracted too.
bool contradict(const Constraint& a, const Constraint& b) {
  if (a.kind != b.kind || a.modulus != b.modulus || a.kind == Guard::Kind::not_zero) return false;
  const auto is_false_with = [&](double factor) {
    Constraint both = a;
    both.form.add(b.form, factor);
    return both.is_false();
  };
  return is_false_with(1) || (a.kind != Guard::Kind::at_least_zero && is_false_with(-1));
}

}  // namespace

Exclusion::Exclusion(Module& module, const std::vector<Touch>& touches) : forms_(module, values_in(touches)) {}

bool Exclusion::keeps_apart(const Touch& a, const Touch& b) const {
  std::vector<Constraint> constraints;
  const auto require = [&](const Guard& guard, int left_thread, int right_thread) {
    auto left = linear_form(forms_, guard.left, left_thread);
    const auto right = linear_form(forms_, guard.right, right_thread);
    if (!left || !right) return;
    left->add(*right, -1);
    left->constant += guard.offset;
    constraints.push_back({guard.kind, std::move(*left), guard.modulus});
    if (!constraints.back().is_small()) constraints.pop_back();
  };
  for (int axis = 0; axis < a.access->variable->rank(); ++axis) {
    if (!a.clamped[axis] && !b.clamped[axis])
      require({Guard::Kind::zero, &a.access->args[axis], &b.access->args[axis]}, 0, 1);
  }
  for (const Guard& guard : *a.guards) require(guard, 0, 0);
  for (const Guard& guard : *b.guards) require(guard, 1, 1);
  substitute_equations(constraints);
  return std::ranges::any_of(constraints, [&](const Constraint& one) {
    return one.is_false() ||
           std::ranges::any_of(constraints, [&](const Constraint& other) { return contradict(one, other); });
  });
}

}  // namespace kernelc::ir
