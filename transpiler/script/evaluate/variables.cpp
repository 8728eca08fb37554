// The values of the script's variables, parameters and fields, each worked out from where it is given.
#include <utility>

#include "script/evaluate/device_arrays.hpp"

namespace kernelc::script {
namespace {

constexpr std::string_view library_globals =
    "Math Number BigInt Boolean Array Object isNaN isFinite parseInt parseFloat console";

/// Whether a prototype may have the key.
bool may_inherit(const Collection& collection, const std::string& key) {
  constexpr std::string_view names =
      "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf";
  return collection.is_array ? key != "length" && !as_index(key) : key.starts_with("__") || is_one_of(key, names);
}

/// A variable has its value only after its declaration, and a `var` in a branch only if the branch was taken.
/// `when` is the name, or the call that leads to it.
void check_is_set(const Node& name, const Node& when) {
  if (name.binding->kind > Binding::Kind::const_) return;
  const Node* declaration = name.binding->declaration;
  while (declaration->kind != Kind::declaration) declaration = declaration->parent;
  const Node& around = *declaration->parent;
  const bool is_block = around.kind == Kind::block || around.kind == Kind::case_ || around.kind == Kind::for_;
  const bool is_at_top = around.kind == Kind::program || around.is(form::export_declaration);
  if (name.binding->kind == Binding::Kind::var && !is_at_top && !(is_block && around.span.contains(name.span)))
    throw unknown(declaration->span, "'{}' is given its value on only some paths", name.text);
  if (when.span.file == declaration->span.file && when.span < name.binding->declaration->span &&
      when.kind != Kind::function && enclosing_function(when) == enclosing_function(*declaration))
    throw unknown(when.span, "'{}' is used above its declaration", name.text);
}

/// What writes to a variable, apart from its declaration and from `window.n = n`, which changes nothing.
std::vector<const Node*> writes_to(const Project& project, const Node& name) {
  if (name.binding != nullptr && !name.binding->reassigned && !project.is_replaced("", name.text)) return {};
  std::vector<const Node*> writes = project.references(name);
  std::erase_if(writes, [&](const Node* use) {
    const Node& parent = *use->parent;
    if (parent.kind == Kind::declarator && &parent[0] == use) return parent.children[1] == nullptr;
    return !is_written(*use) || (name.binding != nullptr && parent.text == "=" && parent[1].binding == name.binding);
  });
  return writes;
}

/// Ends writing to a value. What a closure in it could still write, nothing here can follow. Returns whether
/// any of it is new.
bool share(const JsValue& value, Span span) {
  std::vector<Collection*> made;
  bool has_closure = false;
  for_each_collection(value, [&](Collection& collection) {
    if (std::exchange(collection.is_shared, true)) return false;
    for (const JsValue& item : collection.items)
      has_closure |= item.is<Made>() && item.as<Made>()->frame != 0 && !item.as<Made>()->captures;
    made.push_back(&collection);
    return true;
  });
  for (Collection* part : made) {
    if (has_closure) part->changed = unknown(span, "a function that was made with it may change it");
  }
  return !made.empty();
}

}  // namespace

Evaluator::Evaluator(const Project& script, Options chosen) : project(script), options(std::move(chosen)) {
  for (const auto& [name, value] : options.given)
    share(given_[name] = value ? from_constant(*value) : JsValue{unknown({}, "it needs an array on the device")}, {});
}

JsValue Evaluator::constant(const Node& expression) {
  if (const auto found = constants_.find(&expression); found != constants_.end()) return found->second;
  constants_[&expression] = {unknown(expression.span, "it depends on itself")};
  if (depth_ == 0) steps_ = 0;
  std::vector<Frame> waiting = std::exchange(frames_, {});
  const JsValue value = attempt(expression);
  frames_ = std::move(waiting);
  if (share(value, expression.span)) follow(expression, value);
  follow_captures(value);
  return constants_[&expression] = value;
}

/// A closure reaches the arrays and objects that it has captured through their variables.
void Evaluator::follow_captures(const JsValue& value) {
  std::set<const void*> seen;
  for (JsValues pending{value}; !pending.empty();) {
    const JsValue next = std::move(pending.back());
    pending.pop_back();
    if (const Collection* collection = next.collection(); collection != nullptr && seen.insert(collection).second) {
      const auto may_capture = [](const JsValue& item) { return item.is<Reference>() || item.is<Made>(); };
      std::ranges::copy_if(collection->items, std::back_inserter(pending), may_capture);
    }
    const Captures* captures = next.is<Made>() ? next.as<Made>()->captures.get() : nullptr;
    if (captures == nullptr || !seen.insert(captures).second) continue;
    for (const auto& [binding, captured] : *captures) {
      if (share(captured, binding->declaration->span) || captured.is<Reference>())
        follow(*binding->declaration, captured);
      pending.push_back(captured);
    }
  }
}

/// A variable has the value of its declaration, if nothing writes to it.
JsValue Evaluator::outer_variable(const Node& name) {
  const Binding* binding = name.binding;
  const auto is = [&](Binding::Kind kind) { return binding != nullptr && binding->kind == kind; };
  if (given_.contains(name.text) && !is_callee(name) && !is(Binding::Kind::function)) return known(given_[name.text]);
  if (binding == nullptr && !project.is_replaced("", name.text)) {
    if (name.text == "undefined") return {};
    if (const NamedNumber* number = row_named(named_numbers, name.text)) return {number->value};
    if (typed_array_named(name.text) != nullptr || is_one_of(name.text, library_globals)) return {Builtin{name.text}};
  }
  if (const Node* unseen = project.unseen_use(name);
      unseen && (!is(Binding::Kind::const_) || unseen->is("with_statement")))
    throw unknown(unseen->span, "code that kernelc cannot read may change '{}'", name.text);
  if (is(Binding::Kind::other) && binding->reassigned)
    throw unknown(binding->declaration->span, "'{}' is declared in a block, or in more than one file", name.text);

  const std::vector<const Node*> writes = writes_to(project, name);
  if (binding != nullptr && !binding->reassigned && writes.empty()) {
    check_is_set(name, frames_.empty() ? name : *frames_.front().site);
    // A name in a pattern stands for the part that it takes, so that a rest element is built once.
    return known(constant(binding->value != nullptr ? *binding->value : *binding->declaration));
  }
  // `let kernel;` with one `kernel = gpu.createKernel(...)` leaves no doubt which kernel is meant.
  const Node* declarator = binding != nullptr ? binding->declaration->parent : nullptr;
  const bool starts_empty =
      binding == nullptr || (declarator->kind == Kind::declarator && !is_written(*declarator->parent) &&
                             (binding->value == nullptr || binding->value->is("null")));
  const bool is_once = starts_empty && writes.size() == 1 && writes[0]->parent->kind == Kind::assign;
  if (JsValue code = code_in(is_once ? writes[0]->parent->children[1] : nullptr); code.is<Made>()) return code;
  if (binding == nullptr) throw unknown(name.span, "'{}' is known only when the script runs", name.text);
  throw unknown((writes.empty() ? binding->declaration : writes[0])->span, "the script assigns to '{}'", name.text);
}

/// The function or kernel that may be put in a place; else undefined. Calling an empty place fails, so it is no rival.
JsValue Evaluator::code_in(const Node* value) {
  const JsValue code = value != nullptr ? constant(*value) : JsValue{};
  return code.is<Made>() ? JsValue{.held = code.held, .is_untestable = true} : JsValue{};
}

/// What a declaration gives to a name or a pattern in it.
JsValue Evaluator::pattern_value(const Node& target) {
  const Descent descent(*this, target);
  const Node& parent = *target.parent;
  if (parent.kind == Kind::declarator && parent.children[1] != nullptr) return constant(parent[1]);
  if (parent.kind == Kind::function && target.kind != Kind::spread) return parameter_value(target);
  if (parent.is(form::import)) return imported(parent, target.text);
  if (parent.kind == Kind::property || parent.kind == Kind::spread) return pattern_value(parent);
  if (parent.kind == Kind::array || parent.kind == Kind::object)
    return destructured(known(pattern_value(parent)), target);
  if (parent.kind == Kind::assign) {
    const JsValue given = testable(pattern_value(parent), parent.span);
    return given.is<Undefined>() ? constant(parent[1]) : given;
  }
  throw unknown(target.span, "'{}' is given its value when the script runs", project.sources.text(target.span));
}

/// A parameter is constant where every call of its function gives the same value.
JsValue Evaluator::parameter_value(const Node& parameter) {
  const Node& function = *parameter.parent;
  const Uses& uses = uses_of(function, make_function(function));
  const bool has_context = std::ranges::count(uses.nodes, options.calling_context) > 0;
  const std::size_t position = std::ranges::find(function.children, &parameter) - function.children.begin();
  bool varies = (uses.doubt && !has_context) || !project.uses_in(function, "arguments").empty();
  std::optional<JsValue> agreed;
  for (const Node* call : has_context ? std::vector{options.calling_context} : uses.nodes) {
    if (varies) break;
    const JsValue given = position < call->children.size() ? known(constant((*call)[position])) : JsValue{};
    varies = std::ranges::count(call->children, Kind::spread, &Node::kind) > 0 ||
             (agreed && !strictly_equal(*agreed, given));
    agreed = given;
  }
  if (agreed && !varies) return *agreed;
  const std::string name = function_name(function);
  throw unknown(parameter.span, "it comes from a parameter of {}", name.empty() ? "a function" : "'" + name + "'");
}

JsValue Evaluator::field(const JsValue& object, const std::string& key, Span span) {
  if (object.class_() != nullptr) {
    return class_member(object.class_(), object, key)
        .value_or(JsValue{unknown(span, "its class does not declare '{}'", key)});
  }
  if (const Collection* collection = object.collection()) {
    const bool may_be_own = collection->find(key) || collection->changed || collection->changed_keys.contains(key);
    if (const auto member = may_be_own ? std::nullopt : class_member(collection->class_, object, key)) return *member;
    if (const Unknown& why = collection->other_keys; why && !may_be_own && why->span == Span{})
      return {unknown(span, "it reads '{}', and {}", key, why->reason)};
    if (collection->find(key) || !(may_inherit(*collection, key) || project.is_replaced("Object.prototype", key)))
      return collection->get(key);
    return {unknown(span, "it reads '{}', which {} inherits", key, describe(object))};
  }
  if (const auto* builtin = object.as<Builtin>()) {
    const std::string path = builtin->path + "." + key;
    if (const NamedNumber* number = row_named(named_numbers, path)) return {number->value};
    if (project.is_replaced(builtin->path, key)) return {unknown(span, "{} is known only when the script runs", path)};
    // Whether the library has any but Math's functions shows only when it is called.
    return {.held = Builtin{path}, .is_untestable = builtin->path != "Math" || math_function(key) == nullptr};
  }
  if (const auto* array = object.as<DeviceArray>()) return device_field(*this, **array, key, span);
  if (const auto* module = object.as<Namespace>()) return exported(**module, key, span);
  return object.is<Unknown>() ? object : JsValue{unknown(span, "it reads '{}' of {}", key, describe(object))};
}

/// `this.blur` or `app.blur` is known, though its object is not, if only one function or kernel is ever put there.
JsValue Evaluator::member(const JsValue& object, const Node& node) {
  const SourceModule* own = is_exports(node[0]) ? &project.module_of(node[0]) : nullptr;
  if (own != nullptr && own->is_commonjs && !own->has_lost_exports) return exported(*own, node.text, node.span);
  JsValue value = field(object, node.text, node.span);
  if (!value.is<Unknown>() || object.is<Namespace>()) return value;
  const Collection* literal = object.collection();
  const std::optional<std::size_t> first = literal != nullptr ? literal->find(node.text) : std::nullopt;
  const bool starts_empty =
      literal && !literal->changed && !literal->other_keys && (!first || literal->items[*first].is<Null>());
  const JsValue code = code_in(project.only_value_of(node, starts_empty || object.function() != nullptr));
  return code.is<Made>() ? code : value;
}

}  // namespace kernelc::script
