// Visits IR. The templates serve const and mutable code alike.
//
// `code` is a Block, a list of functions, or a Function*, which stands for all the functions that it reaches.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::ir {

using VariableSet = std::unordered_set<const Variable*>;

/// Orders variables alike in every run, which their addresses do not.
struct ById {
  bool operator()(const Variable* a, const Variable* b) const { return a->id < b->id; }
};

inline bool is_loop(const Stmt& stmt) { return stmt.kind == Stmt::Kind::loop; }
inline bool is_log(const Module& module, const Stmt& stmt) {
  const Expr* site = stmt.kind == Stmt::Kind::fault ? &stmt.value.args.front() : nullptr;
  return site != nullptr && site->is_constant() &&
         module.reflection.faults.at(static_cast<std::size_t>(site->value)).is_log;
}
inline bool is_guarded_read(const Expr& e) { return e.op == Op::load && !e.args.empty() && !e.is_inside; }

/// The functions that `root` reaches, each after all that it calls; `root` is last.
std::vector<Function*> functions_from(Function* root);

/// Every node of an expression, operands first.
template <typename E, typename Visit>
void for_each_node(E& expr, const Visit& visit) {
  for (auto& arg : expr.args) for_each_node(arg, visit);
  visit(expr);
}

template <typename Test>
bool any_node(const Expr& expr, const Test& test) {
  return test(expr) || std::ranges::any_of(expr.args, [&](const Expr& arg) { return any_node(arg, test); });
}

/// Every statement at any depth, outer ones first.
template <typename Code, typename Visit>
void for_each_stmt(Code&& code, const Visit& visit) {
  if constexpr (std::is_convertible_v<Code, Function*>) {
    for_each_stmt(functions_from(code), visit);
  } else if constexpr (std::is_convertible_v<Code, const std::vector<Function*>&>) {
    for (Function* function : code) for_each_stmt(function->body, visit);
  } else {
    for (auto& stmt : code) {
      visit(stmt);
      for_each_stmt(stmt.body, visit);
      for_each_stmt(stmt.other, visit);
    }
  }
}

template <typename Test>
bool any_stmt(const Block& block, const Test& test) {
  return std::ranges::any_of(
      block, [&](const Stmt& stmt) { return test(stmt) || any_stmt(stmt.body, test) || any_stmt(stmt.other, test); });
}

template <typename Test>
bool any_stmt(const std::vector<Function*>& functions, const Test& test) {
  return std::ranges::any_of(functions, [&](const Function* function) { return any_stmt(function->body, test); });
}

/// Whether there is a statement of this kind, at any depth.
template <typename Code>
bool has_stmt(const Code& code, Stmt::Kind kind) {
  return any_stmt(code, [&](const Stmt& stmt) { return stmt.kind == kind; });
}

inline bool has_loop(const Block& block) { return any_stmt(block, is_loop); }

/// The expressions that a statement itself evaluates: its target's indices and its value.
template <typename S, typename Visit>
void for_each_operand(S& stmt, const Visit& visit) {
  for (auto& index : stmt.target.args) visit(index);
  if (stmt.value.exists()) visit(stmt.value);
}

/// Every node of those expressions, operands first.
template <typename S, typename Visit>
void for_each_own_expr(S& stmt, const Visit& visit) {
  for_each_operand(stmt, [&](auto& root) { for_each_node(root, visit); });
}

/// Likewise, but with the target itself, which is not evaluated.
template <typename S, typename Visit>
void for_each_own_node(S& stmt, const Visit& visit) {
  for_each_node(stmt.target, visit);
  for_each_node(stmt.value, visit);
}

/// Every node that the code evaluates, operands first. Targets are not among them.
template <typename Code, typename Visit>
void for_each_expr(Code&& code, const Visit& visit) {
  for_each_stmt(code, [&](auto& stmt) { for_each_own_expr(stmt, visit); });
}

template <typename Code, typename Test>
bool any_expr(const Code& code, const Test& test) {
  bool found = false;
  for_each_expr(code, [&](const Expr& e) { found = found || test(e); });
  return found;
}

/// Every node that names a variable, targets too.
template <typename Code, typename Visit>
void for_each_mention(Code&& code, const Visit& visit) {
  for_each_stmt(code, [&](auto& stmt) {
    for_each_own_node(stmt, [&](auto& e) {
      if (e.variable != nullptr) visit(e);
    });
  });
}

/// Replaces each statement, inner ones first, with whatever `replace(stmt, out)` appends to `out`.
void rewrite(Block& block, const std::function<void(Stmt&, Block&)>& replace);
void rewrite(Function* root, const std::function<void(Stmt&, Block&)>& replace);

/// Whether an expression reads one of the variables, in a function that it calls too.
bool reads_any(const Expr& expr, const VariableSet& variables);

/// Adds the variables that a statement may change, in a function that it calls too.
void collect_writes(const Stmt& stmt, VariableSet& written);
VariableSet writes_of(const Block& block);

/// An atomic, or a call of a function that is not pure.
bool has_effect(const Expr& root);

/// Whether control can reach the end of the block.
bool falls_through(const Block& block);

/// Whether the block has a `break` or `continue` of the loop around it.
bool has_own_jump(const Block& loop_body, Stmt::Kind kind);

/// Whether the code has a `leave` of the block with this label.
bool has_leave(const Block& code, int label);

/// The same operations on the same variables.
bool same_code(const Expr& a, const Expr& b);

/// The number of statements and expression nodes, not counting called functions.
std::size_t size_of(const Block& block);

}  // namespace kernelc::ir
