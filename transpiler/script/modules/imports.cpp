// The values that one module takes from another.
#include "script/evaluate/evaluator.hpp"
#include "script/evaluate/shapes.hpp"

namespace kernelc::script {

/// `name` is an export's, or "*" for all of them.
Value Evaluator::imported(const Node& site, const std::string& name) {
  const Step step(*this, site);
  const Node& specifier = site.kind == Kind::call ? site[1] : site[0];
  const Module* module = project_.imported_by(site);
  if (module == nullptr) {
    throw Stuck(
        specifier.span,
        specifier.text.starts_with('.')
            ? fmt::format("the file '{}' was not found", specifier.text)
            : fmt::format("it comes from the package '{}', and only relative imports are followed", specifier.text));
  }
  if (module->is_typed_jsx)
    throw Stuck(specifier.span, "it comes from {}, and JSX in a TypeScript file cannot be read", module->path);
  const bool wants_all = name == "*" || (name == "default" && !module->exports.contains(name));
  if (!wants_all) return known(module_field(*module, name, specifier.span));
  const bool is_whole = module->whole != nullptr && (module->exports.empty() || name == "default");
  return is_whole ? export_value(*module, *module->whole) : Value{Namespace{module}};
}

/// What a CommonJS module assigns is exported only if that assignment runs.
Value Evaluator::export_value(const Module& module, const Node& value) {
  if (runs_surely(value, *module.program)) return known(constant(value));
  if (Value code = code_in(&value); code.is_code()) return code;
  throw Stuck(value.span, "the script exports it on only some paths");
}

Value Evaluator::module_field(const Module& module, const std::string& name, Span span) {
  try {
    std::unordered_set<const Module*> seen;
    Value value = exported(module, name, seen);
    if (value.is<Undefined>()) throw Stuck(span, "{} does not export '{}'", module.path, name);
    if (!module.is_commonjs) return value;

    // Unlike an ES module's, these exports are an object that anyone can write to.
    const Uses& uses = uses_of(*module.program, {Namespace{&module}});
    if (uses.doubt) throw Stuck(uses.doubt);
    for (const Node* use : uses.nodes) {
      const Node& write = *use->parent;
      if (use->kind == Kind::call || !is_written(*use) || literal_key(*use).value_or(name) != name) continue;
      const bool is_definition = module.exports.contains(name) && module.exports.at(name)->parent == &write;
      if (!is_definition && !(is_placeholder(write) && is_exports((*use)[0])))
        throw Stuck(use->span, "the script changes it");
    }
    return value;
  } catch (const Stuck& stuck) {
    return {stuck.why};
  }
}

Value Evaluator::exported(const Module& module, const std::string& name, std::unordered_set<const Module*>& seen) {
  if (!seen.insert(&module).second) return {};
  if (const auto own = module.exports.find(name); own != module.exports.end()) {
    const Node& node = *own->second;
    if (node.kind == Kind::property) return imported(*node.parent, node[0].text);
    if (module.is_commonjs) return export_value(module, node);
    return node.kind == Kind::identifier ? outer_variable(node) : constant(node);
  }
  if (module.whole != nullptr) return field(export_value(module, *module.whole), name, module.whole->span);
  for (const Node* statement : module.re_exports) {
    const Module* source = project_.imported_by(*statement);
    if (Value value = source != nullptr ? exported(*source, name, seen) : Value{}; !value.is<Undefined>()) return value;
  }
  return {};
}

}  // namespace kernelc::script
