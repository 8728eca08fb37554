#include "lower/swaps.hpp"

#include <algorithm>

#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

using syntax::Kind;
using syntax::Node;

bool is_same_text(const Node& a, const Node& b) {
  const auto is_same = [](const Node* x, const Node* y) {
    return x != nullptr && y != nullptr && is_same_text(*x, *y);
  };
  const bool has_effect = a.kind == Kind::call || a.kind == Kind::update || a.kind == Kind::assign;
  return !has_effect && a.kind == b.kind && a.text == b.text && a.number == b.number &&
         std::ranges::equal(a.children, b.children, is_same);
}

/// An index that reads the array itself might move with the swap.
bool are_siblings(const Node& a, const Node& b) {
  if (a.kind != Kind::index || b.kind != Kind::index || !is_same_text(a[0], b[0])) return false;
  const auto is_array = [&](const Node& part) { return is_same_text(part, a[0]) && part.parent->kind == Kind::index; };
  return !syntax::any_node(a[1], is_array) && !syntax::any_node(b[1], is_array);
}

/// The `target = value` that is all of a statement, or null.
const Node* lone_assignment(const Node& statement) {
  if (statement.kind != Kind::expression_statement && statement.kind != Kind::declaration) return nullptr;
  const Node& only = statement[0];
  const bool assigns = only.kind == Kind::declarator || (only.kind == Kind::assign && only.text == "=");
  return assigns && statement.children.size() == 1 && only.children[1] != nullptr ? &only : nullptr;
}

bool is_pair(const Node& node) {
  return node.kind == Kind::array && node.children.size() == 2 && std::ranges::count(node.children, nullptr) == 0;
}

}  // namespace

bool is_swap(const Node& expression) {
  if (expression.kind != Kind::assign || !is_pair(expression[0]) || !is_pair(expression[1])) return false;
  const Node& targets = expression[0];
  const Node& values = expression[1];
  return are_siblings(targets[0], targets[1]) && is_same_text(targets[0], values[1]) &&
         is_same_text(targets[1], values[0]);
}

bool is_swap_by_variable(std::span<Node* const> statements) {
  const Node* first = statements.size() >= 3 ? lone_assignment(*statements[0]) : nullptr;
  const Node* second = first != nullptr ? lone_assignment(*statements[1]) : nullptr;
  const Node* third = second != nullptr ? lone_assignment(*statements[2]) : nullptr;
  const syntax::Binding* held = third != nullptr ? (*first)[0].binding : nullptr;
  return held != nullptr && (*third)[1].binding == held && held->references.size() == held->writes.size() + 1 &&
         are_siblings((*first)[1], (*second)[1]) && is_same_text((*first)[1], (*second)[0]) &&
         is_same_text((*second)[1], (*third)[0]);
}

}  // namespace kernelc::lower
