// Visits IR. The templates serve const and mutable code alike.
#pragma once

#include <algorithm>
#include <functional>
#include <unordered_set>
#include <vector>

#include "ir/ir.hpp"

namespace kernelc::ir {

using VariableSet = std::unordered_set<const Variable*>;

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
template <typename B, typename Visit>
void for_each_stmt(B& block, const Visit& visit) {
  for (auto& stmt : block) {
    visit(stmt);
    for_each_stmt(stmt.body, visit);
    for_each_stmt(stmt.other, visit);
  }
}

template <typename Test>
bool any_stmt(const Block& block, const Test& test) {
  return std::ranges::any_of(
      block, [&](const Stmt& stmt) { return test(stmt) || any_stmt(stmt.body, test) || any_stmt(stmt.other, test); });
}

/// The expressions that a statement itself evaluates: its target's indices and its value.
template <typename S, typename Visit>
void for_each_operand(S& stmt, const Visit& visit) {
  for (auto& index : stmt.target.args) visit(index);
  if (stmt.value.exists()) visit(stmt.value);
}

/// Every node that a block evaluates, operands first. Targets are not among them.
template <typename B, typename Visit>
void for_each_expr(B& block, const Visit& visit) {
  for_each_stmt(block, [&](auto& stmt) { for_each_operand(stmt, [&](auto& root) { for_each_node(root, visit); }); });
}

/// Every node that names a variable, targets too.
template <typename B, typename Visit>
void for_each_mention(B& block, const Visit& visit) {
  for_each_stmt(block, [&](auto& stmt) {
    const auto mention = [&](auto& e) {
      if (e.variable != nullptr) visit(e);
    };
    for_each_node(stmt.target, mention);
    for_each_node(stmt.value, mention);
  });
}

/// Replaces each statement, inner ones first, with whatever `replace(stmt, out)` appends to `out`.
void rewrite(Block& block, const std::function<void(Stmt&, Block&)>& replace);

/// The functions that `root` reaches, each after all that it calls; `root` is last.
std::vector<Function*> functions_from(Function* root);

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

/// The same operations on the same variables.
bool same_code(const Expr& a, const Expr& b);

/// The number of statements and expression nodes, not counting called functions.
std::size_t size_of(const Block& block);

}  // namespace kernelc::ir
