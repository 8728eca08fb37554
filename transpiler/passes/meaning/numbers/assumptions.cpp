#include "passes/meaning/numbers/assumptions.hpp"

#include <cmath>

#include "ir/walk.hpp"
#include "passes/meaning/numbers/counters.hpp"
#include "passes/meaning/numbers/orderings.hpp"
#include "passes/meaning/numbers/plan.hpp"

namespace kernelc::passes::numbers {

using namespace ir;

namespace {

/// Enough for sums, and for flat indices of two, three and four axes. A bound always admits the known call, so the last
/// stands for "no larger than that call's".
constexpr std::array ladder{f32_whole_max, 32768.0, 4096.0, 512.0, 1.0};

struct Candidate {
  Variable* uniform;
  Fact original;
  bool is_read;     ///< Otherwise it is a length that only guards see.
  bool is_divisor;  ///< It is worth knowing that it is not 0.
};

/// The variables that the expressions are computed from.
VariableSet sources_of(const Plan& plan, std::vector<const Expr*> work) {
  VariableSet found;
  while (!work.empty()) {
    const Expr* next = work.back();
    work.pop_back();
    for_each_node(*next, [&](const Expr& e) {
      if (!e.is_scalar_load() || !found.insert(e.variable).second) return;
      const auto& definitions = plan.definitions_of(*e.variable);
      work.insert(work.end(), definitions.begin(), definitions.end());
    });
  }
  return found;
}

std::vector<Candidate> find_candidates(Module& module, const Plan& plan) {
  std::vector<const Expr*> loop_tests;
  std::vector<const Expr*> whole_divisors;
  for (const Function* function : functions_from(module.kernel)) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      if (stmt.kind != Stmt::Kind::loop) return;
      for_each_node(stmt.value, [&](const Expr& e) {
        const auto is_counter = [](const Expr& side) { return !side.is_constant() && side.fact.is_integral(); };
        if (is_comparison(e.op) && std::ranges::any_of(e.args, is_counter)) loop_tests.push_back(&e);
      });
    });
    for_each_expr(function->body, [&](const Expr& e) {
      const bool divides = e.op == Op::divide || e.op == Op::remainder || is_whole_quotient(e.op);
      if (divides && e.fact.grain != Grain::fraction) whole_divisors.push_back(&e.args[1]);
    });
  }
  const VariableSet bounds = sources_of(plan, std::move(loop_tests));
  const VariableSet divisors = sources_of(plan, std::move(whole_divisors));
  std::vector<Candidate> candidates;
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const Demand demand = plan.demand_on(*uniform);
    // With no call to go by, a bound on a seed or a key would be a guess.
    const bool is_wanted = demand.purpose == Demand::Purpose::index || (module.call != nullptr && demand.is_strict()) ||
                           bounds.contains(uniform);
    const bool is_grid = quantity.kind == Quantity::Kind::output && quantity.axis < module.reflection.grid_rank;
    if (is_grid || quantity.kind == Quantity::Kind::length || (quantity.kind == Quantity::Kind::scalar && is_wanted)) {
      candidates.push_back(
          {uniform, uniform->fact, is_grid || is_wanted || demand.is_strict(), divisors.contains(uniform)});
    }
  }
  return candidates;
}

/// A shader that is compiled for no call is usually exported, and then refuses any size that it assumed away. That is
/// too high a price for making a float or a result cheaper, so those do not count.
int cost_of(const Module& module, const Plan& plan) {
  return plan.cost(module.call != nullptr ? Demand::Purpose::value : Demand::Purpose::order);
}

class Trials {
 public:
  Trials(Module& module, std::vector<Candidate> candidates)
      : module_(module), candidates_(std::move(candidates)), assumptions_(module.reflection.assumptions) {}

  /// Analyses the kernel under these bounds, and returns what its numbers then cost.
  int cost(double bound, double length_bound) {
    for (const Candidate& candidate : candidates_) {
      candidate.uniform->fact = candidate.original;
      const Quantity& quantity = candidate.uniform->quantity;
      if (quantity.kind == Quantity::Kind::output) module_.assume(quantity, 0, infinity);
    }
    module_.reflection.assumptions = assumptions_;
    for (const Candidate& candidate : candidates_) assume(candidate, candidate.is_read ? bound : length_bound);
    analyse_with_turns(module_);
    return cost_of(module_, Plan(module_));
  }

 private:
  void assume(const Candidate& candidate, double bound) {
    const Quantity& quantity = candidate.uniform->quantity;
    const double actual = module_.call != nullptr ? value_of(quantity, *module_.call) : 1;
    if (bound == infinity || !std::isfinite(actual)) return;
    bound = std::max(bound, std::exp2(std::ceil(std::log2(std::abs(actual)))));
    module_.assume(quantity, candidate.is_divisor && actual >= 1 ? 1 : -bound, bound);
  }

  Module& module_;
  std::vector<Candidate> candidates_;
  std::vector<Assumption> assumptions_;
};

}  // namespace

void assume_natural_exponents(Module& module) {
  std::vector<const Expr*> exponents;
  for (const Function* function : functions_from(module.kernel)) {
    for_each_expr(function->body, [&](const Expr& e) {
      if (e.op == Op::power && e.fact.grain == Grain::quotient) exponents.push_back(&e.args[1]);
    });
  }
  if (exponents.empty()) return;
  let_scalars_be_limits(module);
  const VariableSet sources = sources_of(Plan(module), std::move(exponents));
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const bool is_source = sources.contains(uniform) && quantity.kind == Quantity::Kind::scalar;
    if (module.call != nullptr && is_source && value_of(quantity, *module.call) >= 0)
      module.assume(quantity, 0, infinity);
  }
  analyse_with_turns(module);
}

void choose_assumptions(Module& module) {
  const Plan plan(module);
  const int cost_without = cost_of(module, plan);
  if (cost_without == 0) return;
  Trials trials(module, find_candidates(module, plan));
  const std::size_t rungs = ladder.size() - (module.call != nullptr ? 0 : 1);
  const int best = trials.cost(ladder.at(rungs - 1), f32_whole_max);
  if (best >= cost_without) {
    trials.cost(infinity, infinity);
    return;
  }
  for (const double bound : ladder) {
    if (trials.cost(bound, infinity) <= best || trials.cost(bound, f32_whole_max) <= best) return;
  }
}

}  // namespace kernelc::passes::numbers
