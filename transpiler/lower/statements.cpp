// Lowerer: statements and control flow.
#include <fmt/format.h>

#include <algorithm>

#include "ir/walk.hpp"
#include "lower/lowerer.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

using ir::Stmt;

ir::Block labelled(ir::Block body, int label) {
  if (label == 0) return body;
  return ir::block_of({.kind = Stmt::Kind::block, .label = label, .body = std::move(body)});
}

bool ends_in_jump(const Node& node) {
  if (node.kind == Kind::break_ || node.kind == Kind::continue_ || node.kind == Kind::return_) return true;
  const std::size_t first = node.kind == Kind::case_ ? 1 : 0;
  return (node.kind == Kind::block || node.kind == Kind::case_) && node.children.size() > first &&
         ends_in_jump(*node.children.back());
}

/// No case runs on into the next, and the default is last: such a switch is a chain of ifs.
bool is_plain_switch(const Node& node) {
  return std::all_of(node.children.begin() + 1, node.children.end(), [&](const Node* branch) {
    return branch == node.children.back() ||
           (branch->children[0] != nullptr && (branch->children.size() == 1 || ends_in_jump(*branch)));
  });
}

/// Each turn has its own copy of a header's `let`s, so a function that is made there goes on seeing the first values.
void refuse_closures_in_header(const Node& loop) {
  for (const Binding* binding : loop.declared) {
    for (const Node* use : binding->references) {
      if (!binding->reassigned || use->span.begin >= loop[0].span.end ||
          syntax::enclosing_function(*use) == syntax::enclosing_function(loop)) {
        continue;
      }
      refuse(use->span,
             fmt::format("this function keeps the '{}' from before the loop, and not the one that the loop changes",
                         binding->name),
             "define the function in the loop's body, or pass the value to it");
    }
  }
}

}  // namespace

void Lowerer::statements(const Node& parent, std::size_t first) {
  for (std::size_t i = first; i < parent.children.size() && ir::falls_through(code_.block()); ++i) statement(parent[i]);
}

void Lowerer::statement(const Node& node) {
  const int depth = depth_;
  try {
    lower_statement(node, {});
  } catch (const Refusal& refusal) {
    depth_ = depth;
    report(refusal);
    if (node.kind == Kind::declaration || node.kind == Kind::other) break_names_of(node);
  }
}

void Lowerer::lower_statement(const Node& node, std::vector<std::string> labels) {
  spend(node);
  switch (node.kind) {
    case Kind::labelled: labels.push_back(node.text); return lower_statement(node[0], std::move(labels));
    case Kind::for_:
    case Kind::while_:
    case Kind::do_while: return loop(node, std::move(labels));
    case Kind::for_of: return for_of(node, std::move(labels));
    case Kind::switch_: return switch_statement(node, std::move(labels));
    default: break;
  }
  if (!labels.empty()) return with_target({.names = std::move(labels)}, [&] { statement(node); });
  switch (node.kind) {
    case Kind::block:
      enter_scope(node);
      statements(node);
      return leave_scope(node);
    case Kind::expression_statement:
      // A lone string is a directive, as "use strict" is.
      return node[0].kind == Kind::string ? void() : discard(node[0]);
    case Kind::declaration: return declaration(node);
    case Kind::function_declaration: return;
    case Kind::if_: return if_statement(node);
    case Kind::break_:
    case Kind::continue_: return jump(node);
    case Kind::return_:
      return return_statement(node.children.empty() || node.children[0] == nullptr ? undefined() : data(node[0]), node);
    default: refuse_unsupported(node);
  }
}

void Lowerer::declaration(const Node& node) {
  for (const Node* declarator : node.children) {
    const Node& target = (*declarator)[0];
    const Node* value = declarator->children.size() > 1 ? declarator->children[1] : nullptr;
    if (target.kind == Kind::identifier && names_function(*target.binding)) {
      locals_[target.binding] = {.state = Local::State::fixed, .value = function_value(*target.binding)};
    } else if (value != nullptr) {
      Value initial = evaluate(*value);
      if (initial.kind == Value::Kind::function) refuse_function_value(initial, value->span);
      bind(target, std::move(initial), true);
    } else if (node.text != "var") {
      bind(target, undefined(), true);
    }
  }
}

void Lowerer::if_statement(const Node& node) {
  Expr test = ir::boolean(false);
  try {
    test = condition(node[0]);
  } catch (const Refusal& refusal) {
    report(refusal);
  }
  ir::Block yes = code_.collect([&] { statement(node[1]); });
  ir::Block no = code_.collect([&] {
    if (node.children.size() > 2 && node.children[2] != nullptr) statement(node[2]);
  });
  code_.add(ir::branch(std::move(test), std::move(yes), std::move(no), node.span));
}

void Lowerer::with_target(JumpTarget target, const ir::Builder::Body& body) {
  struct Pop {
    std::vector<JumpTarget>& targets;
    ~Pop() { targets.pop_back(); }
  };
  std::vector<JumpTarget>& targets = frames_.back().targets;
  targets.push_back(std::move(target));
  const Pop pop{targets};
  ir::Block block = code_.collect(body);
  code_.add(labelled(std::move(block), targets.back().break_label));
}

