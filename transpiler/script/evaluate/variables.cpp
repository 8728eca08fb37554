// The values of the script's variables and parameters, each worked out from where it is declared.
#include <algorithm>
#include <utility>

#include "script/evaluate/evaluator.hpp"
#include "script/evaluate/shapes.hpp"
#include "script/evaluate/typed_array.hpp"

namespace kernelc::script {
namespace {

/// Whether a prototype may have the key.
bool may_inherit(const Collection& collection, const std::string& key) {
  if (collection.is_array) return key != "length" && !as_index(key);
  return key.starts_with("__") ||
         is_one_of(key,
                   "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf");
}

/// A variable has its value only after its declaration, and a `var` in a branch only if the branch was taken.
/// `when` is the name, or the call that leads to it.
void check_is_set(const Node& name, const Node& when) {
  if (name.binding->kind > Binding::Kind::const_) return;
  const Node* declaration = name.binding->declaration;
  while (declaration->kind != Kind::declaration) declaration = declaration->parent;
  const Node& around = *declaration->parent;
  const bool is_sure = around.kind == Kind::program || around.is(form::export_declaration) ||
                       ((around.kind == Kind::block || around.kind == Kind::case_ || around.kind == Kind::for_) &&
                        around.span.contains(name.span));
  if (!is_sure && name.binding->kind == Binding::Kind::var)
    throw Stuck(declaration->span, "'{}' is given its value on only some paths", name.text);
  if (when.span.file == declaration->span.file && when.span < name.binding->declaration->span &&
      when.kind != Kind::function && enclosing_function(when) == enclosing_function(*declaration))
    throw Stuck(when.span, "'{}' is used above its declaration", name.text);
}

/// Ends writing to a value. What a closure in it could still write, nothing here can follow. Returns whether
/// any of it is new.
bool share(const Value& value, const Node& expression) {
  const auto is_closure = [](const Value& item) { return item.is<Function>() && item.as<Function>()->frame != 0; };
  std::vector<Collection*> made;
  for_each_collection(value, [&](Collection& collection) {
    if (!collection.is_shared) made.push_back(&collection);
    return !std::exchange(collection.is_shared, true);
  });
  if (std::ranges::any_of(made, [&](const Collection* part) { return std::ranges::any_of(part->items, is_closure); })) {
    for (Collection* part : made)
      part->changed = unknown(expression.span, "a function that was made with it may change it");
  }
  return !made.empty();
}

/// Whether the library surely has this function. A test for any other cannot be answered.
bool is_library_function(const std::string& object, const std::string& key) {
  if (object == "Math") return key == "random" || apply_math(key, {});
  if (object == "Number") return is_one_of(key, "isNaN isFinite isInteger");
  if (object == "Object") return is_one_of(key, "freeze seal assign keys values");
  return (object == "Array" || typed_array_named(object) != nullptr) && among(key, {"of", "from"});
}

}  // namespace

Evaluator::Evaluator(const Project& project, Options options, const Evaluator* other)
    : project_(project), options_(std::move(options)), callees_(other != nullptr ? other->callees_ : nullptr) {
  const Options cautious{.is_cautious = true, .kernel_sites = options_.kernel_sites};
  if (!callees_ && !options_.is_cautious) callees_ = std::make_shared<Evaluator>(project, cautious);
  for (const auto& [name, value] : options_.given)
    share(given_[name] = value ? from_constant(*value) : Value{unknown({}, "it needs an array on the device")}, {});
}

const Uses& Evaluator::uses_of(const Node& origin, const Value& value) {
  if (!uses_.contains(&origin)) uses_.emplace(&origin, follow(project_, callees(), origin, value));
  return uses_.at(&origin);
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

  if (share(result, expression)) follow(project_, callees(), expression, result);
  return value = std::move(result);
}

Value Evaluator::outer_variable(const Node& name) {
  const Binding* binding = name.binding;
  const bool is_function = is_callee(name) || (binding != nullptr && binding->kind == Binding::Kind::function);
  if (given_.contains(name.text) && !is_function) return known(given_.at(name.text));

  if (binding == nullptr && !project_.is_replaced("", name.text)) {
    if (name.text == "undefined") return {};
    if (const std::optional<double> number = library_constant(name.text)) return {*number};
    if (typed_array_named(name.text) != nullptr ||
        is_one_of(name.text, "Math Number Boolean Array Object isNaN isFinite parseInt parseFloat console"))
      return {Builtin{name.text}};
  }
  const Node* unseen = project_.unseen_use(name);
  if (unseen != nullptr &&
      (binding == nullptr || binding->kind != Binding::Kind::const_ || unseen->is("with_statement")))
    throw Stuck(unseen->span, "code that kernelc cannot read may change '{}'", name.text);
  if (binding != nullptr && binding->kind == Binding::Kind::other && binding->reassigned)
    throw Stuck(binding->declaration->span, "'{}' is declared in a block, or in more than one file", name.text);
  return assigned_once(name);
}

/// A variable has the value of its declaration, if nothing writes to it. And `let kernel;` with one
/// `kernel = gpu.createKernel(...)` leaves no doubt which kernel is meant.
Value Evaluator::assigned_once(const Node& name) {
  const Binding* binding = name.binding;
  const bool may_be_written = binding == nullptr || binding->reassigned || project_.is_replaced("", name.text);
  std::vector<const Node*> writes = may_be_written ? project_.references(name) : std::vector<const Node*>();
  std::erase_if(writes, [&](const Node* use) {
    const Node& parent = *use->parent;
    if (parent.kind == Kind::declarator && &parent[0] == use) return parent.children[1] == nullptr;
    // `window.n = n` changes nothing.
    return !is_written(*use) || (binding != nullptr && parent.text == "=" && parent[1].binding == binding);
  });
  if (binding != nullptr && !binding->reassigned && writes.empty()) {
    check_is_set(name, frames_.empty() ? name : *frames_.front().site);
    return known(declared_value(*binding));
  }
  const Node* declarator = binding != nullptr ? binding->declaration->parent : nullptr;
  const bool starts_empty =
      binding == nullptr || (declarator->kind == Kind::declarator && !is_written(*declarator->parent) &&
                             (binding->value == nullptr || binding->value->is("null")));
  const bool is_once = starts_empty && writes.size() == 1 && writes[0]->parent->kind == Kind::assign;
  if (Value code = code_in(is_once ? writes[0]->parent->children[1] : nullptr); code.is_code()) return code;
  if (binding == nullptr) throw Stuck(name.span, "'{}' is known only when the script runs", name.text);
  throw Stuck((writes.empty() ? binding->declaration : writes[0])->span,
              fmt::format("the script assigns to '{}'", name.text));
}

/// The function or kernel that may be put in a place; else undefined. Calling an empty place fails, so it is no rival.
Value Evaluator::code_in(const Node* value) {
  const Value code = value != nullptr ? constant(*value) : Value{};
  return code.is_code() ? Value{code.held, true} : Value{};
}

Value Evaluator::declared_value(const Binding& binding) {
  if (binding.value != nullptr) return constant(*binding.value);
  const Node& name = *binding.declaration;
  if (name.parent->kind == Kind::property && name.parent->parent->is(form::import))
    return imported(*name.parent->parent, name.parent->text);
  if (binding.kind == Binding::Kind::other) {
    throw Stuck(unknown(name.span, fmt::format("'{}' is a class or an exception", name.text)));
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
      const Value given = settled(pattern_value(parent), parent.span);
      return given.is<Undefined>() ? constant(parent[1]) : given;
    }
    case Kind::array: return destructured(known(pattern_value(parent)), target);
    case Kind::property: return destructured(known(pattern_value(*parent.parent)), parent);
    case Kind::spread:
      if (parent.parent->kind != Kind::function) return destructured(known(pattern_value(*parent.parent)), parent);
      break;
    default: break;
  }
  throw Stuck(target.span, "'{}' is given its value when the script runs", project_.sources().text(target.span));
}

