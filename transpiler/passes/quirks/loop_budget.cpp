#include "passes/quirks/loop_budget.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// For a loop that may be too long for any number. With a budget of 65,535, these are enough for a million turns.
constexpr double usual_copies = 18;
/// For a loop that is known to fit with them.
constexpr double most_copies = 64;
/// The size that a repeated body may grow to. The driver's compile time grows faster than it does.
constexpr double code_budget = 2400;
/// The driver may unroll a loop of no more turns, which then takes no passes at all.
constexpr double short_loop = 32;

struct Loop {
  const Stmt* stmt;
  double entries = 0;  ///< How often an invocation comes to it.
  double size = 0;
  std::vector<const Stmt*> inner;  ///< The user's loops within it.

  /// The last pass is the one that finds the condition false.
  [[nodiscard]] double passes() const { return entries * (stmt->max_turns + 1); }
};

class Survey {
 public:
  explicit Survey(const Function& root) { visit(root.body, 1); }

  std::vector<Loop> loops;

 private:
  void visit(const Block& block, double times) {
    for (const Stmt& stmt : block) {
      if (stmt.kind == Stmt::Kind::loop) {
        visit_loop(stmt, times);
      } else {
        visit_parts(stmt, times);
      }
    }
  }

  void visit_parts(const Stmt& stmt, double times) {
    ++size_;
    for_each_operand(stmt, [&](const Expr& root) {
      for_each_node(root, [&](const Expr& e) {
        if (e.op == Op::call) return visit(e.callee->body, times);
        size_ += e.args.empty() ? 0 : 1;
      });
    });
    visit(stmt.body, times);
    visit(stmt.other, times);
  }

  void visit_loop(const Stmt& stmt, double times) {
    const double size_before = size_;
    const std::size_t first_inner = finished_.size();
    visit_parts(stmt, times * (stmt.max_turns + 1));
    // A routine has many calls, and its loop one plan.
    const auto [position, is_first] = positions_.try_emplace(&stmt, loops.size());
    if (is_first) {
      loops.push_back({.stmt = &stmt,
                       .size = size_ - size_before,
                       .inner = {finished_.begin() + static_cast<std::ptrdiff_t>(first_inner), finished_.end()}});
    }
    loops[position->second].entries += times;
    if (stmt.span.known()) finished_.push_back(&stmt);
  }

  double size_ = 0;
  std::vector<const Stmt*> finished_;
  std::unordered_map<const Stmt*, std::size_t> positions_;
};

/// How many copies of its body bring a loop within `share` passes, or as near as is affordable.
double copies_for(const Loop& loop, double share) {
  const double turns = loop.stmt->max_turns;
  // No copies save the one pass that each entry costs. Only the driver can, if the loop is left plain.
  if (!loop.stmt->span.known() || (loop.entries > share && turns <= short_loop)) return 1;
  const double needed = std::ceil((turns + 1) / std::floor(share / loop.entries));
  return std::min(needed <= most_copies ? needed : usual_copies, std::floor(code_budget / loop.size));
}

}  // namespace

LoopPlan plan_loops(const Function& root, int budget) {
  std::vector<Loop> loops = Survey(root).loops;
  LoopPlan plan;
  for (const Loop& loop : loops) {
    plan.passes += loop.passes();
    if (loop.entries == 1) plan.outermost.push_back(loop.stmt);
  }
  if (plan.passes < budget) return plan;

  // The shortest choose first, and what they leave is shared again. Loops that no copies can make safe get most of the
  // budget between them; each may be the one that runs long.
  std::ranges::stable_sort(loops, {}, &Loop::passes);
  const auto open_ended =
      std::ranges::find_if(loops, [&](const Loop& loop) { return loop.passes() > most_copies * budget; });
  double left = budget * (open_ended == loops.end() ? 0.98 : 0.25);
  for (auto loop = loops.begin(); loop != loops.end(); ++loop) {
    const double share = loop < open_ended ? left / static_cast<double>(open_ended - loop) : budget;
    if (loop < open_ended) left -= std::min(share, loop->passes());
    const double copies = loop->passes() > share ? copies_for(*loop, share) : 1;
    if (copies > 1) plan.copies[loop->stmt] = static_cast<int>(copies);
  }

  // Each copy of a loop that stays would cost the pass that the copying saves.
  const auto stays = [&](const Stmt* loop) { return loop->max_turns > short_loop || plan.copies.contains(loop); };
  for (const Loop& loop : loops) {
    if (std::ranges::any_of(loop.inner, stays)) plan.copies.erase(loop.stmt);
  }
  return plan;
}

}  // namespace kernelc::passes
