#include "script/queries.hpp"

#include <fmt/core.h>

#include "kernelc/collective.hpp"

namespace kernelc::script {
namespace {

/// Whether a statement may leave the block that it stands in.
bool may_jump(const Node* node, bool is_in_loop = false) {
  if (node == nullptr || node->kind < Kind::program) return false;
  if (node->kind == Kind::break_ || node->kind == Kind::continue_) return !is_in_loop || !node->text.empty();
  const auto jumps = [&](const Node* child) { return may_jump(child, is_in_loop || syntax::is_loop(*node)); };
  return node->kind == Kind::return_ || std::ranges::any_of(node->children, jumps);
}

/// `typeof module !== 'undefined'` and its like, which hold in any file that is required.
bool is_commonjs_test(const Node& test) {
  if (test.kind != Kind::binary) return is_exports(test) || is_global(test, "module");
  if (test.text == "&&") return test[0].text != "&&" && is_commonjs_test(test[0]) && is_commonjs_test(test[1]);
  return test[0].kind == Kind::unary && test[0].text == "typeof" && is_commonjs_test(test[0][0]) &&
         test[1].kind == Kind::string &&
         is_one_of(test.text + test[1].text, "!=undefined !==undefined ==object ===object");
}

/// Whether a node runs whenever its parent does.
bool is_unconditional(const Node& node) {
  const auto plain = {Kind::member,   Kind::call,  Kind::sequence,   Kind::object,
                      Kind::property, Kind::unary, Kind::declarator, Kind::declaration,
                      Kind::return_,  Kind::block, Kind::program,    Kind::expression_statement};
  const Node& parent = *node.parent;
  if (parent.kind == Kind::assign) return parent.text == "=" && !is_written(parent);
  if (parent.kind == Kind::function) return &node == &parent[0] && is_callee(parent) && !parent.is_coroutine;
  if (parent.kind == Kind::if_) return &node == &parent[1] && is_commonjs_test(parent[0]);
  return std::ranges::count(plain, parent.kind) > 0 || parent.is(form::export_declaration) ||
         parent.is(form::optional_chain);
}

}  // namespace

std::string_view callee_name(const Node& call) {
  if (call.kind != Kind::call && call.kind != Kind::new_) return {};
  return call[0].kind == Kind::identifier || call[0].kind == Kind::member ? call[0].text : std::string_view();
}

const Node* argument(const Node& call, std::size_t index) {
  return index + 1 < call.children.size() ? call.children[index + 1] : nullptr;
}

std::string literal_key(const Node& node) {
  const Node* key = node.kind == Kind::member ? nullptr : node.children[1];
  if (key == nullptr) return node.text;
  return key->kind == Kind::string ? key->text : key->kind == Kind::number ? fmt::format("{}", key->number) : "";
}

std::string global_path(const Node& node) {
  if (node.kind == Kind::identifier) return node.binding == nullptr ? node.text : "";
  const std::string object = node.kind == Kind::member ? global_path(node[0]) : "";
  return object.empty() ? "" : object + "." + node.text;
}

bool is_global_object(const Node& node) {
  if (node.kind != Kind::this_) return is_one_of(global_path(node), "window globalThis global self top parent");
  const Node& owner = owner_of_this(node);
  const Binding* binding = owner.kind == Kind::function ? binding_of(owner) : nullptr;
  const auto is_call = [](const Node* use) { return is_callee(*use); };
  return owner.kind == Kind::program || is_callee(owner) ||
         (binding && std::ranges::any_of(binding->references, is_call));
}

bool is_placeholder(const Node& value) {
  return value.kind == Kind::assign ? is_placeholder(value[1]) : value.kind == Kind::unary && value.text == "void";
}

const Node& owner_of_this(const Node& node) {
  const Node* above = node.parent;
  while (above->parent != nullptr && !is_class(*above) && (above->kind != Kind::function || above->is_arrow))
    above = above->parent;
  return *above;
}

bool uses_this(const Node& function) {
  return syntax::any_node(function, [](const Node& node) { return node.kind == Kind::this_; });
}

bool has_implicit_calls(const Node& object) {
  return std::ranges::any_of(object.children, [](const Node* part) {
    const Node& value = (*part)[0];
    if (part->text == "__proto__" || (value.is(form::accessor) && value[0].children.size() > 1)) return true;
    const bool is_implicit = is_one_of(part->text, "toString valueOf toJSON then") || value.is(form::accessor);
    return part->kind == Kind::property && (is_implicit || literal_key(*part).empty()) && uses_this(value);
  });
}

std::string name_given_to(const Node& expression) {
  const Node& parent = *expression.parent;
  switch (parent.kind) {
    case Kind::property: return parent.text;
    case Kind::conditional: return name_given_to(parent);
    case Kind::binary: return &parent[1] == &expression ? name_given_to(parent) : "";
    case Kind::function_declaration:
    case Kind::declarator:
    case Kind::assign:
      if (parent[0].kind == Kind::index) return literal_key(parent[0]);
      return global_path(parent[0]) == "module.exports" ? "" : parent[0].text;
    default: return parent.is(form::await) || parent.is(form::optional_chain) ? name_given_to(parent) : "";
  }
}

std::string function_name(const Node& function) {
  return function.text.empty() && function.parent != nullptr ? name_given_to(function) : function.text;
}

const Binding* binding_of(const Node& function) {
  const Binding* binding = function.parent->children[0] != nullptr ? (*function.parent)[0].binding : nullptr;
  return binding != nullptr && binding->value == &function && !binding->reassigned ? binding : nullptr;
}

bool runs_surely(const Node& node, const Node& block, std::uint32_t from) {
  for (const Node* inner = &node; inner != &block; inner = inner->parent) {
    const auto jumps_first = [&](const Node* other) {
      return other != nullptr && other->span.end > from && other->span < inner->span && may_jump(other);
    };
    if (inner->parent == nullptr || !is_unconditional(*inner)) return false;
    if (std::ranges::any_of(inner->parent->children, jumps_first)) return false;
  }
  return true;
}

bool makes_kernel(const Node& node) {
  return node.kind == Kind::call && node.children.size() > 1 && is_one_of(callee_name(node), kernel_makers);
}

const Node* function_argument(const Node& make) {
  if (callee_name(make) == "combineKernels") return make.children.back();
  return argument(make, callee_name(make) == "createKernelMap" ? 1 : 0);
}

bool is_operation(std::string_view name) { return name == "zeros" || std::ranges::count(collective_names, name) > 0; }

bool is_pipeline_operation(const Node& call) {
  if (!is_operation(callee_name(call)) || receiver_of(call) == nullptr || receiver_of(call)->kind != Kind::this_)
    return false;
  const auto is_given_as_pipeline = [](const Node* use) {
    return makes_kernel(*use->parent) && !callee_name(*use->parent).starts_with("createKernel");
  };
  for (const Node* function = enclosing_function(call); function != nullptr; function = enclosing_function(*function)) {
    const Binding* binding = binding_of(*function);
    if (is_given_as_pipeline(function) || (binding && std::ranges::any_of(binding->references, is_given_as_pipeline)))
      return true;
    if (!function->is_arrow) break;
  }
  return false;
}

bool makes_input(const Node& node) { return is_one_of(callee_name(node), "input Input") && node.children.size() == 3; }

bool is_setter(std::string_view name) {
  return (name.size() > 3 && name.starts_with("set") && name[3] >= 'A' && name[3] <= 'Z') ||
         is_one_of(name, "addFunction addNativeFunction addSubKernel injectNative");
}

const Node& end_of_chain(const Node& expression) {
  const Node* end = &expression;
  while (is_callee(*end->parent) && end->parent->kind == Kind::member && is_setter(end->parent->text))
    end = end->parent->parent;
  return *end;
}

}  // namespace kernelc::script
