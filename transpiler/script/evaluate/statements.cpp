// Runs the script's own functions: calls and statements.
#include <algorithm>
#include <utility>

#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {
namespace {

/// Whether a break or continue is aimed at this loop or switch.
bool aims_at(const Node& jump, const Node& statement) {
  if (jump.kind == Kind::return_) return false;
  for (const Node* label = statement.parent; label->kind == Kind::labelled; label = label->parent) {
    if (label->text == jump.text) return true;
  }
  return jump.text.empty();
}

}  // namespace

Value Evaluator::call(const Value& callee, Values arguments, const Node& site, const Value& self) {
  if (const auto* builtin = callee.as<Builtin>()) return call_builtin(builtin->path, arguments, site);
  if (const auto* kernel = callee.as<Kernel>()) {
    if (!is_in_pipeline()) throw Stuck(site.span, "it is a kernel's result");
    steps_ = 0;
    return options_.launch(*kernel, arguments, site);
  }
  const auto* function = callee.as<Function>();
  if (function == nullptr) throw Stuck(site.span, "{} is called as a function", describe(known(callee)));
  const Node& node = *function->node;
  if (node.is_coroutine && &site != &node && !is_in_pipeline())
    throw Stuck(site.span, "it comes from an async function or a generator");

  struct Leave {
    std::vector<Frame>& frames;
    ~Leave() { frames.pop_back(); }
  };
  // An arrow function has the `this` of where it stands, unless it is a pipeline.
  const bool takes_self = !node.is_arrow || &site == &node;
  frames_.push_back({.id = ++frames_made_, .function = *function, .self = takes_self ? self : Value{}, .site = &site});
  const Leave leave{frames_};
  open_scope(node);
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    if (node[i].kind == Kind::spread) {
      const auto first = arguments.begin() + static_cast<std::ptrdiff_t>(std::min(i - 1, arguments.size()));
      bind(node[i][0], make_array({first, arguments.end()}), true);
    } else {
      bind(node[i], i <= arguments.size() ? std::move(arguments[i - 1]) : Value{}, true);
    }
  }
  arguments.clear();
  return node[0].kind == Kind::block ? execute(node[0]).value : evaluate(node[0]);
}

Evaluator::Frame* Evaluator::frame_with(std::uint64_t id) {
  const auto frame = std::ranges::find(frames_, id, &Frame::id);
  return frame == frames_.end() ? nullptr : &*frame;
}

/// A variable of a call that has ended is, like the script's own, worked out from its declaration.
Value* Evaluator::local(const Binding& binding) {
  for (Frame* frame = frames_.empty() ? nullptr : &frames_.back(); frame != nullptr;
       frame = frame_with(frame->function.frame)) {
    const auto found = frame->variables.find(&binding);
    if (found != frame->variables.end()) return &found->second;
  }
  return nullptr;
}

void Evaluator::open_scope(const Node& scope) {
  Frame& frame = frames_.back();
  for (const Binding* binding : scope.declared) {
    Value& value = frame.variables[binding] = {};
    if (binding->kind == Binding::Kind::function) {
      value = {Function{binding->value, frame.id}};
    } else if (binding->kind != Binding::Kind::var && binding->kind != Binding::Kind::parameter) {
      value = {unknown(binding->declaration->span, "a variable is used above its declaration")};
    }
  }
}

Evaluator::Completion Evaluator::execute(const Node& statement) {
  const Step step(*this, statement);
  switch (statement.kind) {
    case Kind::block:
    case Kind::for_:
    case Kind::for_of:
    case Kind::switch_: return execute_in_scope(statement);
    case Kind::while_:
    case Kind::do_while: return execute_loop(statement);
    case Kind::expression_statement: evaluate(statement[0]); return {};
    case Kind::function_declaration: return {};
    case Kind::declaration:
      for (const Node* part : statement.children) {
        const Node* value = part->children[1];
        if (value != nullptr || statement.text != "var")
          bind((*part)[0], value != nullptr ? evaluate(*value) : Value{}, true);
      }
      return {};
    case Kind::if_: {
      const Node* branch = statement.children[is_truthy(evaluate(statement[0]), statement[0].span) ? 1 : 2];
      return branch != nullptr ? execute(*branch) : Completion{};
    }
    case Kind::labelled: {
      const Completion end = execute(statement[0]);
      return end.jump != nullptr && end.jump->text == statement.text ? Completion{} : end;
    }
    case Kind::break_:
    case Kind::continue_: return {.jump = &statement};
    case Kind::return_: return {&statement, statement.children[0] != nullptr ? evaluate(statement[0]) : Value{}};
    default: return {.value = evaluate_other(statement)};
  }
}

Evaluator::Completion Evaluator::execute_all(const Node& parent, std::size_t first) {
  for (std::size_t i = first; i < parent.children.size(); ++i) {
    if (Completion end = execute(parent[i]); end.jump != nullptr) return end;
  }
  return {};
}

/// Forgets a scope's variables at its end, which lets the arrays of a pipeline go.
Evaluator::Completion Evaluator::execute_in_scope(const Node& scope) {
  open_scope(scope);
  Completion end = scope.kind == Kind::block     ? execute_all(scope, 0)
                   : scope.kind == Kind::switch_ ? execute_switch(scope)
                                                 : execute_loop(scope);
  for (const Binding* binding : scope.declared) frames_.back().variables.erase(binding);
  return end;
}

Evaluator::Completion Evaluator::execute_loop(const Node& loop) {
  const bool is_for = loop.kind == Kind::for_;
  if (is_for && loop.children[0] != nullptr) execute(loop[0]);
  const Value iterated = loop.kind == Kind::for_of ? evaluate(loop[1]) : Value{};
  const auto begin_turn = [&](std::size_t turn) {
    if (loop.kind != Kind::for_of) {
      const Node* condition = loop.children[is_for ? 1 : 0];
      return condition == nullptr || (loop.kind == Kind::do_while && turn == 0) ||
             is_truthy(evaluate(*condition), condition->span);
    }
    const Values& items = items_of(iterated, loop[1].span);
    const bool declares = loop[0].kind == Kind::declaration;
    if (turn < items.size()) bind(declares ? loop[0][0][0] : loop[0], items[turn], declares);
    return turn < items.size();
  };
  for (std::size_t turn = 0; begin_turn(turn); ++turn) {
    Completion end = execute(*loop.children.back());
    if (end.jump != nullptr && !aims_at(*end.jump, loop)) return end;
    if (end.jump != nullptr && end.jump->kind == Kind::break_) break;
    if (is_for && loop.children[2] != nullptr) evaluate(loop[2]);
  }
  return {};
}

Evaluator::Completion Evaluator::execute_switch(const Node& node) {
  const Value subject = evaluate(node[0]);
  const auto first = node.children.begin() + 1;
  auto arm = std::find_if(first, node.children.end(), [&](const Node* candidate) {
    return candidate->children[0] != nullptr && strictly_equal(subject, evaluate((*candidate)[0]));
  });
  if (arm == node.children.end()) {
    arm = std::find_if(first, node.children.end(),
                       [](const Node* candidate) { return candidate->children[0] == nullptr; });
  }
  for (; arm != node.children.end(); ++arm) {
    Completion end = execute_all(**arm, 1);
    if (end.jump != nullptr) return end.jump->kind == Kind::break_ && aims_at(*end.jump, node) ? Completion{} : end;
  }
  return {};
}

}  // namespace kernelc::script
