// A row that is too long for registers is read again in every turn of the loop that scans a table. So several turns of
// that loop run side by side, and share each read of the row. Each turn's own arithmetic keeps its order.
//
//   before: loop c { d = 0; loop k { d += p[x][k] * q[c][k] }; best = max(best, d) }
//   after:  loop c by 2 { d0 = 0; d1 = 0; loop k { d0 += p[x][k] * q[c][k]; d1 += p[x][k] * q[c + 1][k] }
//                         best = max(best, d0); best = max(best, d1) }
//
// Only the start of each turn, up to the end of its inner loop, is moved. So that part may read nothing that an earlier
// turn has set.
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

constexpr int most_turns_jammed = 16;
/// The turns that run side by side, times the block's cells. Each has its own sums in registers.
constexpr int most_running_sums = 64;

/// Whether the code reads one of the `stale` variables before it is sure to have set it. Removes those that it sets.
bool reads_stale(const Block& code, VariableSet& stale) {
  return std::ranges::any_of(code, [&](const Stmt& stmt) {
    const auto in_own_scope = [&](const Block& inner) {
      VariableSet copy = stale;
      return reads_stale(inner, copy);
    };
    if (reads_any(stmt.value, stale) || in_own_scope(stmt.body) || in_own_scope(stmt.other)) return true;
    stale.erase(stmt.target.variable);
    return false;
  });
}

/// A counted loop's body, around its first inner loop.
struct Nest {
  Block before;  ///< Without the inner counter's start.
  Stmt inner;
  Block after;
};

std::optional<Nest> jammable(const Stmt& outer) {
  const auto inner = std::ranges::find_if(outer.body, is_loop);
  if (!as_counted(outer) || !outer.span.known() || inner == outer.body.end() || !as_counted(*inner) ||
      has_loop(inner->body) || any_stmt(outer.body, std::mem_fn(&Stmt::is_jump)))
    return std::nullopt;
  Nest nest{{outer.body.begin(), inner}, *inner, {inner + 1, outer.body.end()}};
  const Block moved(outer.body.begin(), inner + 1);
  const auto is_fixed_in_place = [](const Stmt& stmt) {
    if (!stmt.assigns()) return stmt.kind != Stmt::Kind::if_ && !is_loop(stmt);
    return stmt.target.variable->rank() > 0 || !stmt.target.variable->is_private();
  };
  VariableSet varying = writes_of(outer.body);
  VariableSet stale = varying;
  if (has_loop(nest.before) || has_loop(nest.after) || any_stmt(moved, is_fixed_in_place) || reads_stale(moved, stale))
    return std::nullopt;
  // What the moved part may not set must keep its value from the turn before.
  for (const Variable* variable : writes_of(moved)) {
    if (stale.contains(variable) && any_expr(nest.after, [&](const Expr& e) { return e.variable == variable; }))
      return std::nullopt;
  }
  varying.insert(as_counted(outer)->counter);
  if (!walks_fixed_row(*inner, std::move(varying))) return std::nullopt;
  std::erase_if(nest.before, [&](const Stmt& stmt) { return stmt.target.variable == as_counted(*inner)->counter; });
  return nest;
}

/// Adds `count` turns of the outer loop, from `first`.
void add_jammed_turns(Builder& code, const Stmt& outer, const Nest& nest, const Expr& first, int count) {
  const Counted inner = *as_counted(nest.inner);
  VariableSet own = writes_of(nest.before);
  own.merge(writes_of(nest.inner.body));
  own.insert(as_counted(outer)->counter);
  std::vector<Nest> turns(count, nest);
  for (int i = 0; i < count; ++i) {
    Nest& turn = turns[i];
    prepend(turn.before, assignment(as_counted(outer)->counter, first + i));
    std::map<const Variable*, Variable*> copies;
    for (Block* part : {&turn.before, &turn.inner.body, &turn.after}) {
      for_each_mention(*part, [&](Expr& e) {
        if (!own.contains(e.variable)) return;
        Variable*& copy = copies[e.variable];
        if (copy == nullptr) copy = code.module.copy_variable(*e.variable);
        e.variable = copy;
      });
    }
    code.add(std::move(turn.before));
  }
  add_counted(code, inner.turns, nest.inner.span, [&](const Expr& step) {
    code.set(load(inner.counter), step);
    for (Nest& turn : turns) code.add(std::move(turn.inner.body));
  });
  for (Nest& turn : turns) code.add(std::move(turn.after));
}

}  // namespace

bool jam_scans(Module& module, Block& code, const Tiles& layout, int budget) {
  std::unordered_map<const Variable*, int> mentions;
  for_each_mention(code, [&](const Expr& e) { ++mentions[e.variable]; });
  bool has_jammed = false;
  rewrite(code, [&](Stmt& outer, Block& out) {
    const std::optional<Nest> nest = is_loop(outer) ? jammable(outer) : std::nullopt;
    if (!nest) return out.push_back(std::move(outer));
    // The copies replace the variables, so nothing outside the loop may name those.
    std::unordered_map<const Variable*, int> inside;
    for_each_mention(outer.body, [&](const Expr& e) { ++inside[e.variable]; });
    const auto escapes = [&](const Stmt& stmt) {
      return stmt.assigns() && inside[stmt.target.variable] < mentions[stmt.target.variable];
    };
    // The inner loop should still be unrolled four times, so that its reads become vectors.
    const int turns = as_counted(outer)->turns;
    const int together = std::min({most_turns_jammed, most_running_sums / layout.cells(), turns,
                                   budget / (4 * operations(nest->inner.body) + operations(nest->after))});
    if (together < 2 || any_stmt(nest->before, escapes) || any_stmt(nest->inner.body, escapes))
      return out.push_back(std::move(outer));
    Builder jammed(module, out);
    add_counted(jammed, turns / together, outer.span,
                [&](const Expr& round) { add_jammed_turns(jammed, outer, *nest, round * together, together); });
    if (turns % together != 0)
      add_jammed_turns(jammed, outer, *nest, integer(turns - turns % together), turns % together);
    has_jammed = true;
  });
  return has_jammed;
}

}  // namespace kernelc::passes
