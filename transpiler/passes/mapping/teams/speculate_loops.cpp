// A loop behind a guard or an early return may still be the same for a whole row, and all of a team must reach its
// barriers. So the loop moves out of its branch, and works on copies that only the branch takes back.
//
//   before: if (x <= y) { loop k { sum += a[y][k] }; out = a[y][x] / sum }
//   after:  copy = sum; loop k { copy += a[y][k] }; if (x <= y) { sum = copy; out = a[y][x] / sum }
//
// The price is the time of the cells that would have skipped the loop, so only a pass over an input is moved.
#include "passes/mapping/teams/teams.hpp"

namespace kernelc::passes {
namespace {

constexpr double most_speculated_passes = 1 << 17;

bool can_move(const Block& code) {
  const auto must_stay = [](const Stmt& stmt) {
    const Variable* target = stmt.target.variable;
    return stmt.kind == Stmt::Kind::fault || (stmt.assigns() && (!target->is_private() || target->rank() > 0));
  };
  const auto is_input = [](const Expr& e) { return e.variable != nullptr && e.variable->space == AddressSpace::input; };
  return !any_stmt(code, must_stay) &&
         (!has_loop(code) || (any_expr(code, is_input) && passes_through_loops(code) <= most_speculated_passes));
}

/// Moves the start of an arm, up to the last loop that can go. `assigned` has the variables that are set before it.
void move_out(Builder& before, Block& arm, const VariableSet& assigned) {
  auto end = std::ranges::find_if_not(arm, [](const Stmt& stmt) { return can_move({stmt}); });
  while (end != arm.begin() && !is_loop(*std::prev(end))) --end;
  Block start(arm.begin(), end);
  arm.erase(arm.begin(), end);
  for_each_mention(start, [](Expr& e) { e.is_inside = false; });  // Only the branch may have kept a read inside.
  const auto copies = give_own_variables(before.module, start);
  for (const auto& [variable, copy] : copies)
    before.set(load(copy), assigned.contains(variable) ? load(variable) : constant(variable->type, 0));
  before.add(std::move(start));
  for (const auto& [variable, copy] : copies) {
    // This ends the value that the copy started from; see rename_reassigned().
    if (assigned.contains(variable)) before.set(load(variable), load(variable));
    prepend(arm, assignment(variable, load(copy)));
  }
}

void speculate_in(Module& module, Block& block, VariableSet assigned) {
  Block out;
  Builder code(module, out);
  for (Stmt& stmt : block) {
    for (Block* arm : {&stmt.body, &stmt.other}) {
      if (stmt.kind != Stmt::Kind::if_) break;
      speculate_in(module, *arm, assigned);
      move_out(code, *arm, assigned);
    }
    collect_writes(stmt, assigned);
    code.add(std::move(stmt));
  }
  block = std::move(out);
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
  Block moved = code;
  speculate_in(module, moved, {});
  simplify(module, moved);
  // The branch may have been what kept a loop short, or a read inside its array.
  const double passes = passes_through_loops(moved);
  const bool may_fail = module.signature.bounds == Bounds::error && any_expr(moved, is_guarded_read);
  if (passes < max_axis && passes <= 2 * passes_through_loops(code) && !may_fail) code = std::move(moved);
}

}  // namespace kernelc::passes
