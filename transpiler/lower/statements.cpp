// Lowerer: statements and control flow.
#include "lower/lowerer.hpp"
#include "lower/swaps.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

/// Counts nested statements across calls, which bounds the stack of lowering and of every later pass.
constexpr int max_statement_depth = 1000;

/// A label is made only once a jump needs it.
ir::Block with_label(int label, ir::Block body) {
  return label == 0 ? std::move(body) : ir::block_of(ir::labelled(label, std::move(body)));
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
      if (!binding->reassigned || use->span.begin >= loop[0].span.end) continue;
      if (syntax::enclosing_function(*use) == syntax::enclosing_function(loop)) continue;
      refuse(use->span,
             fmt::format("this function keeps the '{}' from before the loop, and not the one that the loop changes",
                         binding->name),
             "define the function in the loop's body, or pass the value to it");
    }
  }
}

/// `for (let i = a; i < b; i++)`, where nothing else writes to `i`.
bool is_counting(const Node& loop) {
  if (loop.kind != Kind::for_ || loop.declared.size() != 1 || loop.children[1] == nullptr ||
      loop.children[2] == nullptr)
    return false;
  const Binding* counter = loop.declared.front();
  return loop[2].text == "++" && loop[2][0].binding == counter && counter->writes.size() == 1 &&
         loop[1].text.starts_with('<') && loop[1].kind == Kind::binary && loop[1][0].binding == counter;
}

/// A child that may be null or left off.
const Node* optional_child(const Node& node, std::size_t i) {
  return i < node.children.size() ? node.children[i] : nullptr;
}

}  // namespace

void Lowerer::statements(const Node& parent, std::size_t first) {
  for (std::size_t i = first; i < parent.children.size() && ir::falls_through(code_.block());) {
    if (!is_swap_by_variable(std::span(parent.children).subspan(i))) {
      statement(parent[i++]);
      continue;
    }
    memory_.permute([&] {
      for (const std::size_t end = i + 3; i < end; ++i) statement(parent[i]);
    });
  }
}

void Lowerer::statement(const Node& node) {
  spend(node);
  ++statement_depth_;
  const bool is_lowered = attempt([&] {
    if (statement_depth_ > max_statement_depth)
      refuse(node.span, fmt::format("statements and calls nest more than {} deep here", max_statement_depth));
    switch (node.kind) {
      case Kind::block: enter_scope(node); return statements(node);
      case Kind::expression_statement:
        return is_swap(node[0]) ? memory_.permute([&] { discard(node[0]); }) : discard(node[0]);
      case Kind::declaration: return declaration(node);
      case Kind::function_declaration: return;
      case Kind::if_: return if_statement(node);
      case Kind::break_:
      case Kind::continue_: return jump(node);
      case Kind::return_: return add_return(optional_child(node, 0) != nullptr ? data(node[0]) : undefined(), node);
      default: break;
    }
    if (node.is(syntax::form::throw_)) return throw_statement(node);
    if (node.is(syntax::form::class_declaration)) return scope().declare(node[0], define_class(node));
    labelled_statement(node, {});
  });
  --statement_depth_;
  if (!is_lowered && (node.kind == Kind::declaration || node.kind == Kind::other)) scope().poison(node);
}

void Lowerer::if_statement(const Node& node) {
  Expr test = ir::boolean(false);
  const bool is_lowered = attempt([&] { test = condition(node[0]); });
  if (const auto holds = is_lowered ? decided(node[0], test) : std::nullopt) {
    if (const Node* taken = optional_child(node, *holds ? 1 : 2)) statement(*taken);
    return;
  }
  // The prelude picks a branch by type, so the one that does not run may not be valid for these arguments.
  if (!is_lowered && frames_.back().is_specialised) return memory_.end_thread();
  ir::Block yes = code_.collect([&] { statement(node[1]); });
  ir::Block no = optional_child(node, 2) != nullptr ? code_.collect([&] { statement(node[2]); }) : ir::Block{};
  code_.add(ir::branch(std::move(test), std::move(yes), std::move(no), node.span));
}

/// A statement that a jump can name: a loop, a switch, or any that has labels.
void Lowerer::labelled_statement(const Node& node, Labels labels) {
  switch (node.kind) {
    case Kind::labelled: labels.push_back(node.text); return labelled_statement(node[0], std::move(labels));
    case Kind::for_:
    case Kind::while_:
    case Kind::do_while: return loop(node, labels);
    case Kind::for_of: return for_of(node, labels);
    case Kind::switch_: return switch_statement(node, labels);
    default: return labels.empty() ? refuse_unsupported(node) : with_target(node, labels, [&] { statement(node); });
  }
}

void Lowerer::declaration(const Node& node) {
  for (const Node* declarator : node.children) {
    const Node& target = (*declarator)[0];
    if (target.kind == Kind::identifier && scope().declare_function(*target.binding)) continue;
    if (const Node* value = optional_child(*declarator, 1)) {
      bind(target, evaluate(*value), true);
    } else if (node.text != "var") {
      bind(target, undefined(), true);
    }
  }
}

void Lowerer::with_target(const Node& node, const Labels& labels, const Body& body) {
  std::vector<JumpTarget>& targets = frames_.back().targets;
  targets.push_back({&node, labels});
  ir::Block block = code_.collect(body);
  code_.add(with_label(targets.back().break_label, std::move(block)));
  targets.pop_back();
}

