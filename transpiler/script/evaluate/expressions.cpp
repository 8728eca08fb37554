// Evaluates expressions that write nothing.
#include "script/evaluate/evaluator.hpp"
#include "script/evaluate/shapes.hpp"

namespace kernelc::script {
namespace {

/// For one constant, or between two runs of a pipeline's kernels.
constexpr std::size_t max_steps = 4'000'000;
constexpr int max_depth = 600;

/// A literal, with where each of its lines stands: they end at line breaks in the file, and at `\n`.
Value string_of(const Node& node, std::string_view raw) {
  const Span literal = node.span;
  std::vector<Span> lines{{literal.file, literal.begin + 1, literal.end - 1}};
  for (std::uint32_t i = 1; i + 1 < raw.size(); ++i) {
    const std::uint32_t width = raw[i] == '\\' ? 2 : 1;
    if (raw[i] == '\n' || raw.substr(i, 2) == "\\n") {
      lines.back().end = literal.begin + i;
      lines.push_back({literal.file, literal.begin + i + width, literal.end - 1});
    }
    i += width - 1;
  }
  lines.resize(std::ranges::count(node.text, '\n') + 1, literal);
  return {std::make_shared<const Text>(Text{node.text, std::move(lines)})};
}

/// Whether leaving out an argument of `console.log` could change what follows.
bool has_effects(const Node& argument) {
  return syntax::any_node(argument, [](const Node& node) {
    if (node.kind != Kind::call) return node.kind == Kind::assign || node.kind == Kind::update || node.text == "delete";
    return (global_path(node[0]).empty() || callee_name(node) == "assign") &&
           !is_one_of(callee_name(node), "toFixed toArray join");
  });
}

/// Stops for want of a value that the caller can give under `name`.
[[noreturn]] void want(const Node& use, const std::string& name, std::string reason) {
  throw Stuck(std::make_shared<const NotConstant>(NotConstant{use.span, std::move(reason), true, name}));
}

/// Evaluating it has no effect, so it may fail and another way be tried.
bool is_name(const Node& node) {
  return node.kind == Kind::member ? is_name(node[0]) : node.kind == Kind::this_ || node.kind == Kind::identifier;
}

}  // namespace

Evaluator::Step::Step(Evaluator& evaluator, const Node& node) : depth(evaluator.depth_) {
  evaluator.spend(1, node.span);
  if (depth == max_depth) throw Stuck(node.span, "its calls or variables are nested too deeply to evaluate");
  ++depth;
}

void Evaluator::spend(std::size_t steps, Span span) {
  steps_ += steps;
  if (steps_ > max_steps) throw Stuck(span, "it takes more than {} steps to evaluate", max_steps);
}

Value Evaluator::evaluate(const Node& node) {
  const Step step(*this, node);
  switch (node.kind) {
    case Kind::number: return {node.number};
    case Kind::boolean: return {node.number != 0};
    case Kind::string: return string_of(node, project_.sources().text(node.span));
    case Kind::identifier: return identifier(node);
    case Kind::this_: return self(node);
    case Kind::array: return make_array(list(node, 0));
    case Kind::object: return object(node);
    case Kind::function: return {Function{&node, frames_.empty() ? 0 : frames_.back().id}};
    case Kind::member:
    case Kind::index: return access(node);
    case Kind::call:
    case Kind::new_: return evaluate_call(node);
    case Kind::unary: return apply_unary(node.text, evaluate(node[0]), node.span);
    case Kind::binary: return binary(node);
    case Kind::conditional: return evaluate(node[is_truthy(evaluate(node[0]), node[0].span) ? 1 : 2]);
    case Kind::update:
    case Kind::assign: return assign(node);
    case Kind::sequence:
      for (std::size_t i = 0; i + 1 < node.children.size(); ++i) attempt(node[i]);
      return evaluate(*node.children.back());
    default: return evaluate_other(node);
  }
}

/// Outside a call nothing is written, so a part that cannot be evaluated does no harm to the parts around it.
Value Evaluator::attempt(const Node& node) {
  if (!frames_.empty()) return evaluate(node);
  try {
    return evaluate(node);
  } catch (const Stuck& stuck) {
    return {stuck.why};
  }
}

Value Evaluator::evaluate_other(const Node& node) {
  if (node.is("null")) return {Null{}};
  if (node.is(form::await)) return evaluate(node[0]);
  if (node.is(form::optional_chain)) return frames_.empty() && is_cut_short(node[0]) ? Value{} : evaluate(node[0]);
  if (node.is(form::template_string)) return concatenate(list(node, 0), node.span);
  std::string what = node.kind == Kind::spread ? "spread" : node.text;
  std::ranges::replace(what, '_', ' ');
  throw Stuck(node.span, "kernelc does not evaluate this {}", what);
}

/// Whether a link of an optional chain meets null or undefined. If that link has no `?.`, the script itself fails.
bool Evaluator::is_cut_short(const Node& link) {
  const bool is_link = link.kind == Kind::member || link.kind == Kind::index || link.kind == Kind::call;
  return is_link && (is_cut_short(link[0]) || constant(link[0]).is_nullish());
}

Value Evaluator::identifier(const Node& name) {
  if (const Value* value = name.binding != nullptr ? local(*name.binding) : nullptr) return known(*value);
  if (name.binding != nullptr && name.binding->declaration == &name) return known(pattern_value(name));
  if (!is_in_pipeline()) return outer_variable(name);
  try {
    Value value = outer_variable(name);
    const Unknown doubt = value.is<Reference>() ? value.collection()->changed : nullptr;
    return doubt && name.parent->kind != Kind::member ? throw Stuck(doubt) : value;
  } catch (const Stuck& stuck) {
    if (is_callee(name) || !stuck.why->can_be_given) throw Stuck(name.span, stuck.why->reason);
    want(name, name.text, fmt::format("'{}' is not a constant: {}", name.text, stuck.why->reason));
  }
}

Value Evaluator::self(const Node& node) {
  const Frame* frame = frames_.empty() ? nullptr : &frames_.back();
  while (frame != nullptr && frame->self.is<Undefined>() && frame->function.node->is_arrow) {
    frame = frame_with(frame->function.frame);
  }
  if (frame == nullptr || frame->self.is<Undefined>())
    throw Stuck(node.span, "'this' is known only when the script runs");
  return frame->self;
}

Evaluator::Values Evaluator::list(const Node& node, std::size_t first) {
  Values values;
  for (std::size_t i = first; i < node.children.size(); ++i) {
    if (node.children[i] == nullptr) {
      values.push_back({Undefined{.is_hole = true}});
    } else if (node[i].kind == Kind::spread) {
      for (Value& item : iterate(evaluate(node[i][0]), node[i].span)) values.push_back(std::move(item));
    } else {
      values.push_back(attempt(node[i]));
    }
  }
  return values;
}

Value Evaluator::object(const Node& node) {
  Value result = make_object();
  for (const Node* part : node.children) {
    if (part->kind == Kind::spread) {
      spread_into(*result.collection(), attempt((*part)[0]), part->span);
      continue;
    }
    const std::string key = part->children[1] != nullptr ? to_text(evaluate((*part)[1]), part->span) : part->text;
    result.collection()->set(key, attempt((*part)[0]));
  }
  if (has_implicit_calls(node)) mark_escaped(result, unknown(node.span, "it has a prototype, a getter or a setter"));
  return result;
}

Value Evaluator::access(const Node& node) {
  if (node.kind == Kind::index) {
    const Value object = evaluate(node[0]);
    return element(object, evaluate(node[1]), node.span);
  }
  Value value = field_of(object_of(node), node);
  if (node[0].kind == Kind::member && node[0].text == "constants" && node[0][0].kind == Kind::this_) {
    if (value.is<Undefined>()) want(node, node.text, fmt::format("the constant '{}' has no value", node.text));
    if (const auto* why = value.as<Unknown>())
      want(node, node.text, fmt::format("its constant '{}' is not known: {}", node.text, (*why)->reason));
  }
  return known(value);
}

/// It may be Unknown, since the field may be known all the same.
Value Evaluator::object_of(const Node& member) {
  const Module* module = is_exports(member[0]) ? &project_.module_of(member) : nullptr;
  if (module != nullptr && module->is_commonjs && !module->has_lost_exports) return {Namespace{module}};
  try {
    return evaluate(member[0]);
  } catch (const Stuck& stuck) {
    if (!is_name(member[0]) && !frames_.empty()) throw;
    return {stuck.why};
  }
}

Value Evaluator::element(const Value& object, const Value& key, Span span) {
  const Collection* array = object.collection();
  if (array != nullptr && array->is_array && key.is<double>()) return known(array->at(*key.as<double>()));
  return known(field(object, to_text(key, span), span));
}

Value Evaluator::binary(const Node& node) {
  std::vector<const Node*> chain{&node};
  while ((*chain.back())[0].kind == Kind::binary) chain.push_back(chain.back()->children[0]);
  Value value = evaluate((*chain.back())[0]);
  for (; !chain.empty(); chain.pop_back()) {
    const Node& link = *chain.back();
    if (link.text == "&&" || link.text == "||") {
      if (is_truthy(value, link.span) == (link.text == "&&")) value = evaluate(link[1]);
    } else if (link.text == "??") {
      if (settled(value, link.span).is_nullish()) value = evaluate(link[1]);
    } else {
      value = operate(link.text, value, evaluate(link[1]), link.span);
    }
  }
  return value;
}

Value Evaluator::operate(std::string_view op, const Value& left, const Value& right, Span span) {
  constexpr std::size_t bytes_per_step = 512;
  Value result = apply_binary(op, left, right, span);
  if (const auto* text = result.as<String>()) spend((*text)->text.size() / bytes_per_step, span);
  return result;
}

bool Evaluator::is_own_call(const Node& call) {
  const Value receiver = receiver_of(call) != nullptr ? constant(*receiver_of(call)) : make_object();
  return (receiver.is<Reference>() || receiver.is<Namespace>()) && constant(call[0]).is<Function>();
}

Value Evaluator::evaluate_call(const Node& node) {
  if (options_.kernel_sites != nullptr && options_.kernel_sites->contains(&node)) return {Kernel{&node}};
  if (makes_kernel(node) && !is_own_call(node)) return {Kernel{&node}};
  if (node.kind == Kind::new_ && callee_name(node) == "GPU") return {Gpu{&node}};
  if (makes_input(node) && !is_own_call(node)) return nested_input(list(node, 1), node.span);
  if (callee_name(node) == "alias" && node.children.size() == 3 && !is_own_call(node)) {
    const Values given = list(node, 1);
    if (given.size() == 2 && given[0].is<String>() && given[1].is<Function>())
      return {Function{given[1].as<Function>()->node, given[1].as<Function>()->frame, *given[0].as<String>()}};
  }
  if (is_global(node[0], "require") && node.children.size() == 2 && node[1].kind == Kind::string)
    return imported(node, "*");
  if (node.kind == Kind::call && node[0].kind == Kind::member) return call_method(node);
  const Value callee = evaluate(node[0]);
  if (node.kind == Kind::new_ && !callee.is<Builtin>()) throw Stuck(node.span, "it is made with 'new'");
  return call(callee, list(node, 1), node);
}

Value Evaluator::call_method(const Node& node) {
  const Node& member = node[0];
  Value object = object_of(member);
  if ((object.is<Kernel>() || object.is<Gpu>()) && is_setter(member.text)) {
    if (is_in_pipeline()) throw Stuck(member.span, "a kernel's settings cannot change while a pipeline runs");
    return object;
  }
  if (const auto* handle = object.as<Handle>(); handle != nullptr && among(member.text, {"clone", "toArray"}))
    return (*handle)->copy == nullptr ? object
                                      : Value{std::make_shared<const PipelineValue::Handle>((*handle)->copy(**handle))};
  // These change nothing that a kernel's source or its result means, but what they give must not be compared.
  const bool is_source =
      object.is<Function>() || (object.is<String>() && to_text(object, {}).find('{') != std::string::npos);
  if (is_source ? is_one_of(member.text, "toString trim") : object.is<Handle>() && member.text == "delete")
    return {object.held, true};

  if (object.collection() != nullptr && object.collection()->is_array) {
    if (project_.is_replaced("Array.prototype", member.text))
      throw Stuck(member.span, "the script replaces this method");
    return array_method(object, member.text, list(node, 1), node);
  }
  if (const auto* builtin = object.as<Builtin>(); builtin != nullptr && builtin->path == "console") {
    for (std::size_t i = 1; i < node.children.size(); ++i) {
      if (has_effects(node[i])) attempt(node[i]);
    }
    return {};
  }
  const Value callee = known(field_of(object, member));
  return call(callee, list(node, 1), node, object.is<Unknown>() ? Value{} : object);
}

}  // namespace kernelc::script
