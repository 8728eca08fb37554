#include "passes/long_loops.hpp"

#include <fmt/format.h>

#include <tuple>
#include <utility>
#include <vector>

#include "ir/build.hpp"
#include "ir/loops.hpp"
#include "ir/walk.hpp"
#include "passes/loop_budget.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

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

void add_last_loop(Module& module, Span longest, int most_passes) {
  Builder code(module, module.entry->body);
  const Expr turns = code.var("lastTurns", integer(0));
  const Expr two = convert(Type::i32, load(module.uniform({.kind = Quantity::Kind::zero}))) + 2;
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
  const bool cuts_loops = module.target.loop_budget != 0;
  if (!cuts_loops && !module.target.may_cut_loops) return;
  const int most_passes = cuts_loops ? module.target.loop_budget : known_loop_budget;
  const LoopPlan plan = plan_loops(*module.entry, most_passes);
  if (plan.passes < most_passes) return;
  Span longest = module.span;
  double most_turns = 0;
  std::vector<Stmt*> repeated;
  for (Function* function : functions_from(module.entry)) {
    for_each_stmt(function->body, [&](Stmt& stmt) {
      if (stmt.kind == Stmt::Kind::loop && stmt.span.known() && stmt.max_turns > most_turns)
        std::tie(longest, most_turns) = std::pair(stmt.span, stmt.max_turns);
      if (cuts_loops && plan.copies.contains(&stmt)) repeated.push_back(&stmt);
    });
  }
  // None of them holds another, so none moves another.
  for (Stmt* loop : repeated) repeat_body(module, *loop, plan.copies.at(loop));
  add_last_loop(module, longest, most_passes);
}

}  // namespace kernelc::passes
