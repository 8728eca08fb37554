// Removes what cannot change a result: variables and parameters that nothing reads, and the statements that served
// only them. Lowering can then emit a selector or a tag without knowing whether it will be needed.
//
//   before: tag = 0; if (c) { tag = 1 }; result = x
//   after:  result = x
#include "passes/cleanup/cleanup.hpp"

namespace kernelc::passes {
namespace {

bool is_removable(const Variable& variable) {
  return variable.space == AddressSpace::local || variable.space == AddressSpace::parameter;
}

/// The variables that something which matters reads.
VariableSet live_variables(const std::vector<Function*>& functions) {
  VariableSet live;
  std::vector<const Expr*> needed;
  std::unordered_map<const Variable*, std::vector<const Expr*>> needed_if_live;
  for_each_stmt(functions, [&](const Stmt& stmt) {
    const bool is_optional = stmt.assigns() && is_removable(*stmt.target.variable) && !has_effect(stmt.value);
    std::vector<const Expr*>& roots = is_optional ? needed_if_live[stmt.target.variable] : needed;
    for_each_operand(stmt, [&](const Expr& root) { roots.push_back(&root); });
  });
  while (!needed.empty()) {
    const Expr& e = *needed.back();
    needed.pop_back();
    if (e.variable != nullptr && live.insert(e.variable).second)
      std::ranges::copy(needed_if_live[e.variable], std::back_inserter(needed));
    for (std::size_t i = 0; i < e.args.size(); ++i) {
      const bool is_optional = e.op == Op::call && !live.contains(e.callee->parameters[i]);
      (is_optional ? needed_if_live[e.callee->parameters[i]] : needed).push_back(&e.args[i]);
    }
  }
  return live;
}

bool is_idle(const Stmt& stmt) {
  if (stmt.kind == Stmt::Kind::if_ || stmt.kind == Stmt::Kind::block) return stmt.body.empty() && stmt.other.empty();
  if (stmt.kind != Stmt::Kind::evaluate) return false;
  const auto does_something = [](const Stmt& inner) { return inner.kind != Stmt::Kind::return_; };
  // An argument that is left sets a live parameter. The caller reads that if the helper returned a row at it.
  const bool passes_nothing = stmt.value.op == Op::call && stmt.value.args.empty();
  return !has_effect(stmt.value) || (passes_nothing && !any_stmt(stmt.value.callee->body, does_something));
}

/// `v = any` only says where v's life starts. That goes without saying if v is set before anything else happens to it.
void drop_needless_starts(Block& block) {
  std::unordered_map<const Variable*, Stmt*> waiting;
  for (Stmt& stmt : block) {
    if (!stmt.assigns() || has_effect(stmt.value)) waiting.clear();
    if (!stmt.assigns() || stmt.target.variable->rank() > 0) continue;
    if (const auto start = waiting.find(stmt.target.variable); start != waiting.end()) *start->second = {};
    if (stmt.value.op == Op::any) waiting[stmt.target.variable] = &stmt;
  }
}

/// Returns whether a condition or a call went, which may leave more that is dead.
bool sweep(Function& function, const std::function<bool(const Variable*)>& is_dead) {
  bool lost_reader = false;
  for_each_expr(function.body, [&](Expr& e) {
    if (e.op != Op::call) return;
    for (std::size_t i = e.args.size(); i-- > 0;) {
      if (is_dead(e.callee->parameters[i])) e.args.erase(e.args.begin() + static_cast<std::ptrdiff_t>(i));
    }
  });
  drop_needless_starts(function.body);
  for_each_stmt(function.body, [](Stmt& stmt) {
    drop_needless_starts(stmt.body);
    drop_needless_starts(stmt.other);
  });
  rewrite(function.body, [&](Stmt& stmt, Block& out) {
    if (stmt.assigns() && is_dead(stmt.target.variable)) {
      lost_reader = lost_reader || any_node(stmt.value, [](const Expr& e) { return e.op == Op::call; });
      stmt = statement(Stmt::Kind::evaluate, std::move(stmt.value), stmt.span);
    }
    if (is_idle(stmt)) {
      lost_reader = lost_reader || stmt.kind == Stmt::Kind::if_;
      return;
    }
    if (stmt.kind == Stmt::Kind::if_ && stmt.body.empty())
      stmt = branch(!std::move(stmt.value), std::move(stmt.other), {}, stmt.span);
    out.push_back(std::move(stmt));
  });
  Block& body = function.body;
  if (!body.empty() && body.back().kind == Stmt::Kind::return_ && !body.back().value.exists()) body.pop_back();
  return lost_reader;
}

}  // namespace

void remove_dead_code(Function& root) {
  constexpr int most_rounds = 3;
  bool again = true;
  for (int round = 0; again && round < most_rounds; ++round) {
    const auto functions = functions_from(&root);
    const VariableSet live = live_variables(functions);
    const auto is_dead = [&](const Variable* v) { return is_removable(*v) && !live.contains(v); };
    again = false;
    for (Function* function : functions) again = sweep(*function, is_dead) || again;
    for (Function* function : functions) std::erase_if(function->parameters, is_dead);
  }
}

}  // namespace kernelc::passes
