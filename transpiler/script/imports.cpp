// The values that one module takes from another.
#include <fmt/core.h>

#include "script/evaluator.hpp"
#include "script/flow.hpp"
#include "script/shapes.hpp"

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
  if (module->is_typed_jsx) {
    throw Stuck(specifier.span,
                fmt::format("it comes from {}, and JSX in a TypeScript file cannot be read", module->path));
  }
  const bool wants_all = name == "*" || (name == "default" && !module->exports.contains(name));
  if (!wants_all) return known(module_field(*module, name, specifier.span));
  const bool is_whole = module->whole != nullptr && (module->exports.empty() || name == "default");
  return is_whole ? known(constant(*module->whole)) : Value{Namespace{module}};
}

Value Evaluator::module_field(const Module& module, const std::string& name, Span span) {
  if (const Node* write = options_.is_trusting ? nullptr : flow().write_to_export(module, name)) {
    return {unknown(write->span, "the script changes it")};
  }
  try {
    std::unordered_set<const Module*> seen;
    const Value value = exported(module, name, seen);
    return value.is<Undefined>() ? Value{unknown(span, fmt::format("{} does not export '{}'", module.path, name))}
                                 : value;
  } catch (const Stuck& stuck) {
    return {stuck.why};
  }
}

Value Evaluator::exported(const Module& module, const std::string& name, std::unordered_set<const Module*>& seen) {
  if (!seen.insert(&module).second) return {};
  if (const auto own = module.exports.find(name); own != module.exports.end()) {
    const Node& node = *own->second;
    if (node.kind == Kind::property) return imported(*node.parent, node[0].text);
    return node.kind == Kind::identifier ? outer_variable(node) : constant(node);
  }
  if (module.whole != nullptr) return field(known(constant(*module.whole)), name, module.whole->span);
  for (const Node* statement : module.re_exports) {
    const Module* source = project_.imported_by(*statement);
    if (Value value = source != nullptr ? exported(*source, name, seen) : Value{}; !value.is<Undefined>()) return value;
  }
  return {};
}

}  // namespace kernelc::script
