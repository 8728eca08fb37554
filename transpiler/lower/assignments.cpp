// Lowerer: assignments, `++` and `--`, and destructuring.
#include "lower/lowerer.hpp"

namespace kernelc::lower {

Lowerer::Reference Lowerer::reference(const Node& node) {
  if (node.kind == Kind::identifier) {
    if (scope().has(node)) return {.slot = &scope().assignable(node)};
    if (node.binding == nullptr) outer_.read(node);  // An unknown name has a better message.
    refuse(node.span,
           fmt::format("'{}' is outside the kernel, and all threads share it, so it cannot be assigned", node.text),
           "declare a variable inside the kernel");
  }
  if (node.kind != Kind::member && node.kind != Kind::index) refuse(node.span, "this cannot be assigned");
  if (node.kind == Kind::member && node.text == "length")
    refuse(node.span, "an array's length is fixed: it cannot grow or shrink", "make it large enough, and keep a count");
  Value target = place(node);
  if (target.is<Builtin, Callable>()) refuse(node.span, "this is read-only");
  return {.place = std::move(target)};
}

void Lowerer::write(const Reference& target, Value value, const Node& node) {
  if (target.slot == nullptr) return memory_.assign(target.place, std::move(value), site(node));
  const Node& name = node.kind == Kind::assign ? node[0] : node;
  if (target.slot->is_new_shape(value) && starts_live_range(name)) *target.slot = Slot(memory_, site(name), name.text);
  target.slot->assign(std::move(value), site(node));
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
  Reference target = reference(node[0]);
  const auto store = [&](const Lazy& compute) {
    const Memory::Mark mark = memory_.mark();
    Value value = kept(compute());
    target.place = memory_.target_as_at(std::move(target.place), mark, site(node[0]));
    Value result = is_used ? value : Value{};
    write(target, std::move(value), node);
    return result;
  };

  const std::string_view op = std::string_view(node.text).substr(0, node.text.size() - 1);
  if (op.empty()) return store(lazy(node[1]));
  Value old = read_before_write(target, node[0].span);
  if (op == "&&" || op == "||" || op == "??") {
    is_used = true;
    return logical(memory_, site(node), op, std::move(old), [&] { return store(lazy(node[1])); });
  }
  return store([&] {
    const Memory::Mark mark = memory_.mark();
    Value operand = evaluate(node[1]);
    return binary(module_, op, memory_.as_at(std::move(old), mark, site(node[0])), std::move(operand), node);
  });
}

/// The target's indices are evaluated once, for both the read and the write.
Value Lowerer::read_before_write(Reference& target, Span span) {
  memory_.settle_all(target.place, "index");
  return target.slot != nullptr ? target.slot->read(span) : memory_.fetch(target.place, span);
}

Value Lowerer::update(const Node& node, bool is_used) {
  Reference target = reference(node[0]);
  Expr old = to_number(read_before_write(target, node[0].span), node[0].span);
  // A variable steps from itself, and not from the copy, so that the `n` of `a[n++]` is seen to be a counter.
  Expr from = old;
  if (is_used && !node.is_prefix) old = memory_.settle(std::move(old), "before");
  if (!from.is_scalar_load()) from = old;
  Expr next = arithmetic(node.text == "++" ? Op::add : Op::subtract, std::move(from), ir::number(1), node.span);
  // A variable can be read back, which lets a comparison narrow it. An element may be outside, or converted.
  if (is_used && node.is_prefix && target.slot == nullptr) next = memory_.settle(std::move(next), "after");
  write(target, scalar(next), node);
  if (!node.is_prefix) return scalar(std::move(old));
  return target.slot != nullptr ? target.slot->read(node.span) : scalar(std::move(next));
}

void Lowerer::bind(const Node& pattern, Value value, bool declares) {
  if (pattern.kind == Kind::array) return bind_list(pattern, std::move(value), declares);
  if (pattern.kind == Kind::object) return bind_record(pattern, std::move(value), declares);
  if (pattern.kind == Kind::assign)
    return bind(pattern[0], or_default(memory_, site(pattern), std::move(value), lazy(pattern[1])), declares);
  // A `var` that is declared again is only assigned.
  if (declares && pattern.binding != nullptr && &pattern == pattern.binding->declaration)
    return scope().declare(pattern, std::move(value));
  const Memory::Mark mark = memory_.mark();
  const Reference target = reference(pattern);
  write(target, memory_.as_at(std::move(value), mark, site(pattern)), pattern);
}

void Lowerer::bind_list(const Node& pattern, Value list, bool declares) {
  if (!list.literal) list = memory_.hold(std::move(list), site(pattern), "items");
  memory_.length(list, pattern.span);  // Refuses what is no array.
  const std::span<Value> parts = list.parts();
  // Every value is read before any is written.
  for (std::size_t i = 0; list.literal && !declares && i < parts.size(); ++i) {
    const Node& owner = i < pattern.children.size() && pattern.children[i] != nullptr ? pattern[i] : pattern;
    parts[i] = memory_.hold(std::move(parts[i]), site(owner), "next");
  }
  const Memory::Mark mark = memory_.mark();
  for (int i = 0; i < std::ssize(pattern.children); ++i) {
    if (pattern.children[i] == nullptr) continue;
    const Node& target = pattern[i];
    if (target.kind == Kind::spread) return bind_rest(target, memory_.elements(list, target.span), i, declares);
    Value item = undefined();
    if (list.literal) {
      if (i < std::ssize(parts)) item = std::move(parts[i]);
      if (declares) item = memory_.as_at(std::move(item), mark, site(target));
    } else if (target.kind != Kind::assign || i < memory_.fixed_length(list, target.span)) {
      item = memory_.fetch(memory_.at(list, ir::number(i), target.span), target.span);
    }
    bind(target, std::move(item), declares);
  }
}

/// The `...rest` of a pattern or of parameters, which has the items from `first` on.
void Lowerer::bind_rest(const Node& rest, std::vector<Value> items, std::ptrdiff_t first, bool declares) {
  items.erase(items.begin(), items.begin() + std::min(first, std::ssize(items)));
  bind(rest[0], literal_of(Tuple{std::move(items)}, site(rest)), declares);
}

void Lowerer::bind_record(const Node& pattern, Value object, bool declares) {
  object = memory_.hold(std::move(object), site(pattern), "object");
  const auto* record = object.as<Record>();
  const bool is_constants = object.is<Builtin>() && object.as<Builtin>()->name == "this.constants";
  std::set<std::string> named;
  for (const Node* property : pattern.children) {
    const auto field = [&](const std::string& key) {
      return memory_.fetch(member(object, key, *property), property->span);
    };
    if (property->kind == Kind::spread) {
      if (record == nullptr) refuse(property->span, "only a plain object has a rest here", "name each field");
      Record others;
      for (const std::string& key : record->keys) {
        if (!named.contains(key)) others.set(key, field(key));
      }
      return bind((*property)[0], literal_of(std::move(others), site(*property)), declares);
    }
    if (property->children.size() > 1 && property->children[1] != nullptr)
      refuse(property->span, "a computed field name is not supported", "name the field");
    const std::string& key = *named.insert(property->text).first;
    const bool takes_default =
        (*property)[0].kind == Kind::assign &&
        (record != nullptr ? record->field(key) == nullptr : is_constants && !outer_.has_constant(key));
    bind((*property)[0], takes_default ? undefined() : field(key), declares);
  }
}

}  // namespace kernelc::lower