void Lowerer::add_loop(const Node& node, std::vector<std::string> labels, const std::function<Expr()>& test,
                       const ir::Builder::Body& body, const ir::Builder::Body& step) {
  with_target({.kind = JumpTarget::Kind::loop, .names = std::move(labels)}, [&] {
    memory_.enter_loop();
    Stmt loop{.kind = Stmt::Kind::loop, .span = node.span};
    loop.body = code_.collect([&] { loop.value = test(); });
    if (!loop.body.empty()) loop.body.push_back(ir::break_unless(std::exchange(loop.value, ir::boolean(true))));
    ir::Block turn = code_.collect(body);
    ir::append(loop.body, labelled(std::move(turn), frames_.back().targets.back().continue_label));
    loop.other = code_.collect(step);
    code_.add(std::move(loop));
    memory_.leave_loop();
  });
}

void Lowerer::loop(const Node& node, std::vector<std::string> labels) {
  const bool is_for = node.kind == Kind::for_;
  const Node* test = node.children[is_for ? 1 : 0];
  refuse_closures_in_header(node);
  enter_scope(node);
  if (is_for && node.children[0] != nullptr) statement(node[0]);
  add_loop(
      node, std::move(labels),
      [&] { return test == nullptr || node.kind == Kind::do_while ? ir::boolean(true) : condition(*test); },
      [&] { statement(*node.children.back()); },
      [&] {
        if (is_for && node.children[2] != nullptr) discard(node[2]);
        if (node.kind == Kind::do_while) code_.add(ir::break_unless(condition(*test)));
      });
  leave_scope(node);
}

void Lowerer::for_of(const Node& node, std::vector<std::string> labels) {
  enter_scope(node);
  const Value list = memory_.hold(data(node[1]), site(node), "items");
  const Expr length = memory_.length(list, node[1].span);
  const Expr position = code_.var("position", ir::number(0));
  const bool declares = node[0].kind == Kind::declaration;
  add_loop(
      node, std::move(labels), [&] { return arithmetic(Op::less, position, length); },
      [&] {
        bind(declares ? node[0][0][0] : node[0], memory_.fetch(memory_.at(list, position, node[1].span), node[1].span),
             declares);
        statement(node[2]);
      },
      [&] { code_.set(position, position + 1); });
  leave_scope(node);
}

void Lowerer::switch_statement(const Node& node, std::vector<std::string> labels) {
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    if (const Node* test = node[i].children[0]) require_comparable(*test, test->span);
  }
  Value subject = data(node[0]);
  memory_.to_number(subject, node[0].span);
  subject = memory_.hold(std::move(subject), site(node), "subject");
  enter_scope(node);
  with_target({.kind = JumpTarget::Kind::switch_, .names = std::move(labels)},
              [&] { is_plain_switch(node) ? cases_in_turn(node, subject) : cases_falling_through(node, subject); });
  leave_scope(node);
}

void Lowerer::cases_in_turn(const Node& node, const Value& subject) {
  Value matches = scalar(ir::boolean(false));
  std::size_t tests = 0;
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    const Node& branch = node[i];
    const auto test = [&] {
      return scalar(branch.children[0] == nullptr ? ir::boolean(true)
                                                  : strictly_equal(subject, data(branch[0]), branch.span));
    };
    matches = logical("||", std::move(matches), test, branch);
    if (branch.children.size() == 1) {
      if (++tests % most_tests_in_turn == 0) matches = memory_.hold(std::move(matches), site(branch), "partial");
      continue;
    }
    tests = 0;
    code_.add(ir::branch(std::exchange(matches, scalar(ir::boolean(false))).expr,
                         code_.collect([&] { statements(branch, 1); }), {}, branch.span));
    if (code_.block().back().value.is(1)) {
      ir::Block always = std::move(code_.block().back().body);
      code_.block().pop_back();
      return code_.add(std::move(always));
    }
  }
}

/// Finds the first case to run, and then runs it and all after it.
void Lowerer::cases_falling_through(const Node& node, const Value& subject) {
  const auto is_default = [](const Node* branch) { return branch->children[0] == nullptr; };
  const auto fallback =
      std::find_if(node.children.begin() + 1, node.children.end(), is_default) - node.children.begin();
  const Expr first = code_.var("firstCase", ir::number(static_cast<double>(fallback)));
  const int found = module_.add_label();
  code_.add(labelled(code_.collect([&] {
    for (std::size_t i = 1; i < node.children.size(); ++i) {
      if (is_default(node.children[i])) continue;
      code_.when(strictly_equal(subject, data(node[i][0]), node[i].span), [&] {
        code_.set(first, static_cast<double>(i));
        code_.add(ir::leave(found));
      });
    }
  }),
                     found));
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    if (node[i].children.size() > 1) code_.when(first <= static_cast<double>(i), [&] { statements(node[i], 1); });
  }
}

void Lowerer::jump(const Node& node) {
  const bool is_break = node.kind == Kind::break_;
  bool is_innermost_loop = true;
  std::vector<JumpTarget>& targets = frames_.back().targets;
  for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
    const bool is_loop = target->kind == JumpTarget::Kind::loop;
    const bool matches = node.text.empty() ? is_loop || (is_break && target->kind == JumpTarget::Kind::switch_)
                                           : std::ranges::count(target->names, node.text) != 0;
    if (matches && is_loop && is_innermost_loop) {
      return code_.add(ir::statement(is_break ? Stmt::Kind::break_ : Stmt::Kind::continue_, {}, node.span));
    }
    if (matches) {
      int& label = is_break ? target->break_label : target->continue_label;
      if (label == 0) label = module_.add_label();
      return code_.add(ir::leave(label, node.span));
    }
    is_innermost_loop = is_innermost_loop && !is_loop;
  }
  refuse(node.span, "this has no loop or label to go to");
}

}  // namespace kernelc::lower
