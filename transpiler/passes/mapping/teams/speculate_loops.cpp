// A loop behind an early return may still be the same for a whole row, and all of a team must reach its barriers. So
// the loop moves out of its branch, where the only price is the time of the cells that would have skipped it.
//
//   before: if (x <= y) { sum = 0; loop k { sum += a[y][k] }; out = a[y][x] / sum }
//   after:  sum = 0; loop k { sum += a[y][k] }; if (x <= y) { out = a[y][x] / sum }
#include "passes/mapping/teams/teams.hpp"

namespace kernelc::passes {
namespace {

void add_mentions(std::span<const Stmt> code, VariableSet& named) {
  for_each_mention(code, [&](const Expr& e) { named.insert(e.variable); });
}

/// Takes as much of the start of an arm as sets nothing that is `seen`, if that holds a loop.
Block take_start(Block& arm, const VariableSet& seen) {
  const auto must_stay = [&](const Stmt& stmt) {
    const Variable* target = stmt.target.variable;
    return stmt.kind == Stmt::Kind::fault || (stmt.assigns() && (!target->is_private() || seen.contains(target)));
  };
  const auto end = std::ranges::find_if(arm, [&](const Stmt& stmt) { return any_stmt(Block{stmt}, must_stay); });
  if (std::none_of(arm.begin(), end, is_loop)) return {};
  Block start(arm.begin(), end);
  arm.erase(arm.begin(), end);
  return start;
}

/// `later` has the variables that code after the block names.
void speculate_in(Block& block, VariableSet later) {
  for (std::ptrdiff_t i = std::ssize(block) - 1; i >= 0; --i) {
    Stmt& stmt = block[i];
    Block moved;
    if (stmt.kind == Stmt::Kind::if_) {
      for (const auto& [arm, other] : {std::pair(&stmt.body, &stmt.other), {&stmt.other, &stmt.body}}) {
        speculate_in(*arm, later);
        VariableSet seen = later;
        add_mentions(*other, seen);
        add_mentions(moved, seen);
        for_each_node(stmt.value, [&](const Expr& e) { seen.insert(e.variable); });
        append(moved, take_start(*arm, seen));
      }
    }
    add_mentions(std::span(&stmt, 1), later);
    add_mentions(moved, later);
    block.insert(block.begin() + i, moved.begin(), moved.end());
  }
}

}  // namespace

double passes_through_loops(const Block& code) {
  double passes = 0;
  for (const Stmt& stmt : code) {
    const double inner = passes_through_loops(stmt.body) + passes_through_loops(stmt.other);
    passes += is_loop(stmt) ? (stmt.max_turns + 1) * (inner + 1) : inner;
  }
  return passes;
}

void speculate_loops(Module& module, Block& code) {
  const ThreadsWithin threads(module, region_of(module));
  Block moved = code;
  speculate_in(moved, {});
  simplify(module, moved);
  // The branch may have been what kept a loop short, or a read inside its array.
  const double passes = passes_through_loops(moved);
  const bool may_fail = module.signature.bounds == Bounds::error && any_expr(moved, is_guarded_read);
  if (passes < max_axis && passes <= 2 * passes_through_loops(code) && !may_fail) code = std::move(moved);
}

}  // namespace kernelc::passes
