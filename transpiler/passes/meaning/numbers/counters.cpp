// Keeps counters and sums in 32 bits, where ranges alone would let them grow for ever.
#include "ir/analysis/loops.hpp"
#include "ir/analysis/ranges.hpp"
#include "kernelc/wording.hpp"
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {
namespace {

constexpr double largest_small_step = 16;
/// Past any size, and far enough from 2^31 that an index made from the counter still fits.
constexpr double counter_limit = 1'600'000'000;

struct History {
  std::vector<const Stmt*> declared_in;  ///< The loops around its first assignment.
  Fact starts;                           ///< Of the assignments that are not steps.
  Fact steps;
  Fact reached;  ///< What the steps lead to, by ranges alone.
  double fall = 0;
  double rise = 0;
};

struct Histories {
  explicit Histories(const Function& root) { visit(root.body); }

  void visit(const Block& block) {
    for (const Stmt& stmt : block) {
      if (!stmt.is_reached) return;
      if (is_loop(stmt)) loops.push_back(&stmt);
      for_each_own_expr(stmt, [&](const Expr& e) {
        if (e.op == Op::call) visit(e.callee->body);
      });
      if (stmt.assigns() && stmt.target.variable->space == AddressSpace::local && stmt.target.variable->rank() == 0)
        record(stmt);
      visit(stmt.body);
      visit(stmt.other);
      if (is_loop(stmt)) loops.pop_back();
    }
  }

  void record(const Stmt& stmt) {
    const auto [entry, is_first] = of.try_emplace(stmt.target.variable);
    History& history = entry->second;
    if (is_first) history.declared_in = loops;
    const auto step = stmt.value.fact.is_integral() ? step_of(stmt) : std::nullopt;
    if (!step) {
      history.starts = join(history.starts, stmt.value.fact);
      return;
    }
    double times = 1;
    for (auto loop = std::ranges::mismatch(loops, history.declared_in).in1; loop != loops.end(); ++loop)
      times *= (*loop)->max_turns + 1;  // The condition is evaluated once more than the body.
    history.steps = join(history.steps, *step);
    history.reached = join(history.reached, stmt.value.fact);
    if (step->low < 0) history.fall += step->low * times;
    if (step->high > 0) history.rise += step->high * times;
  }

  std::unordered_map<const Variable*, History> of;
  std::vector<const Stmt*> loops;  ///< Around the statement at hand.
};

}  // namespace

/// A variable that only takes steps moves at most its step times its loops' turns, so a second analysis knows more: in
/// `for (let i = 0; i < 9; i++) if (a[i] > 0) n++`, n stays under 10.
void analyse_with_turns(Module& module) {
  analyse_ranges(module, *module.kernel);
  bound_turns(*module.kernel);
  Caps caps;
  for (const auto& [variable, history] : Histories(*module.kernel).of) {
    const Fact cap = Fact::whole(history.starts.low + history.fall, history.starts.high + history.rise);
    const bool is_tighter = cap.low > history.reached.low || cap.high < history.reached.high;
    // In typed code, a variable that passes its type's range has wrapped or been rounded.
    const bool is_held = stored_in(variable->type, cap) == cap && (variable->type != Type::f32 || cap.in_float);
    if (history.steps.has_range() && history.starts.grain == Grain::whole && cap.has_range() && is_tighter && is_held)
      caps[variable] = cap;
  }
  if (!caps.empty()) analyse_ranges(module, *module.kernel, caps);
}

/// A counter that takes small steps in a loop of unknown length would need a wide type for a case that takes billions
/// of turns to reach. This fails the run there instead.
void check_counters(Module& module) {
  if (module.real() == Type::f64) return;
  const Typing typing(module);
  const Histories histories(*module.kernel);
  const auto needs_check = [&](const Variable* variable) {
    const auto history = histories.of.find(variable);
    return history != histories.of.end() && typing.is_wide(typing.type_of(*variable)) &&
           history->second.steps.magnitude() <= largest_small_step && history->second.starts.magnitude() <= max_axis &&
           !history->second.reached.may_be_nan;
  };
  bool added = false;
  for (Function* function : functions_from(module.kernel)) {
    insert_before_each(module, function->body, [&](const Stmt& stmt, Builder& code) {
      const auto step = step_of(stmt);
      if (!step || stmt.value.fact.fits_i32() || !needs_check(stmt.target.variable)) return;
      const Expr counter = load(stmt.target.variable);
      const Expr is_too_high = boolean(step->high > 0) && counter > counter_limit;
      const Expr is_too_low = boolean(step->low < 0) && counter < -counter_limit;
      code.when(is_too_high || is_too_low, [&] {
        code.fail(stmt.span, fmt::format("this counter passed {:.0f}, the limit at single precision", counter_limit),
                  "check that its loop ends, or set " + spell(Setting::double_precision));
        code.give(function->result != nullptr ? any(function->result->type) : Expr{});
      });
      added = true;
    });
  }
  if (added) analyse_with_turns(module);
}

}  // namespace kernelc::passes::numbers
