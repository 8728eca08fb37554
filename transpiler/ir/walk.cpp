#include "ir/walk.hpp"

#include <bit>

namespace kernelc::ir {

void rewrite(Block& block, const std::function<void(Stmt&, Block&)>& replace) {
  Block out;
  out.reserve(block.size());
  for (Stmt& stmt : block) {
    if (!stmt.body.empty()) rewrite(stmt.body, replace);
    if (!stmt.other.empty()) rewrite(stmt.other, replace);
    replace(stmt, out);
  }
  block = std::move(out);
}

void rewrite(Function* root, const std::function<void(Stmt&, Block&)>& replace) {
  for (Function* function : functions_from(root)) rewrite(function->body, replace);
}

std::vector<Function*> functions_from(Function* root) {
  std::vector<Function*> order;
  std::unordered_set<Function*> seen;
  const std::function<void(Function*)> visit = [&](Function* function) {
    if (!seen.insert(function).second) return;
    for_each_expr(function->body, [&](const Expr& e) {
      if (e.op == Op::call) visit(e.callee);
    });
    order.push_back(function);
  };
  visit(root);
  return order;
}

bool reads_any(const Expr& expr, const VariableSet& variables) {
  const std::function<bool(const Expr&)> reads = [&](const Expr& e) {
    return e.op == Op::call ? any_expr(e.callee->body, reads) : e.variable != nullptr && variables.contains(e.variable);
  };
  return any_node(expr, reads);
}

void collect_writes(const Stmt& stmt, VariableSet& written) {
  if (stmt.assigns()) written.insert(stmt.target.variable);
  if (stmt.value.op == Op::atomic) written.insert(stmt.value.variable);
  if (stmt.value.op == Op::call && !stmt.value.callee->is_pure) written.merge(writes_of(stmt.value.callee->body));
  for (const Stmt& inner : stmt.body) collect_writes(inner, written);
  for (const Stmt& inner : stmt.other) collect_writes(inner, written);
}

VariableSet writes_of(const Block& block) {
  VariableSet written;
  for (const Stmt& stmt : block) collect_writes(stmt, written);
  return written;
}

bool has_effect(const Expr& root) { return root.op == Op::atomic || (root.op == Op::call && !root.callee->is_pure); }

bool has_leave(const Block& code, int label) {
  return any_stmt(code, [&](const Stmt& stmt) { return stmt.kind == Stmt::Kind::leave && stmt.label == label; });
}

bool falls_through(const Block& block) {
  if (block.empty()) return true;
  const Stmt& last = block.back();
  switch (last.kind) {
    case Stmt::Kind::if_: return falls_through(last.body) || falls_through(last.other);
    case Stmt::Kind::loop:
      return !last.value.is(1) || has_own_jump(last.body, Stmt::Kind::break_) ||
             has_own_jump(last.other, Stmt::Kind::break_);
    case Stmt::Kind::block: return falls_through(last.body) || has_leave(last.body, last.label);
    default: return !last.is_jump();
  }
}

bool has_own_jump(const Block& loop_body, Stmt::Kind kind) {
  return std::ranges::any_of(loop_body, [&](const Stmt& stmt) {
    return stmt.kind == kind ||
           (stmt.kind != Stmt::Kind::loop && (has_own_jump(stmt.body, kind) || has_own_jump(stmt.other, kind)));
  });
}

bool same_code(const Expr& a, const Expr& b) {
  return a.op == b.op && a.type == b.type && a.variable == b.variable && a.callee == b.callee &&
         std::bit_cast<std::uint64_t>(a.value) == std::bit_cast<std::uint64_t>(b.value) &&
         std::ranges::equal(a.args, b.args, same_code);
}

std::size_t size_of(const Block& block) {
  std::size_t size = 0;
  for_each_stmt(block, [&](const Stmt&) { ++size; });
  for_each_expr(block, [&](const Expr&) { ++size; });
  return size;
}

}  // namespace kernelc::ir
