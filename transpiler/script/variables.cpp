// The values of the script's variables and parameters, each worked out from where it is declared.
#include <fmt/core.h>

#include <utility>

#include "script/evaluator.hpp"
#include "script/flow.hpp"
#include "script/operators.hpp"
#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

namespace form = syntax::form;

bool is_code(const Value& value) { return value.is<Function>() || value.is<Kernel>() || value.is<Gpu>(); }

/// Whether JavaScript's own prototypes have the key.
bool is_inherited(const Collection& collection, const std::string& key) {
  if (key.starts_with("__") || among(key, {"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable",
                                           "toLocaleString", "toString", "valueOf"})) {
    return true;
  }
  if (collection.element && among(key, {"buffer", "byteLength", "byteOffset", "BYTES_PER_ELEMENT", "set", "subarray"}))
    return true;
  return collection.is_array &&
         among(key,
               {"at",        "concat",   "copyWithin",    "entries", "every",   "fill",    "filter",     "find",
                "findIndex", "findLast", "findLastIndex", "flat",    "flatMap", "forEach", "includes",   "indexOf",
                "join",      "keys",     "lastIndexOf",   "map",     "pop",     "push",    "reduce",     "reduceRight",
                "reverse",   "shift",    "slice",         "some",    "sort",    "splice",  "toReversed", "toSorted",
                "toSpliced", "unshift",  "values",        "with"});
}

/// The statement that declares a variable.
const Node& declaration_of(const Binding& binding) {
  const Node* node = binding.declaration;
  while (node->kind != Kind::declaration) node = node->parent;
  return *node;
}

/// A variable has its value only after its declaration, and a `var` in a branch only if the branch was taken.
void check_is_set(const Node& name, const Binding& binding) {
  if (binding.kind != Binding::Kind::var && binding.kind != Binding::Kind::let && binding.kind != Binding::Kind::const_)
    return;
  const Node& declaration = declaration_of(binding);
  const Node& around = *declaration.parent;
  const bool is_sure = around.kind == Kind::program || around.is(form::export_declaration) ||
                       ((around.kind == Kind::block || around.kind == Kind::case_ || around.kind == Kind::for_) &&
                        around.span.contains(name.span));
  if (!is_sure && binding.kind == Binding::Kind::var) {
    throw Stuck(binding.declaration->span, fmt::format("'{}' is given its value on only some paths", name.text));
  }
  if (name.span.file == declaration.span.file && name.span < binding.declaration->span &&
      syntax::enclosing_function(name) == syntax::enclosing_function(declaration)) {
    throw Stuck(name.span, fmt::format("'{}' is used above its declaration", name.text));
  }
}

/// In a page, a `var` at the top is a member of `window`. `window.n = n` changes nothing.
void check_window(const Project& project, const Binding& binding) {
  if (binding.kind != Binding::Kind::var || binding.scope->kind != Kind::program) return;
  for (const Store& store : project.uses(binding.name).stores) {
    if (store.place->kind == Kind::member && is_global_object((*store.place)[0]) && store.value->binding != &binding) {
      throw Stuck(store.place->span, fmt::format("the script assigns to '{}'", binding.name));
    }
  }
}

/// Ends writing to a value. What a closure in it could still write, nothing here can follow.
void share(const Value& value, const Node& expression) {
  const auto is_closure = [](const Value& item) { return item.is<Function>() && item.as<Function>()->frame != 0; };
  std::vector<Collection*> made;
  for_each_collection(value, [&](Collection& collection) {
    if (!collection.is_shared) made.push_back(&collection);
    return !std::exchange(collection.is_shared, true);
  });
  if (std::ranges::none_of(made, [&](const Collection* part) { return std::ranges::any_of(part->items, is_closure); }))
    return;
  for (Collection* part : made)
    part->changed = unknown(expression.span, "a function that was made with it may change it");
}

bool is_library(std::string_view name) {
  return element_of_typed_array(name) || among(name, {"Math", "Number", "Boolean", "Array", "Object", "isNaN",
                                                      "isFinite", "parseInt", "parseFloat", "console"});
}

}  // namespace

Evaluator::Evaluator(const Project& project, Options options) : project_(project), options_(std::move(options)) {}
Evaluator::~Evaluator() = default;

Flow& Evaluator::flow() {
  if (options_.flow != nullptr) return *options_.flow;
  if (!flow_) flow_ = std::make_unique<Flow>(project_, options_.kernel_sites);
  return *flow_;
}

Value Evaluator::constant(const Node& expression) {
  const auto [slot, is_new] = constants_.try_emplace(&expression);
  Value& value = slot->second;
  if (!is_new) return value;
  value = {unknown(expression.span, "it depends on itself")};

  if (depth_ == 0) steps_ = 0;
  std::vector<Frame> waiting = std::exchange(frames_, {});
  Value result = attempt(expression);
  frames_ = std::move(waiting);

  if (result.collection() != nullptr) {
    share(result, expression);
    if (!options_.is_trusting) flow().mark_changes(expression, result);
  }
  return value = std::move(result);
}

