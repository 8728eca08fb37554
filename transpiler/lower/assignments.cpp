// Lowerer: assignments, `++` and `--`, and destructuring.
#include <algorithm>

#include "lower/live_ranges.hpp"
#include "lower/lowerer.hpp"

namespace kernelc::lower {

Lowerer::Reference Lowerer::reference(const Node& node) {
  if (node.kind == Kind::identifier) return {.slot = &assignable(node)};
  if (node.kind != Kind::member && node.kind != Kind::index) refuse(node.span, "this cannot be assigned");
  if (node.kind == Kind::member && node.text == "length") {
    refuse(node.span, "an array's length is fixed: it cannot grow or shrink", "make it large enough, and keep a count");
  }
  Value target = place(node);
  if (target.kind == Value::Kind::builtin || target.kind == Value::Kind::function)
    refuse(node.span, "this is read-only");
  return {.place = std::move(target)};
}

void Lowerer::settle_indices(Reference& target) {
  for_each_expr(target.place, [&](Expr& e) { e = e.exists() ? memory_.settle(std::move(e), "index") : e; });
}

Value Lowerer::read_reference(const Reference& target, Span span) {
  return memory_.fetch(target.slot != nullptr ? Memory::place_of(*target.slot) : target.place, span);
}

void Lowerer::write_reference(const Reference& target, Value value, const Node& node) {
  if (target.slot == nullptr) return memory_.assign(target.place, std::move(value), site(node), node.span);
  const Node& name = node.kind == Kind::assign ? node[0] : node;
  if (memory_.is_new_shape(*target.slot, value) && starts_live_range(name))
    *target.slot = memory_.open_slot(site(name), name.text);
  memory_.assign(*target.slot, std::move(value), site(node), node.span);
}

Value Lowerer::assignment(const Node& node, bool is_used) {
  const auto kept = [&](Value value) {
    return is_used ? memory_.hold(std::move(value), site(node), "assigned") : std::move(value);
  };
  if (node[0].kind == Kind::array || node[0].kind == Kind::object) {
    Value value = kept(evaluate(node[1]));
    bind(node[0], value, false);
    return value;
  }
  const std::string_view op = std::string_view(node.text).substr(0, node.text.size() - 1);
  Reference target = reference(node[0]);
  if (!op.empty()) settle_indices(target);
  const auto store = [&](const std::function<Value()>& compute) {
    const Memory::Mark mark = memory_.mark();
    Value value = kept(compute());
    memory_.protect_target(target.place, mark, site(node[0]));
    Value result = is_used ? value : Value{};
    write_reference(target, std::move(value), node);
    return result;
  };
  if (op.empty()) return store([&] { return data(node[1]); });
  Value old = read_reference(target, node[0].span);
  if (op == "&&" || op == "||" || op == "??") {
    is_used = true;
    return logical(
        op, std::move(old), [&] { return store([&] { return data(node[1]); }); }, node);
  }
  return store([&] {
    const Memory::Mark mark = memory_.mark();
    Value operand = evaluate(node[1]);
    memory_.protect(old, mark, site(node[0]));
    return binary(op, std::move(old), std::move(operand), node);
  });
}

Value Lowerer::update(const Node& node, bool is_used) {
  Reference target = reference(node[0]);
  settle_indices(target);
  Expr old = memory_.to_number(read_reference(target, node[0].span), node[0].span);
  if (is_used && !node.is_prefix) old = memory_.settle(std::move(old), "before");
  Expr next = arithmetic(node.text == "++" ? Op::add : Op::subtract, old, ir::number(1), node.span);
  // A variable can be read back, which lets a comparison narrow it. An element may be outside, or converted.
  if (is_used && node.is_prefix && target.slot == nullptr) next = memory_.settle(std::move(next), "after");
  write_reference(target, scalar(next), node);
  if (!node.is_prefix) return scalar(std::move(old));
  return target.slot != nullptr ? read_reference(target, node.span) : scalar(std::move(next));
}

void Lowerer::bind(const Node& pattern, Value value, bool declares) {
  switch (pattern.kind) {
    case Kind::array: return bind_list(pattern, std::move(value), declares);
    case Kind::object: return bind_record(pattern, std::move(value), declares);
    case Kind::assign: return bind(pattern[0], or_default(std::move(value), pattern), declares);
    default: break;
  }
  // A `var` that is declared again is only assigned.
  if (declares && pattern.binding != nullptr && &pattern == pattern.binding->declaration)
    return initialise(pattern, std::move(value));
  const Memory::Mark mark = memory_.mark();
  const Reference target = reference(pattern);
  memory_.protect(value, mark, site(pattern));
  write_reference(target, std::move(value), pattern);
}

void Lowerer::bind_list(const Node& pattern, Value list, bool declares) {
  if (!list.literal) list = memory_.hold(std::move(list), site(pattern), "items");
  memory_.length(list, pattern.span);
  if (list.literal && !declares) {
    // Every value is read before any is written.
    for (std::size_t i = 0; i < list.children.size(); ++i) {
      const Node& owner = i < pattern.children.size() && pattern.children[i] != nullptr ? pattern[i] : pattern;
      list.children[i] = memory_.hold(std::move(list.children[i]), site(owner), "next");
    }
  }
  const Memory::Mark mark = memory_.mark();
  for (std::size_t i = 0; i < pattern.children.size(); ++i) {
    if (pattern.children[i] == nullptr) continue;
    const Node& target = pattern[i];
    if (target.kind == Kind::spread) {
      std::vector<Value> items = memory_.elements(list, target.span);
      items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(std::min(i, items.size())));
      return bind(target[0], {.kind = Value::Kind::tuple, .children = std::move(items), .literal = site(target)},
                  declares);
    }
    Value item = undefined();
    if (list.literal) {
      if (i < list.children.size()) item = std::move(list.children[i]);
      if (declares) memory_.protect(item, mark, site(target));
    } else if (target.kind != Kind::assign || static_cast<int>(i) < memory_.fixed_length(list, target.span)) {
      item = memory_.fetch(memory_.at(list, ir::number(static_cast<double>(i)), target.span), target.span);
    }
    bind(target, std::move(item), declares);
  }
}

