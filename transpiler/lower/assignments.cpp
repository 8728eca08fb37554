// Lowerer: assignments, `++` and `--`, and destructuring.
#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

/// `this.key = ...` as one of a constructor's own statements, which every `new` must pass.
bool is_unconditional_field(const Node& target) {
  if (target[0].kind != Kind::this_) return false;
  const Node* statement = target.parent;
  const auto passes_on = [](const Node& node) {
    return (node.kind == Kind::assign && node.text == "=") || node.kind == Kind::array || node.kind == Kind::object ||
           node.kind == Kind::property || node.kind == Kind::sequence;
  };
  while (passes_on(*statement)) statement = statement->parent;
  const Node* member = syntax::enclosing_member(target);
  if (statement->kind != Kind::expression_statement || member == nullptr || member->text != "constructor") return false;
  const Node& constructor = (*member)[0];
  const auto may_leave = [&](const Node& node) {
    return node.kind == Kind::return_ && syntax::enclosing_function(node) == &constructor;
  };
  return statement->parent == &constructor[0] && !syntax::any_node(constructor, may_leave);
}

}  // namespace

Lowerer::Reference Lowerer::reference(const Node& node) {
  if (node.kind == Kind::identifier) {
    if (scope().has(node)) return {.slot = &scope().assignable(node)};
    if (node.binding == nullptr) outer_.read(node);  // An unknown name has a better message.
    refuse(node.span,
           fmt::format("'{}' is outside the kernel, and all threads share it, so it cannot be assigned", node.text),
           "declare a variable inside the kernel");
  }
  if (node.kind != Kind::member && node.kind != Kind::index) refuse(node.span, "this cannot be assigned");
  if (node.kind == Kind::index && node[1].kind != Kind::string) return element_reference(node);
  const std::string& key = node.kind == Kind::member ? node.text : node[1].text;
  if (const Environment* owner = scope().owner_of_this();
      is_unconditional_field(node) && !method_of(*owner->receiver, key, syntax::Role::setter))
    return {.set = [this, self = owner->receiver, key, &node](Value value) {
      define_field(*self, key, std::move(value), node);
    }};
  return member_reference(evaluate(node[0]), key, node);
}

Lowerer::Reference Lowerer::member_reference(Value object, const std::string& key, const Node& node) {
  const auto accessor_of = [this, key](const Value& option) {
    const auto setter = method_of(option, key, syntax::Role::setter);
    return setter ? setter : method_of(option, key, syntax::Role::getter);
  };
  const bool is_length = key == "length" && category_of(object) == Category::array;
  if (!is_length && !any_option(object, [&](const Value& option) { return accessor_of(option).has_value(); })) {
    if (const auto* view = object.as<View>()) memory_.require_elements(*view);
    Value target = category_of(object) == Category::object
                       ? memory_.field(std::move(object), key, node.span, Memory::Missing::add)
                       : member(std::move(object), key, node, Memory::Missing::refuse);
    return {.place = std::move(target)};
  }
  object = memory_.hold(std::move(object), site(node), "object");
  const auto set = [=, this, &node](Value value) {
    if (is_length) return memory_.set_length(object, to_number(std::move(value), node.span), node.span);
    value = memory_.hold(std::move(value), site(node[0]), "value");
    dispatch(object, node, accessor_of, [&](Value subject, const std::optional<Callable>& accessor) {
      if (accessor && accessor->source->children.size() == 1)
        refuse(node.span, fmt::format("'{}' has a getter and no setter", key));
      if (accessor)
        invoke(*accessor, std::make_shared<Value>(std::move(subject)), {value}, node);
      else
        memory_.assign(memory_.field(std::move(subject), key, node.span, Memory::Missing::add), value, site(node));
      return undefined();
    });
  };
  return {
      .get = [=, this, &node] { return memory_.fetch(member(object, key, node, Memory::Missing::refuse), node.span); },
      .set = set};
}

