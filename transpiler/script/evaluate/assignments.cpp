// Evaluates what writes: assignments, updates and patterns.
#include <algorithm>
#include <cmath>
#include <utility>

#include "script/evaluate/evaluator.hpp"
#include "script/evaluate/shapes.hpp"

namespace kernelc::script {

void Evaluator::bind(const Node& target, Value value, bool declares) {
  if (target.kind == Kind::assign) {
    bind(target[0], settled(value, target.span).is<Undefined>() ? evaluate(target[1]) : value, declares);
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
  const Collection& object = fields_of(whole, part.span);
  Value rest = make_object();
  for (std::size_t i = 0; i < object.items.size(); ++i) {
    const auto takes = [&](const Node* other) { return other != &part && key_of(*other) == object.key(i); };
    if (std::ranges::none_of(pattern.children, takes)) rest.collection()->set(object.key(i), object.items[i]);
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
  refuse_closure(value, target.span);
  if (target.kind == Kind::identifier) {
    Value* variable = target.binding != nullptr ? local(*target.binding) : nullptr;
    if (variable == nullptr) throw Stuck(target.span, "it assigns to '{}', which is outside the function", target.text);
    if (target.binding->kind == Binding::Kind::const_)
      throw Stuck(target.span, "it assigns to the const '{}'", target.text);
    *variable = std::move(value);
    return;
  }
  Collection& collection = writable(where.object, target.span);
  if (!collection.is_array) return collection.set(to_text(where.key, target.span), std::move(value));
  const double index = to_number(where.key, target.span);
  const auto size = static_cast<double>(collection.items.size());
  const bool is_index = index >= 0 && index == std::floor(index);
  if (collection.element) {
    if (!is_index || index >= size) return;
    value = {stored_as(*collection.element, to_number(value, target.span))};
  } else if (!is_index) {
    throw Stuck(target.span, "it writes to an array at {}", index);
  } else if (index >= size) {
    spend(static_cast<std::size_t>(std::min(index - size, 1e9)), target.span);
    collection.items.resize(static_cast<std::size_t>(index) + 1, {Undefined{.is_hole = true}});
  }
  collection.items[static_cast<std::size_t>(index)] = std::move(value);
}

Value Evaluator::assign(const Node& node) {
  // As in `const a = module.exports = f`. Escape analysis sees where the value is stored.
  const bool is_export = node[0].kind == Kind::member && global_path(node[0]).find("exports") != std::string::npos;
  const bool is_repeated_export = is_export && node.parent->kind == Kind::expression_statement;
  if (frames_.empty() && node.text == "=" && !is_repeated_export) return known(constant(node[1]));
  if (frames_.empty()) throw Stuck(node.span, "the script assigns to it more than once");

  const bool is_pattern = node[0].kind == Kind::array || node[0].kind == Kind::object;
  const Place where = is_pattern ? Place{} : place(node[0]);
  if (node.text == "=") {
    Value value = evaluate(node[1]);
    is_pattern ? bind(node[0], value, false) : store(where, value);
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
  if (is_logical && (op == "??" ? !settled(old, node.span).is_nullish() : is_truthy(old, node.span) == (op == "||")))
    return old;
  Value value = is_logical ? evaluate(node[1]) : operate(op, old, evaluate(node[1]), node.span);
  store(where, value);
  return value;
}

}  // namespace kernelc::script
