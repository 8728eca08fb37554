// Runs the script's own functions: calls, scopes, patterns and statements.
#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {
namespace {

/// Whether a break or continue is aimed at this loop or switch.
bool aims_at(const Node& jump, const Node& statement) {
  for (const Node* label = statement.parent; label->kind == Kind::labelled; label = label->parent) {
    if (label->text == jump.text) return true;
  }
  return jump.kind != Kind::return_ && jump.text.empty();
}

}  // namespace

JsValue Evaluator::call(const JsValue& callee, JsValues arguments, const Node& site, const JsValue& self) {
  if (const auto* builtin = callee.as<Builtin>()) {
    if (!builtin->path.starts_with(operation_prefix)) return call_builtin(*this, builtin->path, arguments, site);
    return turn_to_host().call_operation(builtin->path.substr(operation_prefix.size()), std::move(arguments), site);
  }
  if (is_kernel(callee)) {
    if (!is_in_pipeline()) throw unknown(site.span, "it is a kernel's result");
    return turn_to_host().launch(*callee.as<Made>(), std::move(arguments), site);
  }
  if (callee.function() == nullptr) throw unknown(site.span, "{} is called as a function", describe(known(callee)));
  const Node& function = *callee.function();
  const bool is_pipeline = &site == &function;
  if (function.is_coroutine && !is_pipeline && !is_in_pipeline())
    throw unknown(site.span, "it comes from an async function or a generator");
  if (is_pipeline) steps_ = 0;

  frames_.push_back({.id = ++frames_made_, .outer = callee.as<Made>()->frame, .site = &site});
  // An arrow function has the `this` of where it stands, unless it is a pipeline.
  if (!function.is_arrow || is_pipeline) frames_.back().variables[nullptr] = self;
  open_scope(function);
  const JsValue given = make_array(std::move(arguments));
  for (const Node* parameter : std::span(function.children).subspan(1))
    bind(*parameter, destructured(given, *parameter), true);
  given.array()->items.clear();  // So that a pipeline can let go of its arguments.
  JsValue result = function[0].kind == Kind::block ? execute(function[0]).value : evaluate(function[0]);
  frames_.pop_back();
  return result;
}

/// Null for a variable of a call that has ended, which is worked out from its declaration like the script's own.
JsValue* Evaluator::local(const Binding* binding) {
  std::uint64_t wanted = frames_.empty() ? 0 : frames_.back().id;
  for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
    if (frame->id != wanted) continue;
    if (const auto found = frame->variables.find(binding); found != frame->variables.end()) return &found->second;
    wanted = frame->outer;
  }
  return nullptr;
}

void Evaluator::open_scope(const Node& scope) {
  for (const Binding* binding : scope.declared) {
    JsValue& value = frames_.back().variables[binding] = {};
    if (binding->kind == Binding::Kind::function) {
      value = make_function(*binding->value, frames_.back().id);
    } else if (binding->kind != Binding::Kind::var && binding->kind != Binding::Kind::parameter) {
      value = {unknown(binding->declaration->span, "a variable is used above its declaration")};
    }
  }
}

void Evaluator::bind(const Node& target, const JsValue& value, bool declares) {
  switch (target.kind) {
    case Kind::assign:
      return bind(target[0], testable(value, target.span).is<Undefined>() ? evaluate(target[1]) : value, declares);
    case Kind::property:
    case Kind::spread: return bind(target[0], value, declares);
    case Kind::array:
    case Kind::object:
      for (const Node* part : target.children) {
        if (part != nullptr) bind(*part, destructured(value, *part), declares);
      }
      return;
    case Kind::member:
    case Kind::index: {
      const JsValue whole = evaluate(target[0]);
      return store(*this, whole, key_of(target), value, target.span);
    }
    default: break;
  }
  JsValue* variable = target.binding != nullptr ? local(target.binding) : nullptr;
  if (variable == nullptr) throw unknown(target.span, "it assigns to '{}', which is outside the function", target.text);
  if (!declares && target.binding->kind == Binding::Kind::const_)
    throw unknown(target.span, "it assigns to the const '{}'", target.text);
  *variable = declares ? value : storable(value, target.span);
}

/// What one child of a pattern takes from the whole, or one parameter from the arguments.
JsValue Evaluator::destructured(const JsValue& whole, const Node& part) {
  const Node& pattern = *part.parent;
  if (part.kind == Kind::property) return field(whole, to_text(key_of(part), part.span), part.span);
  if (pattern.kind != Kind::object) {
    const std::size_t length = length_of(whole, part.span);
    const auto parts = pattern.children.begin() + (pattern.kind == Kind::function ? 1 : 0);
    const auto first = static_cast<std::size_t>(std::ranges::find(pattern.children, &part) - parts);
    if (part.kind != Kind::spread) return first < length ? item_of(*this, whole, first, part.span) : JsValue{};
    JsValues rest;
    for (std::size_t i = first; i < length; ++i) rest.push_back(item_of(*this, whole, i, part.span));
    return make_array(std::move(rest));
  }
  const Collection& object = fields_of(whole, part.span);
  JsValue rest = make_object();
  for (std::size_t i = 0; i < object.items.size(); ++i) {
    const auto takes = [&](const Node* other) {
      return other != &part && to_text(key_of(*other), other->span) == object.key(i);
    };
    if (std::ranges::none_of(pattern.children, takes)) rest.collection()->set(object.key(i), object.items[i]);
  }
  return rest;
}

