// What a shader takes for granted about sizes and scalars, to keep its numbers cheap. The reflection lists it, and the
// host checks it at each call and compiles again when it fails.
#include "ir/analysis/transfer.hpp"
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {
namespace {

/// Enough for sums, and for flat indices of two, three and four axes. A bound always admits the known call, so the last
/// stands for "no larger than that call's".
constexpr std::array ladder{f32_whole_max, 32768.0, 4096.0, 512.0, 1.0};

struct Assumable {
  Variable* uniform;
  Fact original;
  bool is_read;     ///< Otherwise it is a length that only guards see.
  bool is_divisor;  ///< It is worth knowing that it is not 0.
};

std::vector<Assumable> find_candidates(Module& module, const Typing& typing) {
  std::vector<const Expr*> loop_tests;
  std::vector<const Expr*> whole_divisors;
  const auto is_counter = [](const Expr& side) { return !side.is_constant() && side.fact.is_integral(); };
  for_each_stmt(module.kernel, [&](const Stmt& stmt) {
    for_each_own_expr(stmt, [&](const Expr& e) {
      if (is_loop(stmt) && is_comparison(e.op) && std::ranges::any_of(e.args, is_counter)) loop_tests.push_back(&e);
      if (has(e.op, trait::division) && e.fact.grain != Grain::fraction) whole_divisors.push_back(&e.args[1]);
    });
  });
  const VariableSet bounds = typing.definitions.sources_of(std::move(loop_tests));
  const VariableSet divisors = typing.definitions.sources_of(std::move(whole_divisors));
  std::vector<Assumable> candidates;
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const Demand demand = typing.demand_on(*uniform);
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
int cost_of(const Module& module, const Typing& typing) {
  return typing.cost(module.call != nullptr ? Demand::Purpose::value : Demand::Purpose::order);
}

/// Room for a scalar that changes, so that its next value needs no new shader. Most are strides or positions, and stay
/// within the call's sizes. Any other gets the next of a few wide bounds.
double room_to_vary(const Call& call, double magnitude) {
  std::int64_t longest = std::ranges::max(call.output);
  for (const Call::Argument& argument : call.arguments) {
    for (const std::int64_t length : argument.shape) longest = std::max(longest, length);
  }
  for (const double room : {static_cast<double>(longest), 32768.0, f32_whole_max}) {
    if (magnitude <= room) return room;
  }
  return infinity;
}

/// With `keeps_sign`, a scalar that is not negative in the call at hand is assumed never to be.
void assume_within(Module& module, const Assumable& candidate, double bound, bool keeps_sign) {
  const Quantity& quantity = candidate.uniform->quantity;
  const double actual = module.call != nullptr ? value_of(quantity, *module.call) : 1;
  const bool varies = module.call != nullptr && quantity.kind == Quantity::Kind::scalar &&
                      module.call->arguments.at(quantity.input).varies;
  const double needed = varies ? room_to_vary(*module.call, std::abs(actual)) : std::abs(actual);
  if (bound == infinity || !std::isfinite(needed)) return;
  bound = std::max(bound, std::exp2(std::ceil(std::log2(needed))));
  const double least = candidate.is_divisor && actual >= 1 ? 1 : keeps_sign && actual >= 0 ? 0 : -bound;
  module.assume(quantity, least, bound);
}

std::vector<const Expr*> doubtful_reads(Module& module) {
  std::vector<const Expr*> reads;
  for_each_expr(module.kernel, [&](const Expr& e) {
    if (e.op == Op::load && e.variable->space == AddressSpace::input && is_word(e.variable->type) &&
        !is_inside(module, e))
      reads.push_back(&e);
  });
  return reads;
}

/// Returns whether it assumed anything.
bool assume_inside(Module& module, const Expr& read, int axis) {
  const Fact& index = read.args[axis].fact;
  const Variable* length = module.length(*read.variable, axis).variable;
  if (length == nullptr || !index.within(0, infinity) || is_inside(module, *read.variable, axis, index)) return false;
  if (index.limit != nullptr) {
    const Ordering ordering{index.limit->quantity, index.limit_offset, length->quantity};
    if (holds(ordering, *module.call)) {
      module.reflection.orderings.push_back(ordering);
      return true;
    }
  }
  if (index.high >= value_of(length->quantity, *module.call)) return false;
  module.assume(length->quantity, index.high + 1, infinity);
  return true;
}

/// So that `i < n` gives i the limit n - 1, as `i < a.length` does.
void let_scalars_be_limits(Module& module) {
  for (const auto& [quantity, uniform] : module.uniforms()) {
    if (quantity.kind == Quantity::Kind::scalar && uniform->fact.fits_word()) uniform->make_own_limit();
  }
}

}  // namespace

/// A read outside an array gives NaN, which a word cannot hold, so each doubtful read of integers costs a float or a
/// double. Most are inside for the call at hand, and this assumes what makes them so.
///
///   ids[this.thread.x]      assumes output.x - 1 < ids.length
///   table[byte]             assumes 255 < table.length
void assume_integer_reads_inside(Module& module) {
  const Signature& signature = module.signature;
  if (!signature.host_recompiles || module.call == nullptr || signature.bounds != Bounds::nan) return;
  if (doubtful_reads(module).empty()) return;
  let_scalars_be_limits(module);
  analyse_with_turns(module);
  constexpr int most_rounds = 3;  // One read's value may be the index of the next.
  for (int round = 0; round < most_rounds; ++round) {
    bool assumed = false;
    for (const Expr* read : doubtful_reads(module)) {
      for (int axis = 0; axis < read->variable->rank(); ++axis) assumed = assume_inside(module, *read, axis) || assumed;
    }
    if (!assumed) return;
    analyse_with_turns(module);
  }
}

/// `3 ** n` is whole unless n is negative, so this assumes that it is not, where the call agrees.
void assume_natural_exponents(Module& module) {
  std::vector<const Expr*> exponents;
  for_each_expr(module.kernel, [&](const Expr& e) {
    if (e.op == Op::power && e.fact.grain == Grain::quotient) exponents.push_back(&e.args[1]);
  });
  if (exponents.empty()) return;
  let_scalars_be_limits(module);
  const VariableSet sources = Definitions(module.kernel).sources_of(std::move(exponents));
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const bool is_source = sources.contains(uniform) && quantity.kind == Quantity::Kind::scalar;
    if (module.call != nullptr && is_source && value_of(quantity, *module.call) >= 0)
      module.assume(quantity, 0, infinity);
  }
  analyse_with_turns(module);
}

/// `a[y * n + k]` passes 32 bits only for sizes that nobody has. This finds the loosest bounds on sizes and scalars
/// under which the fewest numbers are wide.
void choose_assumptions(Module& module) {
  const Typing typing(module);
  const int cost_without = cost_of(module, typing);
  if (cost_without == 0) return;
  const std::vector<Assumable> candidates = find_candidates(module, typing);
  const std::vector<Assumption> settled = module.reflection.assumptions;
  bool keeps_sign = false;
  // Undoes the last trial, and analyses the kernel under these bounds instead.
  const auto cost_with = [&](double bound, double length_bound) {
    for (const Assumable& candidate : candidates) {
      candidate.uniform->fact = candidate.original;
      const Quantity& quantity = candidate.uniform->quantity;
      if (quantity.kind == Quantity::Kind::output) module.assume(quantity, 0, infinity);
    }
    module.reflection.assumptions = settled;
    for (const Assumable& each : candidates)
      assume_within(module, each, each.is_read ? bound : length_bound, keeps_sign);
    analyse_with_turns(module);
    return cost_of(module, Typing(module));
  };
  const std::size_t rungs = ladder.size() - (module.call != nullptr ? 0 : 1);
  int best = cost_with(ladder.at(rungs - 1), f32_whole_max);
  // A counter that wraps by one subtraction stays in its range only if its step is never negative.
  const auto is_scalar = [](const Assumable& each) { return each.uniform->quantity.kind == Quantity::Kind::scalar; };
  if (best > 0 && module.signature.host_recompiles && module.call != nullptr &&
      std::ranges::any_of(candidates, is_scalar)) {
    keeps_sign = true;
    const int with_signs = cost_with(ladder.at(rungs - 1), f32_whole_max);
    keeps_sign = with_signs < best;
    best = std::min(best, with_signs);
  }
  if (best >= cost_without) {
    cost_with(infinity, infinity);
    return;
  }
  for (const double bound : ladder) {
    if (cost_with(bound, infinity) <= best || cost_with(bound, f32_whole_max) <= best) return;
  }
}

}  // namespace kernelc::passes::numbers
