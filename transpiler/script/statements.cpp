// Runs the script's own functions: calls, statements and assignments.
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "script/evaluator.hpp"
#include "script/operators.hpp"
#include "script/shapes.hpp"
#include "syntax/walk.hpp"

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
    if (!options_.launch || frames_.empty()) throw Stuck(site.span, "it is a kernel's result");
    steps_ = 0;
    return options_.launch(*kernel, arguments, site);
  }
  const auto* function = callee.as<Function>();
  if (function == nullptr) throw Stuck(site.span, fmt::format("{} is called as a function", describe(known(callee))));
  const Node& node = *function->node;
  if (node.is_coroutine && !options_.launch) throw Stuck(site.span, "it comes from an async function or a generator");

  struct Leave {
    std::vector<Frame>& frames;
    ~Leave() { frames.pop_back(); }
  };
  // An arrow function has the `this` of where it stands, unless it is a pipeline.
  const bool takes_self = !node.is_arrow || &site == &node;
  frames_.push_back({.id = ++frames_made_, .function = *function, .self = takes_self ? self : Value{}});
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
      for (const Node* declarator : statement.children) declare(*declarator);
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
  Completion end;
  if (scope.kind == Kind::block) {
    end = execute_all(scope, 0);
  } else {
    end = scope.kind == Kind::switch_ ? execute_switch(scope) : execute_loop(scope);
  }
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

void Evaluator::declare(const Node& declarator) {
  if (declarator.children[1] != nullptr) {
    bind(declarator[0], evaluate(declarator[1]), true);
  } else if (declarator.parent->text != "var") {
    bind(declarator[0], {}, true);
  }
}

void Evaluator::bind(const Node& target, Value value, bool declares) {
  if (target.kind == Kind::assign) {
    bind(target[0], known(value).is<Undefined>() ? evaluate(target[1]) : value, declares);
  } else if (target.kind == Kind::array || target.kind == Kind::object) {
    for (const Node* part : target.children) {
      if (part == nullptr) continue;
      const bool is_wrapped = part->kind == Kind::property || part->kind == Kind::spread;
      bind(is_wrapped ? (*part)[0] : *part, destructured(value, *part), declares);
    }
  } else if (Value* variable = declares ? local(*target.binding) : nullptr) {
    *variable = std::move(value);
  } else {
    store(place(target), std::move(value));
  }
}

/// What one child of a pattern takes from the whole.
Value Evaluator::destructured(const Value& whole, const Node& part) {
  const Node& pattern = *part.parent;
  const auto key_of = [&](const Node& property) {
    return property.children[1] != nullptr ? to_text(evaluate(property[1]), property.span) : property.text;
  };
  if (part.kind == Kind::property) return field(whole, key_of(part), part.span);
  if (pattern.kind == Kind::array) {
    const auto position = std::ranges::find(pattern.children, &part) - pattern.children.begin();
    if (part.kind != Kind::spread) return element(whole, {static_cast<double>(position)}, part.span);
    const Values& items = items_of(whole, part.span);
    return make_array({items.begin() + std::min(position, std::ssize(items)), items.end()});
  }
  const Collection* object = whole.collection();
  if (object == nullptr) throw Stuck(part.span, fmt::format("{} is used as an object", describe(known(whole))));
  if (const Unknown why = object->doubt()) throw Stuck(why);
  Value rest = make_object();
  for (std::size_t i = 0; i < object->items.size(); ++i) {
    const auto takes = [&](const Node* other) { return other != &part && key_of(*other) == object->key(i); };
    if (std::ranges::none_of(pattern.children, takes)) rest.collection()->set(object->key(i), object->items[i]);
  }
  return rest;
}

Evaluator::Place Evaluator::place(const Node& target) {
  if (target.kind == Kind::identifier) return {.target = &target};
  Value object = evaluate(target[0]);
  return {&target, std::move(object),
          target.kind == Kind::member ? make_string(target.text, target.span) : evaluate(target[1])};
}

void Evaluator::store(const Place& where, Value value) {
  const Node& target = *where.target;
  if (value.is<Function>() && value.as<Function>()->frame != 0)
    throw Stuck(target.span, "it keeps a closure for later");
  if (target.kind == Kind::identifier) {
    Value* variable = target.binding != nullptr ? local(*target.binding) : nullptr;
    if (variable == nullptr)
      throw Stuck(target.span, fmt::format("it assigns to '{}', which is outside the function", target.text));
    if (target.binding->kind == Binding::Kind::const_)
      throw Stuck(target.span, fmt::format("it assigns to the const '{}'", target.text));
    *variable = std::move(value);
    return;
  }
  Collection& collection = writable(where.object, target.span);
  if (!collection.is_array) {
    spend(collection.keys.size() / 16, target.span);
    return collection.set(to_text(where.key, target.span), std::move(value));
  }
  const double index = to_number(where.key, target.span);
  const auto size = static_cast<double>(collection.items.size());
  const bool is_index = index >= 0 && index == std::floor(index);
  if (collection.element) {
    if (!is_index || index >= size) return;
    value = {stored_as(*collection.element, to_number(value, target.span))};
  } else if (!is_index) {
    throw Stuck(target.span, fmt::format("it writes to an array at {}", index));
  } else if (index >= size) {
    spend(static_cast<std::size_t>(std::min(index - size, 1e9)), target.span);
    collection.items.resize(static_cast<std::size_t>(index) + 1, {Undefined{.is_hole = true}});
  }
  collection.items[static_cast<std::size_t>(index)] = std::move(value);
}

Value Evaluator::assign(const Node& node) {
  // As in `const a = module.exports = f`. Where the value is stored, Flow sees it.
  const bool is_export = node[0].kind == Kind::member && global_path(node[0]).find("exports") != std::string::npos;
  const bool is_repeated_export = is_export && node.parent->kind == Kind::expression_statement;
  if (frames_.empty() && node.text == "=" && !is_repeated_export) return known(constant(node[1]));
  if (frames_.empty()) throw Stuck(node.span, "the script assigns to it more than once");

  if (node[0].kind == Kind::array || node[0].kind == Kind::object) {
    Value value = evaluate(node[1]);
    bind(node[0], value, false);
    return value;
  }
  const Place where = place(node[0]);
  if (node.text == "=") {
    Value value = evaluate(node[1]);
    store(where, value);
    return value;
  }
  Value old = node[0].kind == Kind::identifier ? identifier(node[0]) : element(where.object, where.key, node.span);
  if (node.kind == Kind::update) {
    const double before = to_number(old, node.span);
    const double after = before + (node.text == "++" ? 1 : -1);
    store(where, {after});
    return {node.is_prefix ? after : before};
  }
  const std::string_view op = std::string_view(node.text).substr(0, node.text.size() - 1);
  const bool is_logical = among(op, {"&&", "||", "??"});
  if (is_logical && (op == "??" ? !old.is_nullish() : is_truthy(old, node.span) == (op == "||"))) return old;
  Value value = is_logical ? evaluate(node[1]) : apply_binary(op, old, evaluate(node[1]), node.span);
  store(where, value);
  return value;
}

}  // namespace kernelc::script
