// Cells cannot run in step through a branch that they take differently. Where such a branch hides reads that they could
// share, all cells run it, and only those that took it keep what it computed:
//
//   before: if (j != x) { d = a[j] - p; sum += d }
//   after:  taken = j != x; d = a[j] - p; next = sum + d; sum = taken ? next : sum
//
// A branch with a loop in it is still skipped when no cell of the block takes it. With `as_workgroup`, the whole
// workgroup votes, so that the loop can hold barriers.
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

struct IfConverter {
  /// `is_top` where every invocation comes, once.
  void visit(Block& block, bool in_loop, bool is_top = false) {
    Block out;
    Builder code(module, out);
    for (Stmt& stmt : block) {
      const bool opens_body = is_worth_it(stmt, stmt.body, in_loop);
      const bool opens_other = is_worth_it(stmt, stmt.other, in_loop);
      for (Block* inner : {&stmt.body, &stmt.other}) visit(*inner, in_loop || is_loop(stmt));
      if (!opens_body && !opens_other) {
        code.add(std::move(stmt));
        continue;
      }
      const Expr taken = code.var("taken", std::move(stmt.value));
      add_arm(code, stmt, std::move(stmt.body), taken, opens_body, is_top);
      add_arm(code, stmt, std::move(stmt.other), !taken, opens_other, is_top);
    }
    block = std::move(out);
  }

  [[nodiscard]] bool is_worth_it(const Stmt& branch, const Block& arm, bool in_loop) const {
    if (branch.kind != Stmt::Kind::if_ || dependence.of(branch.value) == 0 || (!in_loop && !has_loop(arm)))
      return false;
    // A cell that should not be here could stay in a loop of its own for ever.
    const auto is_obstacle = [&](const Stmt& stmt) {
      return stmt.is_jump() || (is_loop(stmt) && (dependence.of_control(stmt) != 0 || stmt.max_turns == infinity)) ||
             (stmt.assigns() && stmt.target.variable->rank() > 0 &&
              !dependence.is_private_to(stmt.target.variable, branch));
    };
    const Axes differing = dependence.of(branch.value) & ((1 << module.reflection.grid_rank) - 1);
    const auto is_shared_read = [&](const Expr& e) {
      return e.op == Op::load && e.variable->space == AddressSpace::input && (differing & ~dependence.of(e)) != 0;
    };
    return any_expr(arm, is_shared_read) && !any_stmt(arm, is_obstacle);
  }

  /// Whether the condition holds for any invocation of the workgroup.
  static Expr vote(Builder& code, Expr condition) {
    const Expr ballot = load(code.module.add_variable("ballot", Type::i32, {}, AddressSpace::shared));
    code.set(ballot, 0);
    code.barrier();
    code.when(std::move(condition), [&] { code.set(ballot, 1); });
    code.barrier();
    return not_equal(ballot, 0);
  }

  void add_arm(Builder& code, const Stmt& original, Block arm, const Expr& taken, bool is_opened, bool is_top) {
    if (arm.empty()) return;
    if (!is_opened) return code.add(branch(taken, std::move(arm)));
    // Each variable from outside is worked on in a copy, and the copy is kept at the end or not.
    std::map<Variable*, Variable*, ById> copies;
    for_each_stmt(arm, [&](const Stmt& stmt) {
      Variable* target = stmt.target.variable;
      if (stmt.assigns() && target->id < first_new_variable && !dependence.is_private_to(target, original) &&
          !copies.contains(target))
        (copies[target] = module.copy_variable(*target))->is_mutable = true;
    });
    for_each_mention(arm, [&](Expr& e) {
      e.is_inside = false;
      if (copies.contains(e.variable)) e.variable = copies[e.variable];
    });
    Expr is_needed = has_loop(arm) ? apply(Op::any_cell, taken) : boolean(true);
    if (as_workgroup && is_top && !is_needed.is_constant()) is_needed = vote(code, std::move(is_needed));
    code.when(std::move(is_needed), [&] {
      for (const auto& [outer, copy] : copies) code.set(load(copy), load(outer));
      code.add(std::move(arm));
      for (const auto& [outer, copy] : copies) code.set(load(outer), select(taken, load(copy), load(outer)));
    });
  }

  Module& module;
  bool as_workgroup;
  Dependence dependence;
  int first_new_variable = static_cast<int>(module.variable_count());
};

/// A variable that was first set in a branch is now read before that, to be copied.
void add_starts(Block& code) {
  Block start;
  VariableSet seen;
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (stmt.value.is_scalar_load() && stmt.value.variable->is_private() && seen.insert(stmt.value.variable).second) {
      start.push_back(assignment(stmt.value.variable, constant(stmt.value.type, 0)));
    }
    seen.insert(stmt.target.variable);
  });
  append(start, std::move(code));
  code = std::move(start);
}

}  // namespace

void if_convert(Module& module, Block& code, bool as_workgroup) {
  Block converted = code;
  IfConverter{module, as_workgroup, Dependence(converted)}.visit(converted, false, true);
  add_starts(converted);
  // A read that only its branch kept inside would seem to fail for a cell that did not take the branch.
  if (module.signature.bounds == Bounds::error) {
    Block analysed = converted;
    simplify(module, analysed);
    if (any_expr(analysed, is_guarded_read)) return;
  }
  code = std::move(converted);
}

}  // namespace kernelc::passes
