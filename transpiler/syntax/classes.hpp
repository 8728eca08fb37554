// The members of a class, for the script's evaluator and for lowering.
#pragma once

#include <span>

#include "syntax/walk.hpp"

namespace kernelc::syntax {

enum class Role { method, getter, setter, field };

/// Its properties, and any static blocks.
inline std::span<Node* const> members_of(const Node& definition) { return std::span(definition.children).subspan(2); }

inline Role role_of(const Node& property) {
  if (property.is_field) return Role::field;
  if (!property[0].is(form::accessor)) return Role::method;
  return property[0][0].children.size() > 1 ? Role::setter : Role::getter;
}

/// The function of a method, a getter or a setter.
inline const Node& function_of(const Node& property) {
  return property[0].is(form::accessor) ? property[0][0] : property[0];
}

/// The class's own last property of this key and role, or null.
inline const Node* find_member(const Node& definition, std::string_view key, Role role, bool is_static = false) {
  const Node* found = nullptr;
  for (const Node* member : members_of(definition)) {
    if (member->kind == Kind::property && member->text == key && member->is_static == is_static &&
        role_of(*member) == role)
      found = member;
  }
  return found;
}

/// A member whose meaning depends on running code: a static block, a decorator, or one with a computed name.
inline const Node* dynamic_member(const Node& definition) {
  for (const Node* member : members_of(definition)) {
    if (member->kind != Kind::property || member->children[1] != nullptr) return member;
  }
  return nullptr;
}

/// A private member of `derived` whose name `base` uses too. JavaScript keeps the two apart, and a key cannot.
inline const Node* repeated_private_member(const Node& derived, const Node& base) {
  for (const Node* member : members_of(derived)) {
    for (const Node* other : members_of(base)) {
      if (member->text.starts_with('#') && member->text == other->text) return member;
    }
  }
  return nullptr;
}

/// The property of the class that a node stands in, or null.
inline const Node* enclosing_member(const Node& node) {
  const Node* above = &node;
  while (above->parent != nullptr && !(above->kind == Kind::property && is_class(*above->parent)))
    above = above->parent;
  return above->parent != nullptr ? above : nullptr;
}

}  // namespace kernelc::syntax
