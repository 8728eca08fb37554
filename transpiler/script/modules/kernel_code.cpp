// Tells the code that only kernels run from the code that the script itself may run. Lowering refuses any write to a
// constant, so escape analysis need not understand what a kernel does with one.
//
// A function or a method is a kernel's alone if all its uses stand in kernels, or in other such functions. Methods go
// by their names, since the class of an object is not known here.
#include "script/modules/project.hpp"

namespace kernelc::script {
namespace {

bool is_kernel(const Project& project, const Node& function) {
  const Node& parent = *function.parent;
  if (makes_kernel(parent)) return callee_name(parent).starts_with("createKernel");
  if (syntax::enclosing_member(function) != nullptr) return false;
  return std::ranges::any_of(project.name("thread").members, [&](const Node* member) {
    if ((*member)[0].kind != Kind::this_ || !function.span.contains(member->span)) return false;
    return enclosing_function(*member) == &function || &owner_of_this(*member) == &function;
  });
}

struct KernelCode {
  const Project& project;
  std::set<const Node*> assumed{};  ///< Functions and members whose uses are being looked at, or have been.

  bool holds(const Node& node) {
    for (const Node* above = node.parent; above != nullptr && above->parent != nullptr; above = above->parent) {
      if (above->kind == Kind::function && is_kernel(project, *above)) return true;
    }
    // Of the functions around it, the outermost is the one that others can name.
    const Node* unit = syntax::enclosing_member(node);
    for (const Node* above = enclosing_function(node); unit == nullptr && above != nullptr;
         above = enclosing_function(*above)) {
      if (enclosing_function(*above) == nullptr) unit = above;
    }
    if (unit == nullptr || (unit->is_field && unit->is_static)) return false;
    if (!assumed.insert(unit).second) return true;
    if (unit->kind == Kind::function) return binding_of(*unit) != nullptr && has_only_kernel_uses(*binding_of(*unit));
    const Node& definition = *unit->parent;
    if (unit->is_field || unit->text == "constructor") return is_made_only_in_kernels(definition);
    const NameUses& name = project.name(unit->text);
    return !name.members.empty() && all_hold(name.members) && all_hold(name.destructured) &&
           !is_one_of(unit->text, "toString valueOf toJSON then");
  }

  bool all_hold(const std::vector<const Node*>& uses) {
    return std::ranges::all_of(uses, [&](const Node* use) { return holds(*use); });
  }

  bool is_made_only_in_kernels(const Node& definition) {
    return definition.children[0] != nullptr && definition.is(form::class_declaration) &&
           has_only_kernel_uses(*definition[0].binding);
  }

  bool has_only_kernel_uses(const Binding& binding) {
    std::vector<const Node*> uses = project.references(*binding.declaration);
    if (project.unseen_use(*binding.declaration) != nullptr || !add_imported_uses(binding, uses)) return false;
    return !uses.empty() && std::ranges::all_of(uses, [&](const Node* use) {
      const Node& parent = *use->parent;
      if (is_class(parent)) return !assumed.insert(&parent).second || is_made_only_in_kernels(parent);
      return (callee_name(parent) == "addFunction" && !is_callee(*use)) || holds(*use);
    });
  }

  /// Replaces a name's export by the uses of its imports. False if it may be imported in any way but by that name.
  bool add_imported_uses(const Binding& binding, std::vector<const Node*>& uses) const {
    const SourceModule& module = project.module_of(*binding.declaration);
    const auto is_it = [&](const auto& exported) { return exported.second->binding == &binding; };
    const auto exported = std::ranges::find_if(module.exports, is_it);
    if (exported == module.exports.end()) return true;
    std::erase(uses, exported->second);
    for (const Node* importer : module.importers) {
      if (!importer->is(form::import)) return false;
      for (const Node* specifier : std::span(importer->children).subspan(1)) {
        if (specifier->text == "*") return false;
        if (specifier->text == exported->first)
          std::ranges::copy((*specifier)[0].binding->references, std::back_inserter(uses));
      }
    }
    return std::ranges::count_if(module.exports, is_it) == 1;
  }
};

}  // namespace

bool runs_only_in_kernels(const Project& project, const Node& node) { return KernelCode{project}.holds(node); }

}  // namespace kernelc::script
