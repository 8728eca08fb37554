#include "passes/quirks/long_loops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/analysis/loops.hpp"
#include "ir/build.hpp"
#include "ir/walk.hpp"
#include "passes/quirks/loop_budget.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// LLVM follows the driver's count of passes from each loop into the next, in a time that doubles with each: 20 plain
/// loops in a row take minutes to compile. It loses the trail at a loop within another, so every sixth is nested.
constexpr std::size_t longest_chain = 6;
/// The outer loop's two, and one of the inner loop in the second of those.
constexpr double nesting_passes = 3;

void repeat_body(Module& module, Stmt& loop, int copies) {
  close_body(module, loop);
  const Block turn = loop.body;
  for (int copy = 1; copy < copies; ++copy) {
    Block next = loop.other;
    if (!loop.value.is(1)) next.push_back(break_unless(loop.value));
    append(next, turn);
    relabel(module, next);
    append(loop.body, std::move(next));
  }
}

/// The bound is hidden, so that the driver keeps the loop.
Expr hidden_bound(Module& module, int turns) {
  return convert(Type::i32, load(module.uniform({.kind = Quantity::Kind::zero}))) + turns;
}

/// Puts a loop within one of a single turn.
void nest(Module& module, Stmt& loop) {
  Block nested;
  Builder code(module, nested);
  const Expr turns = code.var("once", integer(0));
  code.repeat_while(turns < hidden_bound(module, 1), 1, [&] {
    code.add(std::move(loop));
    code.set(turns, turns + 1);
  });
  loop = {.kind = Stmt::Kind::block, .label = module.add_label(), .body = std::move(nested)};
}

void add_last_loop(Module& module, Span longest, int most_passes) {
  Builder code(module, module.entry->body);
  const Expr turns = code.var("lastTurns", integer(0));
  const Expr two = hidden_bound(module, 2);
  code.repeat_while(turns < two, 2, [&] { code.set(turns, turns + 1); });
  code.when(not_equal(turns, two), [&] {
    const int site = module.add_fault(
        longest,
        fmt::format("the driver cut a loop short: it stops a thread after {} passes through all its loops together",
                    most_passes),
        "run on a GPU or a newer Mesa, or split the work over several runs");
    code.add(fault(integer(site), integer(0)));
  });
}

}  // namespace

void outlast_loop_budget(Module& module) {
  const bool cuts_loops = module.target.quirks.loop_budget != 0;
  if (!cuts_loops && !module.target.quirks.may_cut_loops) return;
  const int most_passes = cuts_loops ? module.target.quirks.loop_budget : known_loop_budget;
  const LoopPlan plan = plan_loops(*module.entry, most_passes);
  Span longest = module.span;
  double most_turns = 0;
  std::vector<Stmt*> loops;
  for (Function* function : functions_from(module.entry)) {
    for_each_stmt(function->body, [&](Stmt& stmt) {
      if (stmt.kind != Stmt::Kind::loop) return;
      loops.push_back(&stmt);
      if (stmt.span.known() && stmt.max_turns > most_turns)
        std::tie(longest, most_turns) = std::pair(stmt.span, stmt.max_turns);
    });
  }
  double passes = plan.passes;
  if (cuts_loops) {
    // No loop that is repeated holds another such, so none moves another.
    for (Stmt* loop : loops) {
      if (plan.copies.contains(loop)) repeat_body(module, *loop, plan.copies.at(loop));
    }
    for (std::size_t i = longest_chain; i < plan.outermost.size(); i += longest_chain) {
      nest(module, **std::ranges::find(loops, plan.outermost[i]));
      passes += nesting_passes;
    }
  }
  if (passes >= most_passes) add_last_loop(module, longest, most_passes);
}

}  // namespace kernelc::passes
