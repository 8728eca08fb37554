// Lowerer: members, indices and optional chains.
#include "lower/library.hpp"
#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

using syntax::Role;

bool is_link(const Node& node) {
  return node.kind == Kind::member || node.kind == Kind::index || node.kind == Kind::call;
}

bool expects_absence(const Node& node) {
  const Node& use = *node.parent;
  const bool is_first = syntax::is_first_child(node);
  switch (use.kind) {
    case Kind::assign: return is_first && use.text == "?\?=";
    case Kind::unary: return use.text == "!" || use.text == "typeof";
    case Kind::binary:
      if (syntax::is_one_of(use.text, "?? || &&")) return is_first || expects_absence(use);
      return use[is_first ? 1 : 0].is("null") || syntax::is_global(use[is_first ? 1 : 0], "undefined");
    case Kind::conditional:
    case Kind::if_:
    case Kind::while_: return is_first;
    default: return use.is(syntax::form::optional_chain) || (is_first && use.is_optional);
  }
}

/// As in `row.weight ?? 1` and `const { weight = 1 } = row`.
bool has_fallback(const Node& read) {
  if (read.kind == Kind::property) return read[0].kind == Kind::assign;
  return read.parent->kind == Kind::binary && read.parent->text == "??" && syntax::is_first_child(read);
}

}  // namespace

Memory::Missing missing_at(const Node& read) {
  const Node& target = read.parent->kind == Kind::declarator ? (*read.parent)[0]
                       : read.kind == Kind::property         ? read[0]
                                                             : read;
  const bool is_tested =
      target.binding != nullptr
          ? std::ranges::any_of(target.binding->references, [](const Node* use) { return expects_absence(*use); })
          : target.kind == Kind::assign || expects_absence(read);
  return is_tested ? Memory::Missing::is_undefined : Memory::Missing::refuse;
}

std::optional<script::Outer> Lowerer::outer_path(const Node& node) const {
  const Node* root = &node;
  while (root->kind == Kind::member) root = root->children[0];
  return root->kind == Kind::identifier && root->binding != nullptr && !scope().has(*root) ? outer_.find(node)
                                                                                           : std::nullopt;
}

Value Lowerer::place(const Node& node) {
  const auto missing = missing_at(node);
  if (node.kind == Kind::member) {
    // A module or an object of helpers is not a value, but its members may be.
    const auto outer = outer_path(node);
    if (outer && !std::holds_alternative<script::NotConstant>(*outer)) return outer_.value_of(*outer, node.text, node);
    if (!node[0].is("super")) return member(evaluate(node[0]), node.text, node, missing);
    const Receiver self = scope().owner_of_this()->receiver;
    const auto getter = inherited(super_class(node).first, node.text, Role::getter, self->is<Callable>());
    if (!getter)
      refuse(node.span, fmt::format("the base class has no getter '{}'", node.text), "read a field through this");
    return invoke(*getter, self, {}, node);
  }
  Value object = evaluate(node[0]);
  const Memory::Mark mark = memory_.mark();
  Value key = evaluate(node[1]);
  object = memory_.as_at(std::move(object), mark, site(node));
  if (const auto name = known_string(key)) return member(std::move(object), *name, node, missing);
  return element(std::move(object), std::move(key), node);
}

Value Lowerer::element(Value object, Value key, const Node& node) {
  if (category_of(key) == Category::string) return field_by_string(std::move(object), key, node);
  if (object.is<Scalar>() && !object.as<Scalar>()->tags[Tag::string].is(0))
    object = characters(std::move(object), false, node);
  Expr index = index_of(std::move(key), node);
  return memory_.at(std::move(object), std::move(index), node.span);
}

Expr Lowerer::index_of(Value key, const Node& node) {
  const Span span = node[1].span;
  if (category_of(key) == Category::bigint) key = call_prelude(Prelude::bigints, "toNumber", {key}, node);
  Expr is_property = is_boolean(module_, as_scalar(key, span), span);
  if (is_property.is(1)) {
    refuse(span, "a boolean is not an index: JavaScript would look for a property named 'true' or 'false'",
           "write test ? 1 : 0");
  }
  is_property = std::move(is_property) || key.as<Scalar>()->tags[Tag::null];
  Expr index = truncated(to_number(std::move(key), span));
  // An index such as `test && i` may turn out to be a boolean. It then becomes NaN, which lies outside every array.
  return is_property.is(0) ? index : ir::select(std::move(is_property), undefined().expr, std::move(index));
}

