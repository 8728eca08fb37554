// NVIDIA's compiler fails on some indices of a buffer that it can work out, so those are hidden from it:
//  - A large one. At two million, as in the first step of an unrolled binary search, it gave no answer in 40 seconds.
//  - A negative one, which it rejects even on a path that is never taken.
//  - One made from the counter of a short loop with jumps, which it can reject as "too complex".
// It can also crash on a loop that the optimiser unrolled, if that has breaks and a constant bound. So the bound is
// hidden too.
//
//   before: at = -1; sorted[at + 2097152]
//   after:  at = -1; sorted[hidden(at + 2097152)]
#include "ir/analysis/affine.hpp"
#include "ir/analysis/loops.hpp"
#include "passes/mapping/normalise_loops.hpp"
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

constexpr double largest_harmless_index = 4096;
/// A driver may unroll a loop of up to this many turns, and then knows its counter.
constexpr double most_unrolled_turns = 32;

/// Follows the code in order, and keeps the variables whose values the driver may know there.
class IndexHider {
 public:
  explicit IndexHider(Routines& routines) : routines_(routines) {}

  void visit(Block& block) {
    for (Stmt& stmt : std::exchange(block, {})) {
      if (is_loop(stmt) && stmt.max_turns > most_unrolled_turns) {
        if (!as_counted(stmt) && may_jump(stmt.body)) hide_starts(stmt, block);
        VariableSet written;
        collect_writes(stmt, written);
        for (const Variable* variable : written) known_.erase(variable);
      }
      if (const auto counted = as_counted(stmt)) {
        turns_[counted->counter] = counted->turns;
        if (has_own_jump(stmt.body, Stmt::Kind::break_))
          stmt.value.args[1] = hidden(routines_, std::move(stmt.value.args[1]));
      } else if (is_loop(stmt) && may_jump(stmt.body)) {
        for (const Stmt& step : stmt.other) {
          if (step.assigns()) counters_by_jumps_.insert(step.target.variable);
        }
      }
      const bool is_known = stmt.value.exists() && visit(stmt.value);
      if (stmt.assigns()) {
        visit(stmt.target);
        if (is_known) learn(stmt.target.variable, stmt.value);
      }
      if (stmt.kind == Stmt::Kind::return_) returns_known_ = returns_known_ || is_known;
      visit(stmt.body);
      visit(stmt.other);
      block.push_back(std::move(stmt));
    }
  }

 private:
  /// A failed check is a jump to the driver, since the routines that report it return early.
  [[nodiscard]] bool may_jump(const Block& body) const {
    return routines_.module.signature.bounds == Bounds::error ||
           any_stmt(body, [](const Stmt& inner) { return inner.is_jump() || inner.kind == Stmt::Kind::fault; });
  }

  /// A loop of any length is short to a driver that can see it end in its first turn. It cannot, if it does not know
  /// where the counters start.
  void hide_starts(const Stmt& loop, Block& before) {
    VariableSet in_indices;
    for_each_expr(loop.body, [&](const Expr& e) {
      if (e.op == Op::load && e.variable->space == AddressSpace::input)
        for_each_node(e, [&](const Expr& part) { in_indices.insert(part.variable); });
    });
    const auto hide = [&](const Stmt& stmt) {
      Variable* counter = stmt.target.variable;
      if (step_of(stmt) && is_word(counter->type) && known_.contains(counter) && in_indices.erase(counter) != 0)
        before.push_back(assignment(counter, hidden(routines_, load(counter))));
    };
    for_each_stmt(loop.body, hide);
    for_each_stmt(loop.other, hide);
  }

  [[nodiscard]] bool follows_counter(const Expr& value) const {
    return any_node(value, [&](const Expr& e) { return counters_by_jumps_.contains(e.variable); });
  }

  void learn(const Variable* variable, const Expr& known_value) {
    known_.insert(variable);
    if (follows_counter(known_value)) counters_by_jumps_.insert(variable);
  }

  /// Returns whether the driver may know the value.
  bool visit(Expr& e) {
    bool all_known = true;
    for (std::size_t i = 0; i < e.args.size(); ++i) {
      const bool is_known = visit(e.args[i]);
      if (e.op == Op::call && is_known) learn(e.callee->parameters[i], e.args[i]);
      all_known = all_known && (is_known || (e.op == Op::atomic && i > 0));
    }
    if (e.op == Op::call) {
      const bool outer = std::exchange(returns_known_, false);
      visit(e.callee->body);
      return std::exchange(returns_known_, outer);
    }
    if (e.variable == nullptr || e.variable->space == AddressSpace::table)
      return all_known || e.fact.is_constant();  // The driver also works out a value such as `0 * x`.
    const bool is_buffer = e.variable->space == AddressSpace::input || e.variable->space == AddressSpace::output;
    if (is_buffer && e.op != Op::sample && all_known && is_harmful(e)) {
      Expr& last = e.args[e.variable->rank() - 1];
      last = hidden(routines_, std::move(last));
    }
    return !is_buffer && all_known && known_.contains(e.variable);
  }

  [[nodiscard]] bool is_harmful(const Expr& access) const {
    double position = 0;
    for (int axis = 0; axis < access.variable->rank(); ++axis) {
      const Fact index = range_of(access.args[axis]);
      const bool is_clamped = !access.is_inside && routines_.module.signature.bounds != Bounds::error;
      if (index.low < 0 || (!is_clamped && follows_counter(access.args[axis]))) return true;
      if (axis > 0) position *= std::max(routines_.module.length(*access.variable, axis).fact.low, 1.0);
      position += index.high;
    }
    return position > largest_harmless_index;
  }

  /// The optimiser's own indices have no facts, but they are sums of its loops' counters.
  [[nodiscard]] Fact range_of(const Expr& index) const {
    const auto form = affine_of(index);
    if (!form) return index.fact;
    Fact range = Fact::of(static_cast<double>(form->constant));
    for (const auto& [counter, factor] : form->terms) {
      if (!turns_.contains(counter)) return index.fact;
      (factor < 0 ? range.low : range.high) += static_cast<double>(factor) * (turns_.at(counter) - 1);
    }
    return range;
  }

  Routines& routines_;
  std::unordered_map<const Variable*, int> turns_;
  VariableSet counters_by_jumps_;  ///< The counters of the source's loops that hold a jump, and what is made from them.
  VariableSet known_;
  bool returns_known_ = false;
};

}  // namespace

void hide_buffer_indices(Routines& routines) {
  if (routines.module.target.stage == Stage::compute) IndexHider(routines).visit(routines.module.entry->body);
}

}  // namespace kernelc::passes::quirks
