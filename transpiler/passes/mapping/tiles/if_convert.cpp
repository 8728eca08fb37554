#include "passes/mapping/tiles/if_convert.hpp"

#include <map>

#include "ir/analysis/dependence.hpp"
#include "ir/build.hpp"
#include "passes/mapping/tiles/interior.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes::schedule {

using namespace ir;

namespace {

class Speculator {
 public:
  Speculator(Module& module, const Block& code, bool as_workgroup)
      : module_(module),
        as_workgroup_(as_workgroup),
        dependence_(code),
        grid_((1 << module.reflection.grid_rank) - 1) {}

  /// Decides on the code as it stands, so this builds a new block. `is_top` where every invocation comes, once.
  Block visit(const Block& block, bool in_loop, bool is_top = false) {
    Block out;
    for (const Stmt& stmt : block) {
      const bool opens_body = is_worth_it(stmt, stmt.body, in_loop);
      const bool opens_other = is_worth_it(stmt, stmt.other, in_loop);
      Stmt copy{.kind = stmt.kind,
                .is_counted = stmt.is_counted,
                .label = stmt.label,
                .span = stmt.span,
                .target = stmt.target,
                .value = stmt.value,
                .body = visit(stmt.body, in_loop || is_loop(stmt)),
                .other = visit(stmt.other, in_loop || is_loop(stmt)),
                .max_turns = stmt.max_turns};
      if (!opens_body && !opens_other) {
        out.push_back(std::move(copy));
        continue;
      }
      Builder code(module_, out);
      const Expr taken = code.var("taken", std::move(copy.value));
      add_arm(code, stmt, std::move(copy.body), taken, opens_body, is_top);
      add_arm(code, stmt, std::move(copy.other), !taken, opens_other, is_top);
    }
    return out;
  }

 private:
  [[nodiscard]] bool is_worth_it(const Stmt& branch, const Block& arm, bool in_loop) const {
    if (branch.kind != Stmt::Kind::if_ || dependence_.of(branch.value) == 0 || (!in_loop && !has_loop(arm)))
      return false;
    // A cell that should not be here could stay in a loop of its own for ever.
    const auto is_obstacle = [&](const Stmt& stmt) {
      return stmt.is_jump() || (is_loop(stmt) && (dependence_.of_control(stmt) != 0 || stmt.max_turns == infinity)) ||
             (stmt.assigns() && stmt.target.variable->rank() > 0 &&
              !dependence_.is_private_to(stmt.target.variable, branch));
    };
    bool has_shared_read = false;
    for_each_expr(arm, [&](const Expr& e) {
      const bool reads_input = e.op == Op::load && e.variable->storage == Storage::input;
      has_shared_read =
          has_shared_read || (reads_input && (dependence_.of(branch.value) & grid_ & ~dependence_.of(e)) != 0);
    });
    return has_shared_read && !any_stmt(arm, is_obstacle);
  }

  /// Whether the condition holds for any invocation of the workgroup.
  Expr vote(Builder& code, Expr condition) {
    const Expr ballot = load(module_.add_variable("ballot", Type::i32, {}, Storage::shared));
    code.set(ballot, 0);
    code.add(statement(Stmt::Kind::barrier));
    code.when(std::move(condition), [&] { code.set(ballot, 1); });
    code.add(statement(Stmt::Kind::barrier));
    return not_equal(ballot, 0);
  }

  void add_arm(Builder& code, const Stmt& original, Block arm, const Expr& taken, bool is_opened, bool is_top) {
    if (arm.empty()) return;
    if (!is_opened) return code.add(branch(taken, std::move(arm)));
    // Each variable from outside is worked on in a copy, and the copy is kept at the end or not.
    std::map<int, std::pair<Variable*, Variable*>> copies;
    for_each_stmt(arm, [&](const Stmt& stmt) {
      Variable* target = stmt.target.variable;
      if (stmt.assigns() && target->id < first_new_variable_ && !dependence_.is_private_to(target, original) &&
          !copies.contains(target->id)) {
        copies[target->id] = {target, module_.copy_variable(*target)};
        copies[target->id].second->is_mutable = true;
      }
    });
    for_each_mention(arm, [&](Expr& e) {
      e.is_inside = false;
      if (const auto copy = copies.find(e.variable->id); copy != copies.end()) e.variable = copy->second.second;
    });
    Expr is_needed = has_loop(arm) ? apply(Op::any_cell, taken) : boolean(true);
    if (as_workgroup_ && is_top && !is_needed.is_constant()) is_needed = vote(code, std::move(is_needed));
    code.when(std::move(is_needed), [&] {
      for (const auto& [id, pair] : copies) code.set(load(pair.second), load(pair.first));
      code.add(std::move(arm));
      for (const auto& [id, pair] : copies)
        code.set(load(pair.first), select(taken, load(pair.second), load(pair.first)));
    });
  }

  Module& module_;
  bool as_workgroup_;
  Dependence dependence_;
  Axes grid_;
  int first_new_variable_ = static_cast<int>(module_.variable_count());
};

/// A variable that was first set in a branch is now read before that, to be copied.
Block with_starts(Block code) {
  Block start;
  VariableSet seen;
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (stmt.value.is_scalar_load() && stmt.value.variable->is_private() && seen.insert(stmt.value.variable).second) {
      start.push_back(assignment(stmt.value.variable, constant(stmt.value.type, 0)));
    }
    seen.insert(stmt.target.variable);
  });
  append(start, std::move(code));
  return start;
}

/// Under `--bounds error`, a read that only its branch kept inside would seem to fail for a cell that did not take it.
bool may_fail_a_read(Module& module, const Block& code) {
  if (module.signature.bounds != Bounds::error) return false;
  Block analysed = code;
  simplify(module, analysed);
  bool found = false;
  for_each_expr(analysed, [&](const Expr& e) { found = found || is_guarded_read(e); });
  return found;
}

}  // namespace

void speculate(Module& module, Block& code, bool as_workgroup) {
  Block opened = with_starts(Speculator(module, code, as_workgroup).visit(code, false, true));
  if (!may_fail_a_read(module, opened)) code = std::move(opened);
}

}  // namespace kernelc::passes::schedule