/// A parameter is constant where every call of its function gives the same value.
Value Evaluator::parameter_value(const Node& parameter) {
  const Node& function = *parameter.parent;
  const auto varies = [&] {
    const std::string name = function_name(function);
    return Stuck(parameter.span, "it comes from a parameter of " + (name.empty() ? "a function" : "'" + name + "'"));
  };
  if (!project_.uses_in(function, "arguments").empty()) throw varies();
  const Uses& uses = uses_of(function, {Function{&function}});
  const bool is_pinned = std::ranges::count(uses.nodes, options_.pinned_call) > 0;
  if (uses.doubt && !is_pinned) throw varies();
  const std::vector<const Node*> calls = is_pinned ? std::vector{options_.pinned_call} : uses.nodes;

  const std::size_t position = std::ranges::find(function.children, &parameter) - function.children.begin();
  std::optional<Value> agreed;
  for (const Node* call : calls) {
    if (std::ranges::count(call->children, Kind::spread, &Node::kind) > 0) throw varies();
    const Value given = position < call->children.size() ? known(constant((*call)[position])) : Value{};
    if (agreed && !strictly_equal(*agreed, given)) throw varies();
    agreed = given;
  }
  if (!agreed) throw varies();
  return *agreed;
}

Value Evaluator::field(const Value& object, const std::string& key, Span span) {
  if (const Collection* collection = object.collection()) {
    if (collection->find(key) || !(may_inherit(*collection, key) || project_.is_replaced("Object.prototype", key)))
      return collection->get(key);
    return {unknown(span, fmt::format("it reads '{}', which {} inherits", key, describe(object)))};
  }
  if (object.is<Unknown>()) return object;
  if (const auto* builtin = object.as<Builtin>()) {
    const std::string path = builtin->path + "." + key;
    if (const std::optional<double> number = library_constant(path)) return {*number};
    if (is_library_function(builtin->path, key) && !project_.is_replaced(builtin->path, key)) return {Builtin{path}};
    return {unknown(span, fmt::format("{} is known only when the script runs", path))};
  }
  if (const auto* handle = object.as<Handle>()) {
    if (key == "length" && !(*handle)->shape.empty()) return {static_cast<double>((*handle)->shape[0])};
    return {unknown(span, "an array that is on the device can only be passed to a kernel, or returned")};
  }
  if (const auto* space = object.as<Namespace>()) return module_field(*space->module, key, span);
  return {unknown(span, fmt::format("it reads '{}' of {}", key, describe(object)))};
}

/// `this.blur` or `app.blur` is known, though its object is not, if only one function or kernel is ever put there.
Value Evaluator::field_of(const Value& object, const Node& member) {
  Value value = field(object, member.text, member.span);
  const Collection* collection = object.collection();
  const bool lacks_it =
      collection != nullptr && !collection->changed && !collection->other_keys &&
      (!collection->find(member.text) || collection->items[*collection->find(member.text)].is<Null>());
  if (!value.is<Unknown>() || object.is<Namespace>()) return value;
  const Value code = code_in(project_.only_value_of(member, lacks_it || object.is<Function>()));
  return code.is_code() ? code : value;
}

}  // namespace kernelc::script
