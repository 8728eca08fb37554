// Lowerer: classes. An instance is a Record that knows its class, so a method is found as the call is lowered. Where
// an object may be of several classes, dispatch() lowers the call once for each method that it may reach.
#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

using syntax::Role;

const Callable* as_class(const Value& value) {
  const auto* code = value.as<Callable>();
  return code != nullptr && code->source != nullptr && syntax::is_class(*code->source) ? code : nullptr;
}

/// `x;`, which TypeScript writes for each field.
bool has_no_value(const Node& field) { return field[0].kind == Kind::unary && field[0].span == field.span; }

}  // namespace

Value Lowerer::define_class(const Node& node) {
  Environment& own = environments_.enter(&scope(), site(node));
  const Callable definition = own.close_over(class_name(node), node);
  if (node.children[0] != nullptr) own.define(*node[0].binding, definition);
  Value statics = Record{};
  statics.origin = site(node);
  for (const Node* member : syntax::members_of(node)) {
    if (!member->is_field || !member->is_static) continue;
    within(definition, std::make_shared<Value>(definition), *member,
           [&] { define_field(statics, member->text, data((*member)[0]), *member); });
    own.statics = *statics.as<Record>();
  }
  return definition;
}

void Lowerer::within(const Callable& definition, const Receiver& self, const Node& node, const Body& body) {
  const int path = memory_.inference.path_through(site(node));
  static const Node no_scope;
  Environment& own = environments_.enter(environments_.around(definition), {path, &no_scope});
  own.has_this = true;
  own.receiver = self;
  frames_.push_back({.callee = definition, .call = &node, .path = path, .scope = &own});
  const bool is_lowered = attempt(body);
  frames_.pop_back();
  if (!is_lowered) abandon_statement();
}

std::optional<Callable> Lowerer::base_of(const Callable& definition) {
  const Node& source = *definition.source;
  if (const Node* member = syntax::dynamic_member(source))
    refuse(member->span, "a class in a kernel cannot have a static block, a decorator or a computed name",
           "give each member a plain name");
  if (source.children[1] == nullptr) return std::nullopt;
  Value base;
  const bool is_name = source[1].kind == Kind::member ||
                       (source[1].kind == Kind::identifier && !(source[1].binding && source[1].binding->reassigned));
  if (is_name) within(definition, nullptr, source[1], [&] { base = evaluate(source[1]); });
  if (as_class(base) == nullptr || *as_class(base) == definition)
    refuse(source[1].span, "a class in a kernel can extend only another class, by its name");
  if (const Node* member = syntax::repeated_private_member(source, *as_class(base)->source))
    refuse(member->span,
           fmt::format("the base class has a '{}' too, and a kernel cannot keep the two apart", member->text),
           "rename one of them");
  return *as_class(base);
}

