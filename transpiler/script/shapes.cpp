#include "script/shapes.hpp"

#include <fmt/core.h>

#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

namespace form = syntax::form;

bool calls_own_function(const Node& call) {
  const Binding* callee = call[0].binding;
  return callee != nullptr && callee->value != nullptr && callee->value->kind == Kind::function;
}

}  // namespace

std::string_view callee_name(const Node& call) {
  if (call.kind != Kind::call && call.kind != Kind::new_) return {};
  const Node& callee = call[0];
  return callee.kind == Kind::identifier || callee.kind == Kind::member ? callee.text : std::string_view();
}

const Node* receiver_of(const Node& call) { return call[0].kind == Kind::member ? call[0].children[0] : nullptr; }

const Node* argument(const Node& call, std::size_t index) {
  return index + 1 < call.children.size() ? call.children[index + 1] : nullptr;
}

std::string global_path(const Node& node) {
  if (node.kind == Kind::identifier) return node.binding == nullptr ? node.text : "";
  const std::string object = node.kind == Kind::member ? global_path(node[0]) : "";
  return object.empty() ? "" : object + "." + node.text;
}

bool is_exports(const Node& node) { return among(global_path(node), {"exports", "module.exports"}); }

bool is_global_object(const Node& node) { return among(global_path(node), {"window", "globalThis", "global", "self"}); }

bool is_class(const Node& node) { return node.is(form::class_declaration) || node.is(form::class_expression); }

std::optional<std::string> literal_key(const Node& node) {
  const Node* key = node.kind == Kind::member ? nullptr : node.children[1];
  if (key == nullptr) return node.text;
  if (key->kind == Kind::string) return key->text;
  if (key->kind == Kind::number) return fmt::format("{}", key->number);
  return std::nullopt;
}

bool is_kernel_maker(std::string_view name) {
  return among(name, {"createKernel", "createKernelMap", "combineKernels", "createPipeline"});
}

bool makes_kernel(const Node& node) {
  return node.kind == Kind::call && node.children.size() > 1 && !calls_own_function(node) &&
         is_kernel_maker(callee_name(node));
}

bool makes_input(const Node& node) {
  return among(callee_name(node), {"input", "Input"}) && node.children.size() == 3 && !calls_own_function(node);
}

bool is_setter(std::string_view name) {
  return (name.size() > 3 && name.starts_with("set") && name[3] >= 'A' && name[3] <= 'Z') ||
         among(name, {"addFunction", "addNativeFunction", "addSubKernel", "injectNative"});
}

const Node& end_of_chain(const Node& expression) {
  const Node* end = &expression;
  while (end->parent->kind == Kind::member && is_setter(end->parent->text) && syntax::is_callee(*end->parent)) {
    end = end->parent->parent;
  }
  return *end;
}

std::string name_given_to(const Node& expression) {
  const Node& parent = *expression.parent;
  switch (parent.kind) {
    case Kind::function_declaration: return parent[0].text;
    case Kind::property: return parent.text;
    case Kind::conditional: return name_given_to(parent);
    case Kind::binary: return &parent[1] == &expression ? name_given_to(parent) : "";
    case Kind::declarator:
    case Kind::assign: {
      const Node& target = parent[0];
      if (target.kind == Kind::index && target[1].kind == Kind::string) return target[1].text;
      const bool is_name = target.kind == Kind::identifier || target.kind == Kind::member;
      return is_name && global_path(target) != "module.exports" ? target.text : "";
    }
    default: return parent.is(form::await) || parent.is(form::optional_chain) ? name_given_to(parent) : "";
  }
}

std::string function_name(const Node& function) {
  return function.text.empty() && function.parent != nullptr ? name_given_to(function) : function.text;
}

const Binding* binding_of(const Node& function) {
  const Node& parent = *function.parent;
  if (parent.kind != Kind::function_declaration && parent.kind != Kind::declarator) return nullptr;
  const Binding* binding = parent[0].binding;
  return binding != nullptr && binding->value == &function && !binding->reassigned ? binding : nullptr;
}

std::optional<std::vector<const Node*>> direct_calls(const Node& function) {
  if (syntax::is_callee(function)) return std::vector<const Node*>{function.parent};
  const Binding* binding = binding_of(function);
  if (binding == nullptr) return std::nullopt;
  const Node& statement = function.parent->kind == Kind::declarator ? *function.parent->parent : *function.parent;
  if (statement.parent->is(form::export_declaration) || statement.parent->is(form::export_default)) return std::nullopt;
  std::vector<const Node*> calls;
  for (const Node* reference : binding->references) {
    if (!syntax::is_callee(*reference)) return std::nullopt;
    calls.push_back(reference->parent);
  }
  return calls;
}

bool uses_this(const Node& function) {
  return syntax::any_node(function, [](const Node& node) { return node.kind == Kind::this_; });
}

}  // namespace kernelc::script
