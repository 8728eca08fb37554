#include "passes/quirks/buffer_indices.hpp"

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <utility>

#include "ir/walk.hpp"
#include "passes/builtins/library.hpp"
#include "passes/schedule/affine.hpp"
#include "passes/schedule/counted.hpp"
#include "passes/support.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

constexpr double largest_harmless_index = 4096;
/// A driver may unroll a loop of up to this many turns, and then knows its counter.
constexpr double most_unrolled_turns = 32;

/// Follows the code in order, and keeps the variables whose values the driver may know there.
class IndexHider {
 public:
  explicit IndexHider(Routines& routines) : routines_(routines) {}

  void visit(Block& block) {
    for (Stmt& stmt : block) {
      if (is_loop(stmt) && stmt.max_turns > most_unrolled_turns) {
        VariableSet written;
        collect_writes(stmt, written);
        for (const Variable* variable : written) known_.erase(variable);
      }
      if (const auto counted = schedule::as_counted(stmt)) {
        turns_[counted->counter] = counted->turns;
      } else if (is_loop(stmt) && any_stmt(stmt.body, [](const Stmt& inner) { return inner.is_jump(); })) {
        for (const Stmt& step : stmt.other) counters_by_jumps_.insert(step.target.variable);
      }
      const bool is_known = stmt.value.exists() && visit(stmt.value);
      if (stmt.assigns()) {
        visit(stmt.target);
        if (is_known) known_.insert(stmt.target.variable);
      }
      if (stmt.kind == Stmt::Kind::return_) returns_known_ = returns_known_ || is_known;
      visit(stmt.body);
      visit(stmt.other);
    }
  }

 private:
  /// Returns whether the driver may know the value.
  bool visit(Expr& e) {
    bool all_known = true;
    for (std::size_t i = 0; i < e.args.size(); ++i) {
      const bool is_known = visit(e.args[i]);
      if (e.op == Op::call && is_known) known_.insert(e.callee->parameters[i]);
      all_known = all_known && (is_known || (e.op == Op::atomic && i > 0));
    }
    if (e.op == Op::call) {
      const bool outer = std::exchange(returns_known_, false);
      visit(e.callee->body);
      return std::exchange(returns_known_, outer);
    }
    if (e.variable == nullptr || e.variable->storage == Storage::table) return all_known;
    const bool is_buffer = e.variable->storage == Storage::input || e.variable->storage == Storage::output;
    if (is_buffer && e.op != Op::sample && all_known && is_harmful(e)) {
      Expr& last = e.args[e.variable->rank() - 1];
      last = builtins::hidden(routines_, std::move(last));
    }
    return !is_buffer && all_known && known_.contains(e.variable);
  }

  [[nodiscard]] bool is_harmful(const Expr& access) const {
    double position = 0;
    for (int axis = 0; axis < access.variable->rank(); ++axis) {
      const Fact index = range_of(access.args[axis]);
      if (index.low < 0 || (access.is_inside && counters_by_jumps_.contains(access.args[axis].variable))) return true;
      if (axis > 0) position *= std::max(routines_.module.length(*access.variable, axis).fact.low, 1.0);
      position += index.high;
    }
    return position > largest_harmless_index;
  }

  /// The optimiser's own indices have no facts, but they are sums of its loops' counters.
  [[nodiscard]] Fact range_of(const Expr& index) const {
    const auto form = schedule::affine_of(index);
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
  VariableSet counters_by_jumps_;  ///< The counters of the source's loops that hold a jump.
  VariableSet known_;
  bool returns_known_ = false;
};

}  // namespace

void hide_buffer_indices(Routines& routines) {
  if (routines.module.target.stage == Stage::compute) IndexHider(routines).visit(routines.module.entry->body);
}

}  // namespace kernelc::passes
