// Evaluates expressions that write nothing.
#include <fmt/core.h>

#include "script/evaluator.hpp"
#include "script/operators.hpp"
#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

namespace form = syntax::form;

/// For one constant, or between two runs of a pipeline's kernels.
constexpr std::size_t max_steps = 4'000'000;
constexpr int max_depth = 600;

/// Where each line of a string literal stands: lines end at line breaks in the file, and at `\n`.
std::vector<Span> lines_of(Span literal, std::string_view raw) {
  std::vector<Span> lines{{literal.file, literal.begin + 1, literal.end - 1}};
  for (std::uint32_t i = 1; i + 1 < raw.size(); ++i) {
    const std::uint32_t width = raw[i] == '\\' ? 2 : 1;
    if (raw[i] == '\n' || raw.substr(i, 2) == "\\n") {
      lines.back().end = literal.begin + i;
      lines.push_back({literal.file, literal.begin + i + width, literal.end - 1});
    }
    i += width - 1;
  }
  return lines;
}

bool writes_to_member(const Node& code) {
  return syntax::any_node(code, [](const Node& node) {
    return (node.kind == Kind::member || node.kind == Kind::index) && syntax::is_written(node);
  });
}

/// Stops for want of a value that the caller can give under `name`.
[[noreturn]] void want(const Node& use, const std::string& name, std::string reason) {
  throw Stuck(std::make_shared<const NotConstant>(NotConstant{use.span, std::move(reason), true, name}));
}

/// Evaluating it has no effect, so it may fail and another way be tried.
bool is_name(const Node& node) { return node.kind == Kind::this_ || node.kind == Kind::identifier; }

}  // namespace

Evaluator::Step::Step(Evaluator& evaluator, const Node& node) : depth_(evaluator.depth_) {
  evaluator.spend(1, node.span);
  if (depth_ == max_depth) throw Stuck(node.span, "its calls or variables are nested too deeply to evaluate");
  ++depth_;
}

void Evaluator::spend(std::size_t steps, Span span) {
  steps_ += steps;
  if (steps_ > max_steps) throw Stuck(span, fmt::format("it takes more than {} steps to evaluate", max_steps));
}

Value Evaluator::evaluate(const Node& node) {
  const Step step(*this, node);
  switch (node.kind) {
    case Kind::number: return {node.number};
    case Kind::boolean: return {node.number != 0};
    case Kind::string: return string(node);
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
  throw Stuck(node.span, fmt::format("kernelc does not evaluate this {}", what));
}

/// Whether a link of an optional chain meets null or undefined. If that link has no `?.`, the script itself fails.
bool Evaluator::is_cut_short(const Node& link) {
  const bool is_link = link.kind == Kind::member || link.kind == Kind::index || link.kind == Kind::call;
  return is_link && (is_cut_short(link[0]) || constant(link[0]).is_nullish());
}

Value Evaluator::string(const Node& node) {
  std::vector<Span> lines = lines_of(node.span, project_.sources().text(node.span));
  lines.resize(std::ranges::count(node.text, '\n') + 1, node.span);
  return {std::make_shared<const Text>(Text{node.text, std::move(lines)})};
}

Value Evaluator::identifier(const Node& name) {
  if (name.binding == nullptr) return outer_variable(name);
  if (const Value* value = local(*name.binding)) return known(*value);
  return name.binding->declaration == &name ? known(pattern_value(name)) : outer_variable(name);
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
    if (key == "__proto__") {
      result.collection()->other_keys = unknown(part->span, "it may come from a prototype");
      continue;
    }
    if ((*part)[0].is("accessor") && writes_to_member((*part)[0])) {
      result.collection()->changed = unknown(part->span, "its getter or setter may change it");
    }
    result.collection()->set(key, attempt((*part)[0]));
  }
  return result;
}

Value Evaluator::access(const Node& node) {
  if (node.kind == Kind::index) {
    const Value object = evaluate(node[0]);
    return element(object, evaluate(node[1]), node.span);
  }
  // A pipeline's `this` has only constants, so `this.blur` there is the object's around it.
  Value value;
  try {
    value = field(evaluate(node[0]), node.text, node.span);
  } catch (const Stuck& stuck) {
    if (!is_name(node[0]) && !frames_.empty()) throw;
    value = {stuck.why};
  }
  if (node[0].kind == Kind::member && node[0].text == "constants" && node[0][0].kind == Kind::this_) {
    if (value.is<Undefined>()) want(node, node.text, fmt::format("the constant '{}' has no value", node.text));
    if (const auto* why = value.as<Unknown>())
      want(node, node.text, fmt::format("its constant '{}' is not known: {}", node.text, (*why)->reason));
  }
  return value.is<Unknown>() ? known(stored_function(node).value_or(value)) : value;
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
      if (value.is_nullish()) value = evaluate(link[1]);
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

Value Evaluator::evaluate_call(const Node& node) {
  if (makes_kernel(node) || (options_.kernel_sites != nullptr && options_.kernel_sites->contains(&node))) {
    return {Kernel{&node}};
  }
  if (node.kind == Kind::new_ && callee_name(node) == "GPU") return {Gpu{&node}};
  if (makes_input(node)) return nested_input(list(node, 1), node.span);
  if (syntax::is_global(node[0], "require") && node.children.size() == 2 && node[1].kind == Kind::string) {
    return imported(node, "*");
  }
  if (node.kind == Kind::call && node[0].kind == Kind::member) return call_method(node);
  const Value callee = evaluate(node[0]);
  if (node.kind == Kind::new_ && !callee.is<Builtin>()) throw Stuck(node.span, "it is made with 'new'");
  return call(callee, list(node, 1), node);
}

Value Evaluator::call_method(const Node& node) {
  const Node& member = node[0];
  Value object;
  try {
    object = evaluate(member[0]);
  } catch (const Stuck&) {
    const std::optional<Value> stored = is_name(member[0]) || frames_.empty() ? stored_function(member) : std::nullopt;
    if (!stored) throw;
    return call(*stored, list(node, 1), node);
  }
  if ((object.is<Kernel>() || object.is<Gpu>()) && is_setter(member.text)) {
    if (is_in_pipeline()) throw Stuck(member.span, "a kernel's settings cannot change while a pipeline runs");
    return object;
  }
  if (const auto* handle = object.as<Handle>(); handle != nullptr && among(member.text, {"clone", "toArray"}))
    return (*handle)->copy == nullptr ? object
                                      : Value{std::make_shared<const PipelineValue::Handle>((*handle)->copy(**handle))};
  // These change nothing that a kernel, its source or its result means.
  if (object.is<Handle>() && member.text == "delete") return object;
  if (object.is<Function>() && member.text == "toString") return object;
  if (object.is<String>() && member.text == "trim") return object;

  if (object.collection() != nullptr && object.collection()->is_array) {
    return array_method(object, member.text, list(node, 1), node);
  }
  if (const auto* builtin = object.as<Builtin>(); builtin != nullptr && builtin->path == "console") return {};
  Value callee = field(object, member.text, member.span);
  if (callee.is<Unknown>()) callee = known(stored_function(member).value_or(callee));
  return call(callee, list(node, 1), node, object);
}

}  // namespace kernelc::script