void Lowerer::add_loop(const Node& node, const Labels& labels, const std::function<Expr()>& test, const Body& body,
                       const Body& step) {
  with_target(node, labels, [&] {
    memory_.borrows.enter_loop();
    scope().renew();
    ir::Stmt loop{.kind = ir::Stmt::Kind::loop, .span = node.span};
    loop.body = code_.collect([&] { loop.value = test(); });
    if (!loop.body.empty()) loop.body.push_back(ir::break_unless(std::exchange(loop.value, ir::boolean(true))));
    ir::Block turn = code_.collect(body);
    ir::append(loop.body, with_label(frames_.back().targets.back().continue_label, std::move(turn)));
    loop.other = code_.collect(step);
    code_.add(std::move(loop));
    memory_.borrows.leave_loop();
  });
}

void Lowerer::loop(const Node& node, const Labels& labels) {
  const bool is_for = node.kind == Kind::for_;
  const Node* test = node.children[is_for ? 1 : 0];
  refuse_closures_in_header(node);
  enter_scope(node);
  if (is_for && node.children[0] != nullptr) statement(node[0]);
  const Expr start = is_counting(node) && !code_.block().empty() ? code_.block().back().value : Expr{};
  const auto goes_on = [&] {
    if (test == nullptr || node.kind == Kind::do_while) return ir::boolean(true);
    Expr holds = condition(*test);
    const bool is_bound = holds.op == Op::less || holds.op == Op::less_equal;
    if (start.type == Type::number && is_bound)
      memory_.borrows.set_turns(holds.args[1] - start + (holds.op == Op::less ? 0 : 1));
    return holds;
  };
  add_loop(
      node, labels, goes_on, [&] { statement(*node.children.back()); },
      [&] {
        if (is_for && node.children[2] != nullptr) discard(node[2]);
        if (node.kind == Kind::do_while) code_.add(ir::break_unless(condition(*test)));
      });
}

void Lowerer::for_of(const Node& node, const Labels& labels) {
  enter_scope(node);
  const Span span = node[1].span;
  const Value list = memory_.hold(iterable(node[1]), site(node), "items");
  const Memory::Walk walk = memory_.walk(list, span);
  const Expr position = code_.var("position", ir::number(0));
  const bool declares = node[0].kind == Kind::declaration;
  const auto goes_on = [&] {
    memory_.borrows.set_turns(walk.extent);
    return arithmetic(Op::less, position, walk.extent);
  };
  add_loop(
      node, labels, goes_on,
      [&] {
        walk.step(position, [&](Value element, const Expr& /*index*/) {
          bind(declares ? node[0][0][0] : node[0], std::move(element), declares);
          statement(node[2]);
        });
      },
      [&] { code_.set(position, position + 1); });
}

void Lowerer::switch_statement(const Node& node, const Labels& labels) {
  const Value subject = memory_.hold(as_scalar(data(node[0]), node[0].span), site(node), "subject");
  enter_scope(node);
  with_target(node, labels,
              [&] { is_plain_switch(node) ? cases_in_turn(node, subject) : cases_falling_through(node, subject); });
}

void Lowerer::cases_in_turn(const Node& node, const Value& subject) {
  Value matches = scalar(ir::boolean(false));
  std::size_t tests = 0;
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    const Node& branch = node[i];
    const auto test = [&] {
      return scalar(branch.children[0] == nullptr ? ir::boolean(true)
                                                  : strictly_equal(memory_, subject, data(branch[0]), branch.span));
    };
    matches = logical(memory_, site(branch), "||", std::move(matches), test);
    if (branch.children.size() == 1) {
      if (++tests % most_tests_in_turn == 0) memory_.settle_all(matches, "partial");
      continue;
    }
    tests = 0;
    Expr is_taken = std::get<Scalar>(std::exchange(matches, scalar(ir::boolean(false)))).expr;
    if (is_taken.is(1)) return code_.add(code_.collect([&] { statements(branch, 1); }));
    code_.add(ir::branch(std::move(is_taken), code_.collect([&] { statements(branch, 1); }), {}, branch.span));
  }
}

/// Finds the first case to run, and then runs it and all after it.
void Lowerer::cases_falling_through(const Node& node, const Value& subject) {
  const auto is_default = [](const Node* branch) { return branch->children[0] == nullptr; };
  const auto fallback = std::find_if(node.children.begin() + 1, node.children.end(), is_default);
  const Expr first = code_.var("firstCase", ir::number(static_cast<double>(fallback - node.children.begin())));
  const int found = module_.add_label();
  ir::Block search = code_.collect([&] {
    for (std::size_t i = 1; i < node.children.size(); ++i) {
      if (is_default(node.children[i])) continue;
      code_.when(strictly_equal(memory_, subject, data(node[i][0]), node[i].span), [&] {
        code_.set(first, static_cast<double>(i));
        code_.add(ir::leave(found));
      });
    }
  });
  code_.add(ir::labelled(found, std::move(search)));
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    if (node[i].children.size() > 1) code_.when(first <= static_cast<double>(i), [&] { statements(node[i], 1); });
  }
}

void Lowerer::jump(const Node& node) {
  const bool is_break = node.kind == Kind::break_;
  bool is_innermost_loop = true;
  std::vector<JumpTarget>& targets = frames_.back().targets;
  for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
    const bool is_loop = syntax::is_loop(*target->statement);
    const bool matches = node.text.empty() ? is_loop || (is_break && target->statement->kind == Kind::switch_)
                                           : std::ranges::count(target->labels, node.text) != 0;
    if (matches && is_loop && is_innermost_loop)
      return code_.add(ir::statement(is_break ? ir::Stmt::Kind::break_ : ir::Stmt::Kind::continue_, {}, node.span));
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