Value Lowerer::member(Value object, const std::string& key, const Node& node, Memory::Missing missing) {
  // Every row has the same columns, so a test of one that is missing is most likely a misspelling.
  const bool is_row = object.is<Record>() ? object.as<Record>()->table >= 0 : memory_.is_from_table(object);
  if (is_row && !has_fallback(node)) missing = Memory::Missing::refuse;
  if (const auto* record = object.as<Record>()) {
    // A helper that was given this.thread uses the grid's axes as the kernel itself would.
    if (!record->grid.empty()) inputs_.grid_member(record->grid, key, node.span);
    if (record->holds_helpers && record->field(key) == nullptr && std::ranges::count(members_of("this"), key) != 0)
      object = Builtin{"this"};
  }
  if (const auto* builtin = object.as<Builtin>()) {
    if (builtin->name == "this.constants")
      return missing == Memory::Missing::is_undefined && !outer_.has_constant(key) ? undefined()
                                                                                   : outer_.constant(key, node);
    if (Inputs::is_grid(builtin->name)) return inputs_.grid_member(builtin->name, key, node.span);
    return builtin_member(module_, builtin->name, key, node.span);
  }
  if (object.is<Scalar>() && !object.as<Scalar>()->tags[Tag::string].is(0) && key == "length")
    object = characters(std::move(object), true, node);
  if (key == "buffer" && category_of(object) == Category::array) return memory_.buffer_of(object, site(node));

  const auto code_of = [&](const Value& option) -> std::optional<Callable> {
    if (option.is<Callable>() || (key == "constructor" && option.is<Record>()))
      return option.is<Callable>() ? *option.as<Callable>() : option.as<Record>()->class_;
    const auto getter = method_of(option, key, Role::getter);
    return getter ? getter : method_of(option, key, Role::method);
  };
  if (!any_option(object, [&](const Value& option) { return code_of(option).has_value(); }))
    return memory_.field(std::move(object), key, node.span, missing);
  object = memory_.require_present(std::move(object), fmt::format("'{}'", key), false, node.span);
  return dispatch(std::move(object), node, code_of, [&](Value subject, const std::optional<Callable>& code) -> Value {
    if (!code)
      return memory_.fetch(memory_.field(std::move(subject), key, node.span, Memory::Missing::is_undefined), node.span);
    if (category_of(subject) == Category::function) return static_member(*code, key, node, missing);
    if (key == "constructor" || !code->source->parent->is(syntax::form::accessor)) return *code;
    return invoke(*code, std::make_shared<Value>(std::move(subject)), {}, node);
  });
}

Value Lowerer::dispatch(Value subject, const Node& node,
                        const std::function<std::optional<Callable>(const Value&)>& key_of,
                        const std::function<Value(Value, const std::optional<Callable>&)>& each) {
  const Value* first = &subject;
  while (first->is<Choice>()) first = &first->parts().front();
  const std::optional<Callable> key = key_of(*first);
  const auto has_key = [&](const Value& option) { return key_of(option) == key; };
  if (!any_option(subject, std::not_fn(has_key))) return each(std::move(subject), key);
  memory_.settle_all(subject, "which");
  const Site own = fresh_site(node);
  return choose(
      memory_, own, Memory::test_among(subject, [&](const Value& option) { return ir::boolean(has_key(option)); }),
      [&] { return memory_.fetch(each(Memory::narrowed(subject, has_key), key), node.span); },
      [&] {
        return memory_.fetch(dispatch(Memory::narrowed(subject, std::not_fn(has_key)), node, key_of, each), node.span);
      });
}

/// Tests the innermost `?.` that is left, and then goes on with the value that it found.
Value Lowerer::optional_chain(const Node& top) {
  std::map<const Node*, Value>& evaluated = frames_.back().evaluated;
  const Node* link = nullptr;
  for (const Node* next = &top; is_link(*next) && !evaluated.contains(next->children[0]); next = next->children[0]) {
    if (next->is_optional) link = next;
  }
  if (link == nullptr) return evaluate(top);
  const Node& object = (*link)[0];
  // A method's call needs its object again.
  if (link->kind == Kind::call && object.kind == Kind::member && !outer_path(object))
    evaluated[&object[0]] = memory_.hold(evaluate(object[0]), site(object[0]), "object");
  const Value value = memory_.hold(evaluate(object), site(*link), "object");
  Expr is_absent = memory_.is_absent(value, link->span);
  evaluated[&object] = Memory::present(value);
  const Lazy rest = [&] { return optional_chain(top); };
  if (is_absent.is_constant()) return is_absent.is(1) ? undefined() : rest();
  return choose(memory_, site(*link), std::move(is_absent), undefined, rest);
}

}  // namespace kernelc::lower
