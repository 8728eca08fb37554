#include "passes/cleanup/dead_code.hpp"

#include <unordered_map>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

bool is_removable(const Variable& variable) {
  return variable.storage == Storage::local || variable.storage == Storage::parameter;
}

/// The variables that something which matters reads.
class Liveness {
 public:
  explicit Liveness(const std::vector<Function*>& functions) {
    std::vector<const Expr*> needed;
    for (const Function* function : functions) {
      for_each_stmt(function->body, [&](const Stmt& stmt) {
        const bool is_optional = stmt.assigns() && is_removable(*stmt.target.variable) && !has_effect(stmt.value);
        for_each_operand(
            stmt, [&](const Expr& root) { (is_optional ? sources_[stmt.target.variable] : needed).push_back(&root); });
      });
    }
    while (!needed.empty()) {
      const Expr* next = needed.back();
      needed.pop_back();
      mark(*next, needed);
    }
  }

  [[nodiscard]] bool is_dead(const Variable* variable) const {
    return is_removable(*variable) && !live_.contains(variable);
  }

 private:
  void mark(const Expr& e, std::vector<const Expr*>& needed) {
    if (e.variable != nullptr && live_.insert(e.variable).second) {
      const std::vector<const Expr*>& sources = sources_[e.variable];
      needed.insert(needed.end(), sources.begin(), sources.end());
    }
    for (std::size_t i = 0; i < e.args.size(); ++i) {
      if (e.op == Op::call && !live_.contains(e.callee->parameters[i])) {
        sources_[e.callee->parameters[i]].push_back(&e.args[i]);
      } else {
        mark(e.args[i], needed);
      }
    }
  }

  VariableSet live_;
  std::unordered_map<const Variable*, std::vector<const Expr*>> sources_;
};

bool is_idle(const Stmt& stmt) {
  const auto does_nothing = [](const Function& callee) {
    return !any_stmt(callee.body, [](const Stmt& inner) { return inner.kind != Stmt::Kind::return_; });
  };
  switch (stmt.kind) {
    case Stmt::Kind::evaluate:
      return !has_effect(stmt.value) || (stmt.value.op == Op::call && does_nothing(*stmt.value.callee));
    case Stmt::Kind::if_:
    case Stmt::Kind::block: return stmt.body.empty() && stmt.other.empty();
    default: return false;
  }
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
bool sweep(Function& function, const Liveness& liveness) {
  bool lost_reader = false;
  for_each_expr(function.body, [&](Expr& e) {
    if (e.op != Op::call) return;
    for (std::size_t i = e.args.size(); i-- > 0;) {
      if (liveness.is_dead(e.callee->parameters[i])) e.args.erase(e.args.begin() + static_cast<std::ptrdiff_t>(i));
    }
  });
  drop_needless_starts(function.body);
  for_each_stmt(function.body, [](Stmt& stmt) {
    drop_needless_starts(stmt.body);
    drop_needless_starts(stmt.other);
  });
  rewrite(function.body, [&](Stmt& stmt, Block& out) {
    if (stmt.assigns() && liveness.is_dead(stmt.target.variable)) {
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
    const Liveness liveness(functions);
    again = false;
    for (Function* function : functions) again = sweep(*function, liveness) || again;
    for (Function* function : functions)
      std::erase_if(function->parameters, [&](const Variable* p) { return liveness.is_dead(p); });
  }
}

}  // namespace kernelc::passes
