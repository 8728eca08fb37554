#include "syntax/early_errors.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "syntax/walk.hpp"

namespace kernelc::syntax {
namespace {

/// The nearest statement around `node`, within its function, for which `test` holds.
template <typename Test>
const Node* around(const Node& node, Test test) {
  for (const Node* above = node.parent; above != nullptr && above->kind != Kind::function; above = above->parent) {
    if (test(*above)) return above;
  }
  return nullptr;
}

const Node* label_around(const Node& node) {
  return around(node, [&](const Node& above) { return above.kind == Kind::labelled && above.text == node.text; });
}

void check_jump(const Node& jump, ErrorList& errors) {
  const bool is_break = jump.kind == Kind::break_;
  if (jump.text.empty()) {
    if (around(jump, [&](const Node& above) { return is_loop(above) || (is_break && above.kind == Kind::switch_); }) ==
        nullptr) {
      errors.add(jump.span, is_break ? "'break' is not inside a loop or a switch" : "'continue' is not inside a loop",
                 "to leave a function, write 'return'");
    }
    return;
  }
  const Node* target = label_around(jump);
  if (target == nullptr) {
    errors.add(jump.span, fmt::format("unknown label '{}'", jump.text),
               fmt::format("write '{}:' before a loop around this, in the same function", jump.text));
    return;
  }
  while (target->kind == Kind::labelled) target = target->children[0];
  if (!is_break && !is_loop(*target)) {
    errors.add(jump.span, fmt::format("'continue' needs a loop, and the label '{}' is not on one", jump.text));
  }
}

void check_place(const Node& target, ErrorList& errors) {
  if (target.kind == Kind::identifier || target.kind == Kind::member || target.kind == Kind::index) return;
  errors.add(target.span, "syntax error: only a variable, an element or a field can be assigned to");
}

void check_pattern(Node& pattern, bool declares, ErrorList& errors) {
  for_each_target(pattern, [&](const Node& target) {
    if (!declares) return check_place(target, errors);
    if (target.kind != Kind::identifier) errors.add(target.span, "syntax error: expected a name to declare");
  });
}

void check_declarator(Node& declarator, ErrorList& errors) {
  check_pattern(*declarator.children[0], true, errors);
  const Node& declaration = *declarator.parent;
  const Node& statement = *declaration.parent;
  const bool is_loop_variable =
      (statement.kind == Kind::for_of || statement.is(form::for_in)) && is_first_child(declaration);
  if (declarator.children[1] != nullptr || is_loop_variable) return;
  if (declarator[0].kind != Kind::identifier) {
    errors.add(declarator.span, "syntax error: destructuring needs a value");
  } else if (declaration.text == "const") {
    errors.add(declarator.span, fmt::format("the const '{}' has no value", declarator[0].text),
               "give it one here, or declare it with 'let'");
  }
}

void check_rest(const Node& spread, ErrorList& errors) {
  const Node& whole = *spread.parent;
  if (whole.children.back() == &spread) return;
  const bool is_declared = whole.parent->kind == Kind::declarator && is_first_child(whole);
  if (whole.kind == Kind::function || is_declared || is_written(whole)) {
    errors.add(spread.span, "syntax error: a rest element must come last");
  }
}

void check_switch(const Node& node, ErrorList& errors) {
  const Node* first = nullptr;
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    if (node[i].children[0] != nullptr) continue;
    if (first != nullptr) errors.add(node[i].span, "this switch has a second 'default'", {}, first->span, "the first");
    first = &node[i];
  }
}

void check(Node& node, ErrorList& errors) {
  switch (node.kind) {
    case Kind::break_:
    case Kind::continue_: return check_jump(node, errors);
    case Kind::declarator: return check_declarator(node, errors);
    case Kind::spread: return check_rest(node, errors);
    case Kind::switch_: return check_switch(node, errors);
    case Kind::update: return check_place(node[0], errors);
    case Kind::assign:
      return node.text == "=" ? check_pattern(*node.children[0], false, errors) : check_place(node[0], errors);
    case Kind::for_of:
      if (node[0].kind != Kind::declaration) check_pattern(*node.children[0], false, errors);
      return;
    case Kind::function:
      for (std::size_t i = 1; i < node.children.size(); ++i) check_pattern(*node.children[i], true, errors);
      return;
    case Kind::labelled:
      if (const Node* outer = label_around(node)) {
        errors.add(node.span, fmt::format("the label '{}' is already in use", node.text), {}, outer->span, "here");
      }
      return;
    default: return;
  }
}

}  // namespace

void find_early_errors(Node& program, ErrorList& errors) {
  walk(program, [&](Node& node) { check(node, errors); });
}

}  // namespace kernelc::syntax