Lowerer::Reference Lowerer::element_reference(const Node& node) {
  Value object = evaluate(node[0]);
  const Memory::Mark mark = memory_.mark();
  Value key = evaluate(node[1]);
  object = memory_.as_at(std::move(object), mark, site(node));
  if (const auto name = known_string(key)) return member_reference(std::move(object), *name, node);
  for_each_option(object, [&](const Value& option) {
    if (const auto* view = option.as<View>()) memory_.require_elements(*view);
  });
  // An array that starts empty can only be meant to grow.
  const auto grows = [](const Value& option) { return option.is<List>() || local_length(option) == 0; };
  if (!any_option(object, grows)) return {.place = element(std::move(object), std::move(key), node)};
  object = memory_.hold(std::move(object), fresh_site(node), "list");
  const Expr index = memory_.settle(index_of(std::move(key), node), "index");
  return {.get = [=, this, &node] { return memory_.fetch(memory_.at(object, index, node.span), node.span); },
          .set = [=, this, &node](Value value) { memory_.store_in_list(object, index, std::move(value), site(node)); }};
}

void Lowerer::write(const Reference& target, Value value, const Node& node) {
  note_progress();
  if (target.set) return target.set(std::move(value));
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
    return operate(op, memory_.as_at(std::move(old), mark, site(node[0])), std::move(operand), node);
  });
}

/// The target's indices are evaluated once, for both the read and the write.
Value Lowerer::read_before_write(Reference& target, Span span) {
  if (target.get) return target.get();
  memory_.settle_all(target.place, "index");
  return target.slot != nullptr ? target.slot->read(span) : memory_.fetch(target.place, span);
}

Value Lowerer::update(const Node& node, bool is_used) {
  Reference target = reference(node[0]);
  Value before = read_before_write(target, node[0].span);
  if (category_of(before) == Category::bigint) {
    before = memory_.hold(std::move(before), site(node[0]), "before");
    const Value one = bigint_of({scalar(ir::number(1)), scalar(ir::number(0)), scalar(ir::number(0))});
    const Value after = operate_on_bigints(node.text.substr(1), before, one, node);
    write(target, after, node);
    return node.is_prefix ? after : before;
  }
  Expr old = to_number(std::move(before), node[0].span);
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
  if (category_of(list) == Category::string) list = characters(std::move(list), false, pattern);
  if (!list.literal)
    list = memory_.hold(memory_.require_present(std::move(list), "the elements", false, pattern.span), site(pattern),
                        "items");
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
    if (target.kind == Kind::spread && !memory_.is_short(list))
      return bind(
          target[0],
          call_prelude(Prelude::arrays, "from",
                       {undefined(), call_prelude(Prelude::arrays, "slice", {list, scalar(ir::number(i))}, target)},
                       target),
          declares);
    if (target.kind == Kind::spread) return bind_rest(target, memory_.elements(list, target.span), i, declares);
    Value item = undefined();
    if (list.literal) {
      if (i < std::ssize(parts)) item = std::move(parts[i]);
      if (declares) item = memory_.as_at(std::move(item), mark, site(target));
    } else if (target.kind == Kind::assign && !memory_.is_short(list)) {
      item = call_prelude(Prelude::arrays, "at", {list, scalar(ir::number(i))}, target);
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
  std::set<std::string> named;
  for (const Node* property : pattern.children) {
    const auto field = [&](const std::string& key) {
      return memory_.fetch(member(object, key, *property, missing_at(*property)), property->span);
    };
    if (property->kind == Kind::spread) {
      if (record == nullptr) refuse(property->span, "only a plain object has a rest here", "name each field");
      Record others;
      for (const std::string& key : record->keys) {
        if (!named.contains(key) && !(record->class_ && key.starts_with('#'))) others.set(key, field(key));
      }
      return bind((*property)[0], literal_of(std::move(others), site(*property)), declares);
    }
    if (property->children.size() > 1 && property->children[1] != nullptr)
      refuse(property->span, "a computed field name is not supported", "name the field");
    bind((*property)[0], field(*named.insert(property->text).first), declares);
  }
}

}  // namespace kernelc::lower