Evaluator::Completion Evaluator::execute(const Node& statement) {
  const Descent descent(*this, statement);
  Completion end;
  open_scope(statement);
  switch (statement.kind) {
    case Kind::block: end = execute_all(statement, 0); break;
    case Kind::switch_: end = execute_switch(statement); break;
    case Kind::expression_statement: evaluate(statement[0]); break;
    case Kind::function_declaration: break;
    case Kind::declaration: return execute_all(statement, 0);
    case Kind::declarator:
      if (statement.children[1] != nullptr || statement.parent->text != "var")
        bind(statement[0], statement.children[1] != nullptr ? evaluate(statement[1]) : JsValue{}, true);
      break;
    case Kind::if_: {
      const Node* branch = statement.children[is_truthy(evaluate(statement[0]), statement[0].span) ? 1 : 2];
      return branch != nullptr ? execute(*branch) : end;
    }
    case Kind::labelled:
      end = execute(statement[0]);
      return end.jump != nullptr && end.jump->text == statement.text ? Completion{} : end;
    case Kind::break_:
    case Kind::continue_: return {.jump = &statement};
    case Kind::return_: return {&statement, statement.children[0] != nullptr ? evaluate(statement[0]) : JsValue{}};
    case Kind::other:
      if (statement.is(form::throw_) && is_in_pipeline()) throw thrown_by(statement);
      evaluate(statement);
      break;
    default: end = execute_loop(statement);
  }
  // Forgetting a scope's variables lets the arrays of a pipeline go.
  for (const Binding* binding : statement.declared) frames_.back().variables.erase(binding);
  return end;
}

/// Nothing can catch it, so only its message matters.
Unknown Evaluator::thrown_by(const Node& statement) {
  const Node& value = statement[0];
  const bool is_error = callee_name(value).ends_with("Error") && argument(value, 0) != nullptr;
  return unknown(statement.span, "it throws: {}", to_text(evaluate(is_error ? value[1] : value), statement.span));
}

Evaluator::Completion Evaluator::execute_all(const Node& parent, std::size_t first) {
  for (std::size_t i = first; i < parent.children.size(); ++i) {
    if (Completion end = execute(parent[i]); end.jump != nullptr) return end;
  }
  return {};
}

Evaluator::Completion Evaluator::execute_loop(const Node& loop) {
  const bool is_for = loop.kind == Kind::for_;
  if (is_for && loop.children[0] != nullptr) execute(loop[0]);
  const JsValue iterated = loop.kind == Kind::for_of ? evaluate(loop[1]) : JsValue{};
  for (std::size_t turn = 0;; ++turn) {
    if (loop.kind == Kind::for_of) {
      if (turn >= length_of(iterated, loop[1].span)) return {};
      const bool declares = loop[0].kind == Kind::declaration;
      bind(declares ? loop[0][0][0] : loop[0], item_of(*this, iterated, turn, loop[1].span), declares);
    } else if (const Node* condition = loop.children[is_for ? 1 : 0]; loop.kind != Kind::do_while || turn > 0) {
      if (condition != nullptr && !is_truthy(evaluate(*condition), condition->span)) return {};
    }
    Completion end = execute(*loop.children.back());
    if (end.jump != nullptr && !aims_at(*end.jump, loop)) return end;
    if (end.jump != nullptr && end.jump->kind == Kind::break_) return {};
    if (is_for && loop.children[2] != nullptr) evaluate(loop[2]);
  }
}

Evaluator::Completion Evaluator::execute_switch(const Node& node) {
  const JsValue subject = testable(evaluate(node[0]), node.span);
  const auto arms = std::span(node.children).subspan(1);
  const auto is_default = [](const Node* arm) { return arm->children[0] == nullptr; };
  const auto matches = [&](const Node* arm) {
    return !is_default(arm) && strictly_equal(subject, evaluate((*arm)[0]));
  };
  auto arm = std::ranges::find_if(arms, matches);
  if (arm == arms.end()) arm = std::ranges::find_if(arms, is_default);
  for (; arm != arms.end(); ++arm) {
    Completion end = execute_all(**arm, 1);
    if (end.jump != nullptr) return end.jump->kind == Kind::break_ && aims_at(*end.jump, node) ? Completion{} : end;
  }
  return {};
}

}  // namespace kernelc::script
