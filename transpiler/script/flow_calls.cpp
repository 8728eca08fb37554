// How values flow through calls: of the script's functions, of JavaScript's library, and of gpu.js.
#include <fmt/core.h>

#include "script/flow.hpp"
#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

/// gpu.js reads what it is given, and so do a kernel's `this.color` and `this.sample`.
bool is_gpu_js(const Node& call) {
  const Node* receiver = receiver_of(call);
  return makes_kernel(call) ||
         among(callee_name(call), {"setOutput", "setConstants", "setFunctions", "setNativeFunctions",
                                   "setArgumentTypes", "addFunction", "addNativeFunction", "GPU"}) ||
         (among(callee_name(call), {"color", "sample"}) && receiver != nullptr && receiver->kind == Kind::this_) ||
         makes_input(call);
}

bool is_path(const Node& node) {
  return node.kind == Kind::member ? is_path(node[0]) : node.kind == Kind::identifier || node.kind == Kind::this_;
}

/// Whether an expression is an argument of a call that may do anything with it.
bool is_handed_on(const Node& node) {
  const Node& parent = *node.parent;
  return (parent.kind == Kind::call || parent.kind == Kind::new_) && !syntax::is_first_child(node) &&
         !is_gpu_js(parent);
}

}  // namespace

Value Flow::guess(const Node& expression) {
  return is_path(expression) || expression.kind == Kind::function ? guesses_.constant(expression) : Value{};
}

const Node* Flow::function_called(const Node& call) {
  const Value callee = guess(call[0]);
  const Node* function = callee.is<Function>() ? callee.as<Function>()->node : nullptr;
  if (function == nullptr || call[0].kind != Kind::member) return function;
  const auto replaces = [&](const Store& store) {
    const Value other = guess(*store.value);
    return !other.is<Function>() || other.as<Function>()->node != function;
  };
  return std::ranges::any_of(project_.field(call[0]).stores, replaces) ? nullptr : function;
}

void Flow::call_method(const Node& call, const Value& object) {
  const std::string name = literal_key(call[0]).value_or("");
  const Collection& collection = *object.collection();
  const Value own = collection.get(name);
  if (own.is<Kernel>() || (own.is<Function>() && !uses_this(*own.as<Function>()->node))) return;

  const bool picks = among(name, {"at", "find", "findLast", "reduce", "reduceRight"});
  const bool copies = among(name, {"slice", "concat", "filter", "flat", "values", "toReversed", "toSorted"});
  const bool reads = among(name, {"map", "flatMap", "forEach", "some", "every", "findIndex", "indexOf", "lastIndexOf",
                                  "includes", "join", "keys", "toString", "hasOwnProperty"});
  if (own.is<Function>() || !(picks || copies || reads)) {
    // A stand-in holds only the followed value. Its other fields, and its growth, are no concern of that value's.
    const bool is_stand_in = !collection.is_shared;
    const Node* method = is_stand_in ? function_called(call) : nullptr;
    if (is_stand_in && (name == "push" || guess(call[0]).is<Kernel>() || (method != nullptr && !uses_this(*method))))
      return;
    return escape(object, call[0], fmt::format("its method '{}' may change it", name));
  }
  if (copies) follow(call, copy_of(object, false));
  for (const Value& item : parts_of(object, std::nullopt)) {
    if (picks) follow(call, item);
    if (name == "flat") follow(call, copy_of(item, false));
  }
  if (!among(name, {"at", "slice", "concat", "flat", "indexOf", "lastIndexOf", "includes", "join"})) {
    call_back(argument(call, 0), object, call);
  }
}

/// A callback is given each item, its index and the array; that of `reduce` gets a total first.
void Flow::call_back(const Node* callback, const Value& array, const Node& call) {
  const Value callee = callback != nullptr ? guess(*callback) : Value{};
  if (callback == nullptr || callee.is<Builtin>()) return;
  if (!callee.is<Function>()) return escape(array, *callback, "it is passed to a function that may change it");
  const Node& function = *callee.as<Function>()->node;
  const std::size_t first = callee_name(call).starts_with("reduce") ? 2 : 1;
  for (const Value& item : parts_of(array, std::nullopt)) {
    if (first == 2 && argument(call, 1) == nullptr) pass_to_function(function, 1, item, call);
    pass_to_function(function, first, item, call);
  }
  pass_to_function(function, first + 2, array, call);
}

