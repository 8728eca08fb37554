#include "ir/analysis/collisions.hpp"

namespace kernelc::ir {
namespace {

std::vector<const Expr*> indices_of(const std::vector<Touch>& touches) {
  std::vector<const Expr*> indices;
  for (const Touch& touch : touches) {
    for (int axis = 0; axis < touch.access->variable->rank(); ++axis) indices.push_back(&touch.access->args[axis]);
  }
  return indices;
}

/// A sum can be 0 only if, for each of its factors, the terms that this does not divide can make a multiple of it.
bool may_sum_to_zero(const std::vector<Multiple>& terms) {
  const Multiple total = range_of_sum(terms);
  if (total.low > 0 || total.high < 0) return false;
  return std::ranges::all_of(terms, [&](const Multiple& term) {
    const double period = std::abs(term.factor);
    if (period <= 1) return true;
    std::vector<Multiple> rest = terms;
    std::erase_if(rest, [&](const Multiple& other) { return std::fmod(other.factor, period) == 0; });
    const Multiple range = range_of_sum(rest);
    return !(std::ceil(range.low / period) > std::floor(range.high / period));
  });
}

}  // namespace

Collisions::Collisions(Module& module, const std::vector<Touch>& touches) : forms_(module, indices_of(touches)) {}

bool Collisions::may_collide(const Touch& a, const Touch& b) const {
  Differences differences;
  for (const Digit digit : forms_.digits()) {
    const Multiple theirs = forms_.range_of(digit, b.threads.at(digit.axis));
    differences[digit] =
        range_of_sum({forms_.range_of(digit, a.threads.at(digit.axis)), {-1, theirs.low, theirs.high}});
  }
  for (bool has_learnt = true; std::exchange(has_learnt, false);) {
    for (auto& entry : differences) {
      Multiple& difference = entry.second;
      const Multiple whole = difference;
      const auto may_be_within = [&](double low, double high) {
        difference = {1, std::max(low, whole.low), std::min(high, whole.high)};
        return difference.low <= difference.high && may_be_equal(a, b, differences);
      };
      const bool may_differ = may_be_within(1, infinity) || may_be_within(-infinity, -1);
      if (!may_differ && !may_be_within(0, 0)) return false;
      if (may_differ) difference = whole;
      has_learnt = has_learnt || difference != whole;
    }
  }
  return std::ranges::any_of(differences, [](const auto& entry) { return entry.second != Multiple{}; });
}

bool Collisions::may_be_equal(const Touch& a, const Touch& b, const Differences& differences) const {
  const Variable& array = *a.access->variable;
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (a.clamped[axis] || b.clamped[axis]) continue;
    const Expr& mine = a.access->args[axis];
    const Expr& theirs = b.access->args[axis];
    if (mine.fact.high < theirs.fact.low || theirs.fact.high < mine.fact.low) return false;

    const IndexForm& other = forms_.of(theirs);
    IndexForm gap = forms_.of(mine);
    gap.add(other, -1);
    std::vector<Multiple> terms = gap.unknowns;
    const auto add_term = [&](double factor, const Multiple& range) {
      terms.push_back({factor, range.low, range.high});
    };
    add_term(1, {1, gap.constant, gap.constant});
    for (const auto& [number, factor] : gap.uniforms) add_term(factor, {1, -infinity, infinity});
    // A digit that is t in one thread and u in the other adds p·t - q·u.
    for (const auto& [digit, difference] : differences) {
      const double p = forms_.of(mine).factor_of(digit);
      const double q = other.factor_of(digit);
      const Multiple t = forms_.range_of(digit, a.threads.at(digit.axis));
      const Multiple u = forms_.range_of(digit, b.threads.at(digit.axis));
      if (p == q || difference == Multiple{}) {
        add_term(p - q, t);
        add_term(q, difference);
      } else {
        add_term(p, {1, std::max(t.low, u.low + difference.low), std::min(t.high, u.high + difference.high)});
        add_term(-q, {1, std::max(u.low, t.low - difference.high), std::min(u.high, t.high - difference.low)});
      }
    }
    if (!may_sum_to_zero(terms)) return false;
  }
  return true;
}

}  // namespace kernelc::ir