std::optional<Callable> Lowerer::inherited(std::optional<Callable> definition, const std::string& key, Role role,
                                           bool is_static) {
  for (; definition; definition = base_of(*definition)) {
    spend(*definition->source);
    if (const Node* found = syntax::find_member(*definition->source, key, role, is_static))
      return Callable{key, &syntax::function_of(*found), definition->scope, definition->since};
    // A member of another role hides those further up.
    for (const Role other : {Role::method, Role::getter, Role::setter, Role::field}) {
      if (syntax::find_member(*definition->source, key, other, is_static) != nullptr) return std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<Callable> Lowerer::method_of(const Value& object, const std::string& key, Role role) {
  if (const Callable* definition = as_class(object)) return inherited(*definition, key, role, true);
  const auto* record = object.as<Record>();
  if (record == nullptr || record->field(key) != nullptr || key == "constructor") return std::nullopt;
  return inherited(record->class_, key, role, false);
}

Value Lowerer::static_member(const Callable& definition, const std::string& key, const Node& node,
                             Memory::Missing missing) {
  if (as_class(definition) == nullptr)
    refuse(node.span, fmt::format("a function has no property '{}' in a kernel", key));
  if (const auto method = inherited(definition, key, Role::method, true)) return *method;
  const Receiver self = std::make_shared<Value>(definition);
  if (const auto getter = inherited(definition, key, Role::getter, true)) return invoke(*getter, self, {}, node);
  for (std::optional<Callable> owner = definition; owner; owner = base_of(*owner)) {
    const Node* field = syntax::find_member(*owner->source, key, Role::field, true);
    if (field == nullptr) continue;
    if (owner != definition && syntax::is_written(node))
      refuse(node.span, fmt::format("this would give '{}' a '{}' of its own", definition.name, key),
             fmt::format("write {}.{}", owner->name, key));
    if (owner->scope) {
      const Value* place = environments_.around(*owner)->statics.field(key);
      return place != nullptr ? *place : undefined();
    }
    if (const auto outer = outer_.find_static(*field)) return outer_.value_of(*outer, key, node);

    // Only the class's text is known. All threads share the field, so it is a constant, which each can work out.
    const auto first_own = static_cast<int>(module_.variable_count());
    Value value;
    ir::Block block = code_.collect([&] {
      within(*owner, std::make_shared<Value>(*owner), node,
             [&] { value = memory_.hold(data((*field)[0]), site(*field), "user_" + key); });
    });
    if (std::ranges::any_of(ir::writes_of(block), [&](const ir::Variable* v) { return v->id < first_own; }))
      refuse(node.span, fmt::format("the static field '{}' is not a constant", key), "pass its value as an argument");
    code_.add(std::move(block));
    for_each_cell(value, [](const Cell& cell, int /*height*/) {
      if (cell.store->access == Store::Access::writable) cell.store->access = Store::Access::constant;
    });
    return value;
  }
  if (key == "name") return string(definition.name);
  if (missing == Memory::Missing::is_undefined && definition.scope) return undefined();
  refuse(node.span, fmt::format("the class '{}' has no static member '{}'", definition.name, key),
         fmt::format("declare it in the class, as in static {} = ...", key));
}

Value Lowerer::instantiate(const Callable& definition, std::vector<Value> arguments, const Node& node) {
  if (as_class(definition) == nullptr)
    refuse(node.span, fmt::format("'{}' is a function, and in a kernel new takes a class", definition.name),
           "write it as a class");
  const Receiver self = std::make_shared<Value>(Record{.class_ = definition, .is_unfinished = true});
  self->origin = fresh_site(node);
  for (Value& argument : arguments) {
    // The fields' initialisers run before the constructor reads its arguments.
    if (argument.is<Scalar>() && std::ranges::any_of(syntax::members_of(*definition.source), &Node::is_field))
      memory_.settle_all(argument, "argument");
  }
  for (const std::string& key : std::set(memory_.inference.added_keys(*self->origin))) {
    if (method_of(*self, key, Role::method))
      refuse(node.span, fmt::format("the method '{}' of this object is replaced", key), "give the field another name");
    within(definition, self, node, [&] { define_field(*self, key, undefined(), node); });
  }
  construct(definition, self, std::move(arguments), node);
  self->as<Record>()->is_unfinished = false;
  return *self;
}

void Lowerer::construct(const Callable& definition, const Receiver& self, std::vector<Value> arguments,
                        const Node& node) {
  const std::optional<Callable> base = base_of(definition);
  const Node* constructor = syntax::find_member(*definition.source, "constructor", Role::method);
  if (constructor == nullptr && base) construct(*base, self, arguments, node);
  if (constructor == nullptr || !base) initialise_fields(definition, self, node);
  if (constructor == nullptr) return;
  const Value result = invoke({definition.name, &(*constructor)[0], definition.scope, definition.since}, self,
                              std::move(arguments), node);
  if (result.is_reference())
    refuse(node.span, fmt::format("the constructor of '{}' returns an object", definition.name),
           "make it a static method");
}

void Lowerer::initialise_fields(const Callable& definition, const Receiver& self, const Node& node) {
  for (const Node* member : syntax::members_of(*definition.source)) {
    // A field with no value gets its storage, and so its type, from what the constructor gives it.
    if (!member->is_field || member->is_static ||
        (has_no_value(*member) && self->as<Record>()->field(member->text) == nullptr))
      continue;
    within(definition, self, node, [&] { define_field(*self, member->text, data((*member)[0]), *member); });
  }
}

void Lowerer::define_field(Value& object, const std::string& key, Value value, const Node& node) {
  Record& record = *object.as<Record>();
  if (const Value* place = record.field(key)) return memory_.assign(*place, std::move(value), site(node));
  memory_.inference.learn({Finding::constructed, *object.origin, 0, key});
  // The field is stored as that of a literal would be.
  Value one = literal_of(Record{{key}, ir::list_of<Value>(std::move(value))}, site(node));
  record.set(
      key,
      memory_.materialise(std::move(one), "user_" + (record.class_ ? record.class_->name : "static")).parts().front());
}

std::pair<Callable, Callable> Lowerer::super_class(const Node& node) {
  const Node* member = syntax::enclosing_member(node);
  const Environment* owner = scope().owner_of_this();
  if (member == nullptr || member->parent->children[1] == nullptr || owner == nullptr || !owner->receiver)
    refuse(node.span, "'super' stands only in a method of a class that extends another");
  const Node& source = *member->parent;
  const Environment* own = scope().of(&source);
  const Callable definition =
      own != nullptr ? own->close_over(class_name(source), source) : Callable{class_name(source), &source};
  return {*base_of(definition), definition};
}

Value Lowerer::call_super(const Node& node) {
  const auto [base, definition] = super_class(node);
  const Receiver self = scope().owner_of_this()->receiver;
  if (node[0].kind == Kind::member) {
    const auto method = inherited(base, node[0].text, Role::method, self->is<Callable>());
    if (!method) refuse(node[0].span, fmt::format("the base class has no method '{}'", node[0].text));
    return invoke(*method, self, data_list(node, 1, true), node);
  }
  if (node.parent->kind != Kind::expression_statement || node.parent->parent->parent != frames_.back().callee.source ||
      !self->is<Record>())
    refuse(node.span, "super(...) must be a statement of the constructor itself", "choose its arguments with ?:");
  construct(base, self, data_list(node, 1, true), node);
  initialise_fields(definition, self, node);
  return undefined();
}

Value Lowerer::instance_of(const Value& value, const Value& kind, const Node& node) {
  const std::string name = kind.is<Builtin>() ? kind.as<Builtin>()->name : "";
  const TypedArray* typed = script::typed_array_named(name);
  if (as_class(kind) == nullptr && name != "Array" && typed == nullptr)
    refuse(node[1].span, "instanceof needs a class here");
  return scalar(Memory::test_among(value, [&](const Value& option) {
    bool is_one = kind.is<Builtin>() && category_of(option) == Category::array && species_of(option) == typed;
    for (auto own = option.is<Record>() ? option.as<Record>()->class_ : std::nullopt; own && !is_one;
         own = base_of(*own))
      is_one = kind.is<Callable>() && own == *as_class(kind);
    return is_one ? memory_.to_boolean(option, node.span) : ir::boolean(false);
  }));
}

}  // namespace kernelc::lower