/// `position` counts from 1, as a call's children and a function's do; a spread leaves it unknown.
void Flow::pass(const Node& call, std::optional<std::size_t> position, const Value& value) {
  if (is_gpu_js(call) || pass_to_library(call, position, value) || guess(call[0]).is<Kernel>()) return;
  if (const Node* function = function_called(call)) return pass_to_function(*function, position, value, call);

  // In a kernel, a name that nothing declares is an added function's, a native's or a kernel map's part's.
  const Project::Uses& uses = project_.uses(call[0].text);
  if (syntax::is_global(call[0], call[0].text) && (uses.may_be_native || !uses.functions.empty())) {
    for (const Node* function : uses.functions) pass_to_function(*function, position, value, call);
    return;
  }
  if (position == 1 && global_path(call[0]) == "Object.assign") {
    if (value.is<Namespace>()) uses_.nodes.push_back(&call);
    if (value.collection() != nullptr) value.collection()->is_overwritten = true;
  }
  const std::string_view name = callee_name(call);
  escape(value, call,
         name.empty() ? "it is passed to a function that may change it"
                      : fmt::format("it is passed to '{}', which may change it", name));
}

bool Flow::pass_to_library(const Node& call, std::optional<std::size_t> position, const Value& value) {
  const std::string path = global_path(call[0]);
  const std::string_view object = std::string_view(path).substr(0, path.find('.'));
  if (among(object, {"console", "Math", "Number", "JSON", "structuredClone"}) || element_of_typed_array(object) ||
      among(path, {"Array.isArray", "Object.keys"})) {
    return true;
  }
  if (among(path, {"Object.freeze", "Object.seal"})) {
    follow(call, value);
  } else if (among(path, {"Array.from", "Object.values"})) {
    follow(call, copy_of(value, false));
    call_back(argument(call, 1), value, call);
  } else if (path == "Object.assign" && position != 1 && call[1].kind == Kind::object) {
    follow(call, copy_of(value, true));
  } else if (call[0].kind == Kind::member && call[0].text == "concat") {
    follow(call, copy_of(value, false));
  } else {
    return false;
  }
  return true;
}

void Flow::pass_to_function(const Node& function, std::optional<std::size_t> position, const Value& value,
                            const Node& call) {
  const auto is_inside = [&](const Node* use) { return function.span.contains(use->span); };
  if (std::ranges::any_of(project_.uses("arguments").globals, is_inside)) {
    return escape(value, call, "it is passed to a function that uses 'arguments'");
  }
  for (std::size_t i = 1; i < function.children.size(); ++i) {
    if (function[i].kind == Kind::spread) {
      if (position.value_or(i) >= i) bind(function[i][0], wrap(std::nullopt, value, call));
    } else if (position.value_or(i) == i) {
      bind(function[i], value);
    }
  }
}

void Flow::returned(const Node& function, const Value& value) {
  if (!callers_) {
    callers_.emplace();
    for (const Node* call : project_.calls()) {
      if (const Node* callee = function_called(*call)) (*callers_)[callee].push_back(call);
    }
  }
  for (const Node* call : (*callers_)[&function]) follow(*call, value);

  const Project::Uses& uses = project_.uses(function_name(function));
  for (const Node* use : function.parent->kind == Kind::property ? uses.members : uses.globals) {
    if (syntax::is_callee(*use) && function_called(*use->parent) == nullptr) follow(*use->parent, value);
  }
  if (among(callee_name(*function.parent), {"map", "from"}) && !syntax::is_callee(function)) {
    return follow(*function.parent, wrap(std::nullopt, value, function));
  }
  const Binding* binding = binding_of(function);
  const auto hands_on = [](const Node* use) { return is_handed_on(*use); };
  if (is_handed_on(function) || function.parent->is("accessor") ||
      (binding != nullptr && std::ranges::any_of(binding->references, hands_on))) {
    escape(value, function, "it is returned to code that may change it");
  }
}

}  // namespace kernelc::script
