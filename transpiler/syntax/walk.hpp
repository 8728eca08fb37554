// Ways around the syntax tree.
#pragma once

#include <functional>
#include <utility>

#include "syntax/ast.hpp"

namespace kernelc::syntax {

inline bool is_first_child(const Node& node) { return node.parent != nullptr && node.parent->children[0] == &node; }

/// Visits a tree in source order, without recursion. `leave` follows a node's children.
inline void walk(Node& root, const std::function<void(Node&)>& enter, const std::function<void(Node&)>& leave = {}) {
  enter(root);
  std::vector<std::pair<Node*, std::size_t>> path{{&root, 0}};
  while (!path.empty()) {
    auto& [node, next] = path.back();
    if (next == node->children.size()) {
      if (leave) leave(*node);
      path.pop_back();
    } else if (Node* child = node->children[next++]) {
      enter(*child);
      path.emplace_back(child, 0);
    }
  }
}

/// Whether `test` holds for a node of the tree.
inline bool any_node(const Node& root, const std::function<bool(const Node&)>& test) {
  std::vector<const Node*> pending{&root};
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr) continue;
    if (test(*node)) return true;
    pending.insert(pending.end(), node->children.begin(), node->children.end());
  }
  return false;
}

/// Visits what a pattern assigns to: its identifiers, members and elements.
inline void for_each_target(Node& pattern, const std::function<void(Node&)>& visit) {
  switch (pattern.kind) {
    case Kind::array:
    case Kind::object:
      for (Node* part : pattern.children) {
        if (part != nullptr) for_each_target(*part, visit);
      }
      break;
    case Kind::property:
    case Kind::spread:
    case Kind::assign: for_each_target(*pattern.children[0], visit); break;
    default: visit(pattern);
  }
}

/// Whether an expression is written to: by an assignment, an update, `delete` or a for-of, or as part of a pattern.
inline bool is_written(const Node& expression) {
  const Node& parent = *expression.parent;
  switch (parent.kind) {
    case Kind::array:
    case Kind::object:
    case Kind::spread: return is_written(parent);
    case Kind::property: return is_first_child(expression) && is_written(parent);
    case Kind::unary: return parent.text == "delete";
    case Kind::update: return true;
    case Kind::assign:
    case Kind::for_of: return is_first_child(expression);
    default:
      return parent.is(form::optional_chain) ? is_written(parent)
                                             : parent.is(form::for_in) && is_first_child(expression);
  }
}

/// The nearest function above a node, or null.
inline const Node* enclosing_function(const Node& node) {
  const Node* above = node.parent;
  while (above != nullptr && above->kind != Kind::function) above = above->parent;
  return above;
}

inline bool is_loop(const Node& node) {
  return node.kind == Kind::for_ || node.kind == Kind::for_of || node.kind == Kind::while_ ||
         node.kind == Kind::do_while || node.is(form::for_in);
}

inline bool is_class(const Node& node) { return node.is(form::class_declaration) || node.is(form::class_expression); }

inline bool is_callee(const Node& node) { return is_first_child(node) && node.parent->kind == Kind::call; }

/// An identifier with this name that the script does not declare.
inline bool is_global(const Node& node, std::string_view name) {
  return node.kind == Kind::identifier && node.binding == nullptr && node.text == name;
}

}  // namespace kernelc::syntax