Value Evaluator::outer_variable(const Node& name) {
  if (name.binding == nullptr) {
    if (name.text == "undefined") return {};
    if (const std::optional<double> number = library_constant(name.text)) return {*number};
    if (is_library(name.text)) return {Builtin{name.text}};
    if (Value code = assigned_once(project_.uses(name.text).global_writes); is_code(code)) return code;
    throw Stuck(name.span, fmt::format("'{}' is known only when the script runs", name.text));
  }
  const Binding& binding = *name.binding;
  if (!binding.reassigned) {
    check_is_set(name, binding);
    check_window(project_, binding);
    return known(declared_value(binding));
  }
  if (binding.kind == Binding::Kind::other) {
    throw Stuck(binding.declaration->span,
                fmt::format("'{}' is declared in a block, or in more than one file", name.text));
  }
  // `let kernel;` and one `kernel = gpu.createKernel(...)` leave no doubt which kernel is meant.
  const bool starts_empty =
      binding.kind != Binding::Kind::parameter && (binding.value == nullptr || binding.value->is("null"));
  if (Value code = starts_empty ? assigned_once(binding.writes) : Value{}; is_code(code)) return code;
  throw Stuck((binding.writes.empty() ? binding.declaration : binding.writes.front())->span,
              fmt::format("the script assigns to '{}'", name.text));
}

Value Evaluator::assigned_once(const std::vector<const Node*>& writes) {
  const bool is_once = writes.size() == 1 && writes.front()->parent->kind == Kind::assign;
  return is_once ? constant((*writes.front()->parent)[1]) : Value{};
}

Value Evaluator::declared_value(const Binding& binding) {
  if (binding.value != nullptr) return constant(*binding.value);
  const Node& name = *binding.declaration;
  if (name.parent->kind == Kind::property && name.parent->parent->is(form::import)) {
    return imported(*name.parent->parent, name.parent->text);
  }
  if (binding.kind == Binding::Kind::other) {
    throw Stuck(unknown(name.span, fmt::format("'{}' is a class or an exception", name.text), false));
  }
  // A name in a pattern stands for the part that it takes, so that a rest element is built once.
  return constant(name);
}

Value Evaluator::pattern_value(const Node& target) {
  const Step step(*this, target);
  const Node& parent = *target.parent;
  switch (parent.kind) {
    case Kind::declarator:
      if (parent.children[1] != nullptr) return known(constant(parent[1]));
      break;
    case Kind::function: return parameter_value(target);
    case Kind::assign: {
      const Value given = known(pattern_value(parent));
      return given.is<Undefined>() ? constant(parent[1]) : given;
    }
    case Kind::array: return destructured(known(pattern_value(parent)), target);
    case Kind::property: return destructured(known(pattern_value(*parent.parent)), parent);
    case Kind::spread:
      if (parent.parent->kind != Kind::function) return destructured(known(pattern_value(*parent.parent)), parent);
      break;
    default: break;
  }
  throw Stuck(target.span,
              fmt::format("'{}' is given its value when the script runs", project_.sources().text(target.span)));
}

/// A parameter is constant where every call of its function gives the same value.
Value Evaluator::parameter_value(const Node& parameter) {
  const Node& function = *parameter.parent;
  const auto varies = [&] {
    const std::string name = function_name(function);
    return Stuck(parameter.span, name.empty() ? "it comes from a parameter of the function around it"
                                              : fmt::format("it comes from a parameter of '{}'", name));
  };
  std::vector<const Node*> calls = direct_calls(function).value_or(std::vector<const Node*>{});
  if (std::ranges::find(calls, options_.pinned_call) != calls.end()) calls = {options_.pinned_call};

  const auto position =
      static_cast<std::size_t>(std::ranges::find(function.children, &parameter) - function.children.begin());
  std::optional<Value> agreed;
  for (const Node* call : calls) {
    if (std::ranges::any_of(call->children, [](const Node* part) { return part->kind == Kind::spread; }))
      throw varies();
    const Value given = position < call->children.size() ? known(constant((*call)[position])) : Value{};
    if (agreed && !strictly_equal(*agreed, given)) throw varies();
    agreed = given;
  }
  if (!agreed) throw varies();
  return *agreed;
}

Value Evaluator::field(const Value& object, const std::string& key, Span span) {
  if (const Collection* collection = object.collection()) {
    if (collection->find(key) || !is_inherited(*collection, key)) return collection->get(key);
    return {unknown(span, fmt::format("it reads '{}', which {} inherits", key, describe(object)))};
  }
  if (object.is<Unknown>()) return object;
  if (const auto* builtin = object.as<Builtin>()) {
    const std::string path = builtin->path + "." + key;
    const std::optional<double> number = library_constant(path);
    return number ? Value{*number} : Value{Builtin{path}};
  }
  if (const auto* handle = object.as<Handle>()) {
    if (key == "length" && !(*handle)->shape.empty()) return {static_cast<double>((*handle)->shape[0])};
    return {unknown(span, "an array that is on the device can only be passed to a kernel, or returned")};
  }
  if (const auto* space = object.as<Namespace>()) return module_field(*space->module, key, span);
  return {unknown(span, fmt::format("it reads '{}' of {}", key, describe(object)))};
}

/// `this.blur` or `app.blur`, where the object is unknown but only one function or kernel is ever put there.
std::optional<Value> Evaluator::stored_function(const Node& member) {
  const std::vector<Store>& anywhere = project_.uses(member.text).stores;
  const bool is_unique = anywhere.size() == 1 && global_path(member).empty();
  const std::vector<Store>& stores = is_unique ? anywhere : project_.field(member).stores;
  if (stores.size() != 1 || (!is_unique && project_.is_overridden(member))) return std::nullopt;
  const Value value = constant(*stores.front().value);
  return is_code(value) ? std::optional(value) : std::nullopt;
}

}  // namespace kernelc::script
