// Finds the functions of a file that does not use gpu.js, and which of them no other calls.
#include <unordered_map>

#include "script/evaluate/shapes.hpp"
#include "script/runnable.hpp"

namespace kernelc::script {
namespace {

/// The functions that a statement at the top of a file declares, assigns, exports or simply is.
void collect(const Node& node, std::vector<const Node*>& functions) {
  const auto descend = [&](const Node* child) {
    if (child != nullptr) collect(*child, functions);
  };
  switch (node.kind) {
    case Kind::function: functions.push_back(&node); return;
    case Kind::function_declaration:
      if (node[0].binding->value == &node[1]) descend(node.children[1]);
      return;
    case Kind::declarator: return descend(node.children[1]);
    case Kind::property: return descend(node.children[0]);
    case Kind::assign:
      // Not `window.onload = ...`.
      if (node[0].kind == Kind::identifier || global_path(node[0]).find("exports") != std::string::npos)
        descend(node.children[1]);
      return;
    case Kind::object:
      if (node.parent->kind == Kind::assign || node.parent->is(form::export_default))
        std::ranges::for_each(node.children, descend);
      return;
    case Kind::program:
    case Kind::declaration:
    case Kind::sequence:
    case Kind::expression_statement: std::ranges::for_each(node.children, descend); return;
    default:
      if (node.is(form::export_declaration) || node.is(form::export_default)) descend(node.children[0]);
  }
}

Runnable plain_kernel(const Project& project, const Node& function, Evaluator& evaluator) {
  Runnable kernel{.definition = {.function = &function}, .site = &function, .evaluator = &evaluator};
  kernel.other_names = {name_given_to(function), function.text};
  std::erase(kernel.other_names, "");
  if (!kernel.other_names.empty()) kernel.entry.name = kernel.other_names.front();
  const Binding* binding = binding_of(function);
  kernel.entry.location = project.sources().locate(binding != nullptr ? binding->declaration->span : function.span);
  for (const Node* use : binding != nullptr && uses_this(function) ? binding->references : std::vector<const Node*>()) {
    const Node& call = *use->parent;
    if (call.kind == Kind::call && &call[0] != use && call.children.size() > 2 && global_path(call[0]) != "console.log")
      kernel.entry.output_error =
          project.sources().error(call.span, "this call may give the kernel a grid", grid_remedy());
  }
  return kernel;
}

/// A function is a helper if another calls it, or if it only builds a constant: `const weights = gaussian(5)`.
void mark_helpers(const Project& project, Catalogue& catalogue) {
  std::unordered_map<const Node*, Runnable*> by_function;
  for (Runnable& kernel : catalogue.runnables) by_function[kernel.site] = &kernel;
  for (const Node* call : project.calls()) {
    const Value called = catalogue.evaluators.front()->callees()->constant((*call)[0]);
    const auto callee = by_function.find(called.is<Function>() ? called.as<Function>()->node : nullptr);
    if (callee == by_function.end() || callee->first->span.contains(call->span)) continue;
    if (enclosing_function(*call) != nullptr || !uses_this(*callee->first)) callee->second->is_root = false;
  }
  // Where all call one another, or the top of the file calls them all, any may be meant.
  if (std::ranges::any_of(catalogue.runnables, &Runnable::is_root)) return;
  const bool any_uses_this =
      std::ranges::any_of(catalogue.runnables, [](const Runnable& kernel) { return uses_this(*kernel.site); });
  for (Runnable& kernel : catalogue.runnables) kernel.is_root = !any_uses_this || uses_this(*kernel.site);
}

}  // namespace

void find_plain_functions(Catalogue& catalogue) {
  const Project& project = catalogue.project;
  Evaluator& evaluator = *catalogue.evaluators.front();
  std::vector<const Node*> functions;
  for (const Module& module : project.modules()) {
    if (!module.is_given) continue;
    collect(*module.program, functions);
    const Value exported = default_export(module, evaluator);
    const Node* function = exported.is<Function>() ? exported.as<Function>()->node : nullptr;
    if (function != nullptr) functions.push_back(function);
  }
  std::unordered_set<const Node*> seen;
  for (const Node* function : functions) {
    if (seen.insert(function).second) catalogue.runnables.push_back(plain_kernel(project, *function, evaluator));
  }
  if (seen.size() > 1) mark_helpers(project, catalogue);
}

Value default_export(const Module& module, Evaluator& evaluator) {
  if (module.exports.contains("default")) return evaluator.field({Namespace{&module}}, "default", {});
  return module.whole != nullptr ? evaluator.constant(*module.whole) : Value{};
}

}  // namespace kernelc::script
