// What JavaScript refuses before it runs anything, and tree-sitter's grammar lets through.
#include <fmt/core.h>

#include "syntax/parse_steps.hpp"
#include "syntax/text.hpp"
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
    const auto is_target = [&](const Node& above) {
      return is_loop(above) || (is_break && above.kind == Kind::switch_);
    };
    if (around(jump, is_target) != nullptr) return;
    return errors.add(jump.span,
                      is_break ? "'break' is not inside a loop or a switch" : "'continue' is not inside a loop",
                      "to leave a function, write 'return'");
  }
  const Node* target = label_around(jump);
  if (target == nullptr) {
    return errors.add(jump.span, fmt::format("unknown label '{}'", jump.text),
                      fmt::format("write '{}:' before a loop around this, in the same function", jump.text));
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

void check_operands(const Node& operation, ErrorList& errors) {
  const auto clash = [](const Node& a, const Node& b) { return a.text == "??" && among(b.text, {"||", "&&"}); };
  for (const Node* operand : operation.children) {
    const bool is_in_parentheses =
        operand->span.begin != operation.span.begin && operand->span.end != operation.span.end;
    if (is_in_parentheses) continue;
    // tree-sitter reads `a + b = c` as `a + (b = c)`.
    if (operand->kind == Kind::assign) {
      errors.add(operand->span, "syntax error: the left side of this assignment is not a variable",
                 "to compare, write ===; to assign here, put the assignment in parentheses");
    } else if (operand->kind == Kind::unary && operation.text == "**" && is_first_child(*operand)) {
      errors.add(operand->span, "syntax error: a unary operator before ** needs parentheses",
                 "write (-a) ** b or -(a ** b)");
    } else if (operand->kind == Kind::binary && (clash(operation, *operand) || clash(*operand, operation))) {
      errors.add(operation.span, "syntax error: ?? beside || or && needs parentheses",
                 "write (a ?? b) || c or a ?? (b || c)");
    }
  }
}

void check_lexical(const Node& declaration, ErrorList& errors) {
  const Node& parent = *declaration.parent;
  if (parent.kind == Kind::if_ || parent.kind == Kind::labelled || (is_loop(parent) && !is_first_child(declaration))) {
    errors.add(declaration.span, "syntax error: a declaration cannot stand alone here", "put braces around it");
  }
}

void check(Node& node, ErrorList& errors) {
  if (node.kind == Kind::declaration ? node.text != "var" : node.is(form::class_declaration))
    check_lexical(node, errors);
  switch (node.kind) {
    case Kind::unary:
    case Kind::binary: return check_operands(node, errors);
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
