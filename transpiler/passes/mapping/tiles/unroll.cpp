// Writes out a loop's turns, so that reads in neighbouring turns stand side by side and can be shared or vectorised.
//
//   before: loop t < 2 { sum += a[x + t] }
//   after:  t = 0; sum += a[x + t]; t = 1; sum += a[x + t]
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

constexpr int most_turns_written_out = 32;

/// Whatever stands in for the loop must be one block, for its `break`s to leave.
void replace_loop(Module& module, Stmt& loop, Block& out, const std::function<void(Builder&)>& write) {
  const int label = module.add_label();
  replace_own_jumps(loop.body, Stmt::Kind::break_, label);
  Stmt block = labelled(label, {});
  Builder code(module, block.body);
  write(code);
  const bool is_left = has_leave(block.body, label);
  append(out, is_left ? block_of(std::move(block)) : std::move(block.body));
}

}  // namespace

void add_turn(Builder& code, const Stmt& loop, Expr count) {
  code.set(load(as_counted(loop)->counter), std::move(count));
  Block body = loop.body;
  relabel(code.module, body);
  code.add(std::move(body));
}

void unroll_loops(Module& module, Block& code, int budget, const std::function<bool(const Stmt&, int)>& is_chosen) {
  rewrite(code, [&](Stmt& stmt, Block& out) {
    const auto counted = as_counted(stmt);
    if (!counted || has_loop(stmt.body) || !is_chosen(stmt, counted->turns) ||
        counted->turns * operations(stmt.body) > budget) {
      return out.push_back(std::move(stmt));
    }
    replace_loop(module, stmt, out, [&](Builder& turns) {
      for (int turn = 0; turn < counted->turns; ++turn) add_turn(turns, stmt, integer(turn));
    });
  });
}

void unroll_short_loops(Module& module, Block& code, int budget) {
  // A driver unrolls a loop of very few turns itself, which copies any longer loop within it once for each turn.
  // Those copies count twice against the budget, since so many reads in a row are slow to compile, and gain nothing.
  constexpr int few_turns = 4;
  std::unordered_map<const Variable*, int> copies;
  for_each_stmt(code, [&](const Stmt& outer) {
    const auto around = as_counted(outer);
    if (!around || around->turns > few_turns) return;
    for_each_stmt(outer.body, [&](const Stmt& inner) {
      const auto counted = as_counted(inner);
      if (counted && counted->turns > 2 * few_turns) copies[counted->counter] = 2 * around->turns;
    });
  });
  unroll_loops(module, code, budget, [&](const Stmt& loop, int turns) {
    return turns <= most_turns_written_out &&
           copies[as_counted(loop)->counter] * turns * operations(loop.body) <= budget;
  });
}

void unroll_long_loops(Module& module, Block& code, int factor, int budget) {
  rewrite(code, [&](Stmt& stmt, Block& out) {
    const auto counted = as_counted(stmt);
    int together = factor;
    while (counted && together > 1 && together * operations(stmt.body) > budget) together /= 2;
    if (!counted || together == 1 || counted->turns < together || has_loop(stmt.body) || !stmt.span.known())
      return out.push_back(std::move(stmt));
    replace_loop(module, stmt, out, [&](Builder& turns) {
      add_counted(turns, counted->turns / together, stmt.span, [&](const Expr& round) {
        for (int i = 0; i < together; ++i) add_turn(turns, stmt, round * together + i);
      });
      const int done = counted->turns / together * together;
      add_counted(turns, counted->turns - done, stmt.span, [&](const Expr& i) { add_turn(turns, stmt, i + done); });
    });
  });
}

}  // namespace kernelc::passes