void Lowerer::bind_record(const Node& pattern, Value object, bool declares) {
  object = memory_.hold(std::move(object), site(pattern), "object");
  for (const Node* property : pattern.children) {
    if (property->kind == Kind::spread) return bind((*property)[0], other_fields(object, pattern), declares);
    if (property->children.size() > 1 && property->children[1] != nullptr)
      refuse(property->span, "a computed field name is not supported", "name the field");
    const std::string& key = property->text;
    const auto is_missing = [&] {
      if (object.kind == Value::Kind::record) return object.field(key) == nullptr;
      return object.name == "this.constants" && !module_.signature.constants.contains(key) &&
             !bound_constants_.contains(key) && !program_.constant(entry_, key);
    };
    const bool takes_default = (*property)[0].kind == Kind::assign && is_missing();
    bind((*property)[0], takes_default ? undefined() : memory_.fetch(member(object, key, *property), property->span),
         declares);
  }
}

/// The value of the `...rest` that ends a pattern.
Value Lowerer::other_fields(const Value& object, const Node& pattern) {
  const Node& rest = *pattern.children.back();
  if (object.kind != Value::Kind::record) refuse(rest.span, "only a plain object has a rest here", "name each field");
  Value others{.kind = Value::Kind::record, .literal = site(rest)};
  for (const std::string& key : object.keys) {
    if (std::ranges::any_of(pattern.children, [&](const Node* named) { return named != &rest && named->text == key; }))
      continue;
    others.keys.push_back(key);
    others.children.push_back(memory_.fetch(member(object, key, rest), rest.span));
  }
  return others;
}

}  // namespace kernelc::lower
