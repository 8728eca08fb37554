// Finds the functions of a file that does not use gpu.js, and which of them no other calls.
#include "script/reader.hpp"

namespace kernelc::script {
namespace {

/// The functions that a statement at the top of a file declares, assigns, exports or simply is.
void collect_functions(const Node& node, std::set<const Node*>& functions) {
  switch (node.kind) {
    case Kind::function: functions.insert(&node); return;
    case Kind::function_declaration:
      if (node[0].binding->value != &node[1]) return;  // A later declaration replaces it.
      break;
    case Kind::assign:
      if (node[0].kind != Kind::identifier && !is_exports(node[0]) &&
          (node[0].kind != Kind::member || !is_exports(node[0][0])))
        return;
      break;
    case Kind::object:
      if (node.parent->kind != Kind::assign && !node.parent->is(form::export_default)) return;
      break;
    case Kind::program:
    case Kind::declaration:
    case Kind::declarator:
    case Kind::property:
    case Kind::sequence:
    case Kind::expression_statement: break;
    default:
      if (!node.is(form::export_declaration) && !node.is(form::export_default)) return;
  }
  for (const Node* child : node.children) {
    if (child != nullptr) collect_functions(*child, functions);
  }
}

bool is_exported(const Node& use) {
  const Node* value = &use;
  while (value->parent->kind == Kind::property || value->parent->kind == Kind::object) value = value->parent;
  const Node& parent = *value->parent;
  if (parent.kind != Kind::assign) return parent.text.starts_with("export_");
  return is_exports(parent[0]) || (parent[0].kind == Kind::member && is_exports(parent[0][0]));
}

Runnable plain_kernel(Reader& reader, const Node& function) {
  Runnable kernel{.definition = {.function = &function}, .site = &function, .evaluator = &reader.shared};
  kernel.names = {name_given_to(function), function.text};
  const Binding* binding = binding_of(function);
  kernel.entry.location = reader.sources().locate(binding != nullptr ? binding->declaration->span : function.span);
  // `lib.make(ramp, { output: [2] })` may be a wrapper of createKernel.
  for (const Node* use : binding != nullptr && uses_this(function) ? binding->references : std::vector<const Node*>()) {
    const Node& call = *use->parent;
    if (call.kind == Kind::call && &call[0] != use && call.children.size() > 2 && global_path(call[0]) != "console.log")
      kernel.entry.output_error =
          reader.sources().error(call.span, "this call may give the kernel a grid", grid_remedy());
  }
  return kernel;
}

}  // namespace

void find_plain_functions(Reader& reader, const std::vector<const Node*>& defaults) {
  std::set<const Node*> functions(defaults.begin(), defaults.end());
  std::erase_if(functions, [](const Node* made) { return made->kind != Kind::function; });
  for (const SourceModule& module : reader.project.modules) {
    if (module.is_given) collect_functions(*module.program, functions);
  }
  const std::vector<Span> pipelines = reader.pipeline_functions();
  std::erase_if(functions, [&](const Node* function) {
    return std::ranges::any_of(pipelines, [&](Span pipeline) { return function->span.contains(pipeline); });
  });
  // A function is a helper if another calls it, or if it only builds a constant: `const weights = gaussian(5)`.
  std::set<const Node*> roots = functions;
  for (const Node* call : functions.size() + pipelines.size() > 1 ? reader.project.calls : std::vector<const Node*>()) {
    const Node* callee = reader.callees.constant((*call)[0]).function();
    if (!roots.contains(callee) || callee->span.contains(call->span)) continue;
    const bool is_chained =
        std::ranges::any_of(pipelines, [&](Span pipeline) { return pipeline.contains(call->span); });
    if ((enclosing_function(*call) != nullptr && !is_chained) || !uses_this(*callee)) roots.erase(callee);
  }
  // So is one that another function takes as a value, as in `row.map(square)`.
  std::erase_if(roots, [&](const Node* function) {
    const Binding* binding = binding_of(*function);
    return binding != nullptr && std::ranges::any_of(binding->references, [&](const Node* use) {
             return !function->span.contains(use->span) && !is_callee(*use) &&
                    (!uses_this(*function) || runs_only_in_kernels(reader.project, *use)) && !is_exported(*use);
           });
  });
  // Where all call one another, or the top of the file calls them all, any may be meant.
  const auto has_this = [](const Node* function) { return uses_this(*function); };
  if (roots.empty()) std::ranges::copy_if(functions, std::inserter(roots, roots.end()), has_this);
  for (const Node* function : functions)
    reader.runnables.emplace_back(plain_kernel(reader, *function)).is_root = roots.empty() || roots.contains(function);
}

}  // namespace kernelc::script
