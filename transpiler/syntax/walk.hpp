// Ways around the syntax tree.
#pragma once

#include <functional>
#include <string_view>

#include "syntax/ast.hpp"

namespace kernelc::syntax {

/// Visits a tree in source order, without recursion. `leave` follows a node's children.
void walk(Node& root, const std::function<void(Node&)>& enter, const std::function<void(Node&)>& leave = {});

/// Whether `test` holds for a node of the tree.
bool any_node(const Node& root, const std::function<bool(const Node&)>& test);

/// Visits what a pattern assigns to: its identifiers, members and elements.
void for_each_target(Node& pattern, const std::function<void(Node&)>& visit);

/// Whether an expression is written to: by an assignment, an update, `delete` or a for-of, or as part of a pattern.
bool is_written(const Node& expression);

/// The nearest function above a node, or null.
const Node* enclosing_function(const Node& node);

bool is_loop(const Node& node);

inline bool is_first_child(const Node& node) { return node.parent != nullptr && node.parent->children[0] == &node; }
inline bool is_callee(const Node& node) { return is_first_child(node) && node.parent->kind == Kind::call; }

/// An identifier with this name that the script does not declare.
inline bool is_global(const Node& node, std::string_view name) {
  return node.kind == Kind::identifier && node.binding == nullptr && node.text == name;
}

}  // namespace kernelc::syntax
