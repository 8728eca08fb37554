// Evaluates expressions.
#include "script/evaluate/arrays.hpp"
#include "script/evaluate/device_arrays.hpp"

namespace kernelc::script {
namespace {

/// For one constant, or between two turns of a pipeline to its host.
constexpr std::size_t max_evaluation_steps = 4'000'000;
constexpr int max_evaluation_depth = 600;
constexpr std::size_t text_bytes_per_step = 512;

/// A literal, with where each of its lines stands: they end at line breaks in the file, and at `\n`.
JsValue string_of(const Node& node, std::string_view raw) {
  const Span literal = node.span;
  std::vector<Span> lines{{literal.file, literal.begin + 1, literal.end - 1}};
  for (std::uint32_t i = 1, width = 1; i + 1 < raw.size(); i += width) {
    width = raw[i] == '\\' ? 2 : 1;
    if (raw[i] != '\n' && raw.substr(i, 2) != "\\n") continue;
    lines.back().end = literal.begin + i;
    lines.push_back({literal.file, literal.begin + i + width, literal.end - 1});
  }
  lines.resize(std::ranges::count(node.text, '\n') + 1, literal);
  return {std::make_shared<const Text>(Text{node.text, std::move(lines)})};
}

/// Whether leaving this out of an argument of `console.log` could change what follows.
bool has_effect(const Node& node) {
  if (node.kind != Kind::call) return node.kind == Kind::assign || node.kind == Kind::update || node.text == "delete";
  return global_path(node[0]).empty() ? !is_one_of(callee_name(node), "toFixed toExponential toPrecision toArray join")
                                      : node[0].text == "assign";
}

/// Stops for want of a value that the caller can give under the name that `use` has.
[[noreturn]] void want(const Node& use, const std::string& reason) {
  throw std::make_shared<const NotConstant>(NotConstant{.span = use.span, .reason = reason, .name = use.text});
}

bool is_name(const Node& node) {
  return node.kind == Kind::member ? is_name(node[0]) : node.kind == Kind::this_ || node.kind == Kind::identifier;
}

bool short_circuits(std::string_view op, const JsValue& left, Span span) {
  return op == "??" ? !testable(left, span).is_nullish()
                    : (op == "&&" || op == "||") && is_truthy(left, span) == (op == "||");
}

}  // namespace

Evaluator::Descent::Descent(Evaluator& evaluator, const Node& node) : depth(evaluator.depth_) {
  evaluator.spend(1, node.span);
  if (depth == max_evaluation_depth)
    throw unknown(node.span, "its calls or variables are nested too deeply to evaluate");
  ++depth;
}

void Evaluator::spend(std::size_t steps, Span span) {
  steps_ += steps;
  if (steps_ > max_evaluation_steps)
    throw unknown(span, "it takes more than {} steps to evaluate", max_evaluation_steps);
}

JsValue Evaluator::evaluate(const Node& node) {
  const Descent descent(*this, node);
  switch (node.kind) {
    case Kind::number: return {node.number};
    case Kind::boolean: return {node.number != 0};
    case Kind::string: return string_of(node, project.sources.text(node.span));
    case Kind::identifier: return identifier(node);
    case Kind::this_:
      if (const JsValue* self = local(nullptr); self != nullptr && !self->is<Undefined>()) return known(*self);
      throw unknown(node.span, "'this' is known only when the script runs");
    case Kind::array: return make_array(list(node, 0));
    case Kind::object: return object(node);
    case Kind::function: return frames_.empty() ? make_function(node) : closure(node);
    case Kind::member:
    case Kind::index: return access(node);
    case Kind::call:
    case Kind::new_: return evaluate_call(node);
    case Kind::unary: return apply_unary(node.text, evaluate(node[0]), node.span);
    case Kind::binary: {
      // A long sum or a long string leans to the left, so that side takes a loop.
      const Node* link = &node;
      while ((*link)[0].kind == Kind::binary) link = &(*link)[0];
      JsValue value = evaluate((*link)[0]);
      for (; link != node.parent; link = link->parent) value = operate(link->text, value, (*link)[1], link->span);
      return value;
    }
    case Kind::conditional: return evaluate(node[is_truthy(evaluate(node[0]), node[0].span) ? 1 : 2]);
    case Kind::update:
    case Kind::assign: return assign(node);
    case Kind::sequence: return known(list(node, 0).back());
    default: break;
  }
  if (node.is("null")) return {Null{}};
  if (is_class(node)) return class_value(node);
  if (const auto big = node.is(form::bigint) ? syntax::bigint_value(node[0].text) : std::nullopt) return {*big};
  if (node.is(form::await)) return evaluate(node[0]);
  if (node.is(form::optional_chain)) return frames_.empty() && is_cut_short(node[0]) ? JsValue{} : evaluate(node[0]);
  if (node.is(form::template_string)) return concatenate(list(node, 0), node.span);
  std::string what = node.kind == Kind::spread ? "spread" : node.text;
  std::ranges::replace(what, '_', ' ');
  throw unknown(node.span, "kernelc does not evaluate this {}", what);
}

/// A part that cannot be evaluated does no harm to the parts around it, if it cannot have written anything. That holds
/// outside all calls, and for a mere name.
JsValue Evaluator::attempt(const Node& node) {
  const std::size_t calls = frames_.size();
  if (calls > 0 && !is_name(node)) return evaluate(node);
  try {
    return evaluate(node);
  } catch (const Unknown& why) {
    frames_.resize(calls);
    return {why};
  }
}

/// Whether a link of an optional chain meets null or undefined. If that link has no `?.`, the script itself fails.
bool Evaluator::is_cut_short(const Node& link) {
  const bool is_link = link.kind == Kind::member || link.kind == Kind::index || link.kind == Kind::call;
  return is_link && (is_cut_short(link[0]) || constant(link[0]).is_nullish());
}

JsValue Evaluator::identifier(const Node& name) {
  if (const JsValue* value = name.binding != nullptr ? local(name.binding) : nullptr) return known(*value);
  if (name.binding != nullptr && name.binding->declaration == &name) return known(pattern_value(name));
  try {
    JsValue value = outer_variable(name);
    const Unknown doubt = is_in_pipeline() && value.is<Reference>() ? value.collection()->changed : nullptr;
    if (doubt && name.parent->kind != Kind::member) throw Unknown(doubt);
    return value;
  } catch (const Unknown& why) {
    if (!is_in_pipeline()) throw;
    if (is_callee(name) || !why->can_be_given) throw unknown(name.span, "{}", why->reason);
    want(name, fmt::format("'{}' is not a constant: {}", name.text, why->reason));
  }
}

JsValues Evaluator::list(const Node& node, std::size_t first) {
  JsValues values;
  for (const Node* part : std::span(node.children).subspan(first)) {
    if (part != nullptr && part->kind == Kind::spread) {
      std::ranges::move(iterate(*this, evaluate((*part)[0]), part->span), std::back_inserter(values));
    } else {
      values.push_back(part != nullptr ? attempt(*part) : JsValue{Undefined{.is_hole = true}});
    }
  }
  return values;
}

JsValue Evaluator::object(const Node& node) {
  JsValue result = make_object();
  for (const Node* part : node.children) {
    if (part->kind == Kind::spread) {
      spread_into(*result.collection(), attempt((*part)[0]), part->span);
    } else {
      const std::string key = to_text(key_of(*part), part->span);
      result.collection()->set(key, attempt((*part)[0]));
    }
  }
  if (has_implicit_calls(node)) mark_escaped(result, unknown(node.span, "it has a prototype, a getter or a setter"));
  return result;
}

/// A function that is made in a call. A kernel may use it after that call has ended.
JsValue Evaluator::closure(const Node& function) {
  Captures captures;
  const bool may_change = syntax::any_node(function, [&](const Node& use) {
    if (use.kind == Kind::this_)
      return function.is_arrow && local(nullptr) != nullptr && !local(nullptr)->is<Undefined>();
    const JsValue* value =
        use.binding != nullptr && !function.span.contains(use.binding->scope->span) ? local(use.binding) : nullptr;
    if (value == nullptr || options.given.contains(use.text)) return false;
    if (std::ranges::count(captures, use.binding, &Captures::value_type::first) == 0)
      captures.emplace_back(use.binding, *value);
    return use.binding->reassigned || use.binding->kind == Binding::Kind::var;
  });
  Made made{Made::What::function, &function, frames_.back().id};
  if (!may_change) made.captures = std::make_shared<const Captures>(std::move(captures));
  return {made};
}

JsValue Evaluator::access(const Node& node) {
  const JsValue whole = attempt(node[0]);
  if (node.kind == Kind::index) return element(known(whole), evaluate(node[1]), node.span);
  JsValue value = member(whole, node);
  if (node[0].kind == Kind::member && node[0].text == "constants" && node[0][0].kind == Kind::this_) {
    if (value.is<Undefined>()) want(node, fmt::format("the constant '{}' has no value", node.text));
    if (const auto* why = value.as<Unknown>())
      want(node, fmt::format("its constant '{}' is not known: {}", node.text, (*why)->reason));
  }
  return known(value);
}

/// Of a member, an index or a property.
JsValue Evaluator::key_of(const Node& node) {
  const bool is_computed = node.kind != Kind::member && node.children[1] != nullptr;
  return is_computed ? evaluate(node[1]) : make_string(node.text, node.span);
}

JsValue Evaluator::element(const JsValue& object, const JsValue& key, Span span) {
  if (object.array() != nullptr && key.is<double>()) return known(object.array()->at(*key.as<double>()));
  if (object.is<DeviceArray>() && key.is<double>())
    return device_item(*this, **object.as<DeviceArray>(), *key.as<double>(), span);
  return known(field(object, to_text(key, span), span));
}

JsValue Evaluator::operate(std::string_view op, const JsValue& left, const Node& right, Span span) {
  if (op == "&&" || op == "||" || op == "??") return short_circuits(op, left, span) ? left : evaluate(right);
  JsValue result = apply_binary(op, left, evaluate(right), span);
  if (const auto* text = result.as<String>()) spend((*text)->text.size() / text_bytes_per_step, span);
  return result;
}

/// An assignment or an update.
JsValue Evaluator::assign(const Node& node) {
  // As in `const a = module.exports = f`. Escape analysis sees where the value is stored.
  if (frames_.empty() && node.text == "=") return known(constant(node[1]));
  if (frames_.empty()) throw unknown(node.span, "the script assigns to it more than once");

  const Node& target = node[0];
  const bool is_part = target.kind == Kind::member || target.kind == Kind::index;
  const JsValue whole = is_part ? evaluate(target[0]) : JsValue{};
  const JsValue key = is_part ? key_of(target) : JsValue{};
  const auto put = [&](const JsValue& value) {
    is_part ? store(*this, whole, key, value, target.span) : bind(target, value, false);
    return value;
  };
  if (node.text == "=") return put(evaluate(node[1]));
  JsValue old = is_part ? element(whole, key, node.span) : identifier(target);
  if (node.kind == Kind::update) {
    const double before = to_number(old, node.span);
    const JsValue after = put({before + (node.text == "++" ? 1 : -1)});
    return node.is_prefix ? after : JsValue{before};
  }
  const std::string_view op = std::string_view(node.text).substr(0, node.text.size() - 1);
  return short_circuits(op, old, node.span) ? old : put(operate(op, old, node[1], node.span));
}

bool Evaluator::is_own_call(const Node& call) {
  const JsValue receiver = receiver_of(call) != nullptr ? constant(*receiver_of(call)) : make_object();
  const bool is_plain_object = receiver.is<Reference>() && receiver.collection()->class_ == nullptr;
  return (is_plain_object || receiver.is<Namespace>()) && constant(call[0]).function() != nullptr;
}

JsValue Evaluator::evaluate_call(const Node& node) {
  if (project.factory_calls.contains(&node) || (makes_kernel(node) && !is_own_call(node)))
    return make_kernel(node, ++kernels_made_);
  if (node.kind == Kind::new_ && callee_name(node) == "GPU") return {Made{Made::What::gpu, &node}};
  if (makes_input(node) && !is_own_call(node)) return call_builtin(*this, "GPU.input", list(node, 1), node);
  if (callee_name(node) == "alias" && node.children.size() == 3 && !is_own_call(node))
    return call_builtin(*this, "GPU.alias", list(node, 1), node);
  if (is_global(node[0], "require") && node.children.size() == 2 && node[1].kind == Kind::string)
    return imported(node, "*");
  if ((receiver_of(node) != nullptr ? *receiver_of(node) : node[0]).is("super")) return call_super(node);
  if (node.kind == Kind::call && node[0].kind == Kind::member) return call_method(node);
  const JsValue callee = evaluate(node[0]);
  if (node.kind == Kind::new_ && callee.class_() != nullptr) return instantiate(*callee.class_(), list(node, 1), node);
  if (node.kind == Kind::new_ && !callee.is<Builtin>()) throw unknown(node.span, "it is made with 'new'");
  return call(callee, list(node, 1), node);
}

JsValue Evaluator::call_method(const Node& node) {
  const std::string& name = node[0].text;
  JsValue self = attempt(node[0][0]);
  if ((is_kernel(self) || self.gpu() != nullptr) && is_setter(name)) {
    if (!is_in_pipeline()) return self;
    if (self.gpu() != nullptr) throw unknown(node[0].span, "a GPU's settings cannot change while a pipeline runs");
    const JsValues arguments = list(node, 1);
    options.pipeline->call_setter(*self.as<Made>(), nth(arguments, 0), node);
    return self;
  }
  if (self.gpu() != nullptr && is_in_pipeline() && is_operation(name))
    return turn_to_host().call_operation(name, list(node, 1), node);
  if (self.is<DeviceArray>()) return call_device_method(*this, self, list(node, 1), node);
  // These change nothing that a kernel's source means, but what they give must not be compared.
  const bool is_source = self.function() || (self.is<String>() && to_text(self, {}).find('{') != std::string::npos);
  if (is_source && is_one_of(name, "toString trim")) return {.held = self.held, .is_untestable = true};

  // This is how a pipeline lends its `this` to a helper.
  if (self.function() != nullptr && name == "call" && is_in_pipeline() && !is_kernel(self)) {
    const JsValues given = list(node, 1);
    return call(self, {given.begin() + (given.empty() ? 0 : 1), given.end()}, node, nth(given, 0));
  }
  if (self.array() != nullptr) return call_array_method(*this, self, list(node, 1), node);
  if (self.is<Builtin>() && self.as<Builtin>()->path == "console") {
    for (const Node* shown : std::span(node.children).subspan(1)) {
      if (syntax::any_node(*shown, has_effect)) attempt(*shown);
    }
    return {};
  }
  const JsValue callee = known(member(self, node[0]));
  return call(callee, list(node, 1), node, self);
}

}  // namespace kernelc::script
