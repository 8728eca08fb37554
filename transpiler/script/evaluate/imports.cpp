// The values that one module takes from another. An export's name is "*" for all of them.
#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {
namespace {

/// The module that has an export, which may reach `module` through `export * from`; or null.
const SourceModule* exporter_of(const SourceModule& module, const std::string& name) {
  std::vector reached{&module};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    if (reached[i]->exports.contains(name) || reached[i]->whole != nullptr) return reached[i];
    for (const SourceModule* source : reached[i]->re_exports) {
      if (std::ranges::count(reached, source) == 0) reached.push_back(source);
    }
  }
  return nullptr;
}

}  // namespace

JsValue Evaluator::imported(const Node& site, const std::string& name) {
  const Descent descent(*this, site);
  const Node& specifier = site.kind == Kind::call ? site[1] : site[0];
  if (!project.imported.contains(&site)) {
    if (specifier.text.starts_with('.')) throw unknown(specifier.span, "the file '{}' was not found", specifier.text);
    throw unknown(specifier.span, "it comes from the package '{}', and only relative imports are followed",
                  specifier.text);
  }
  const SourceModule& module = *project.imported.at(&site);
  if (module.is_typed_jsx)
    throw unknown(specifier.span, "it comes from {}, and JSX in a TypeScript file cannot be read", module.path);
  return known(exported(module, name, specifier.span));
}

JsValue Evaluator::exported(const SourceModule& module, const std::string& name, Span span) try {
  if (name == "*" || (name == "default" && !module.exports.contains(name))) {
    const bool is_whole = module.whole != nullptr && (module.exports.empty() || name == "default");
    return is_whole ? assigned_export(module, *module.whole) : JsValue{&module};
  }
  const SourceModule* source = exporter_of(module, name);
  const Node* node = source != nullptr && source->exports.contains(name) ? source->exports.at(name) : nullptr;
  if (node != nullptr && !source->is_commonjs) {
    if (node->kind == Kind::property) return imported(*node->parent, (*node)[0].text);
    return node->kind == Kind::identifier ? outer_variable(*node) : constant(*node);
  }
  JsValue value = source != nullptr ? assigned_export(*source, node != nullptr ? *node : *source->whole) : JsValue{};
  if (source != nullptr && node == nullptr) value = field(value, name, span);
  if (value.is<Undefined>()) throw unknown(span, "{} does not export '{}'", module.path, name);
  if (!source->is_commonjs) return value;

  // Unlike an ES module's, these exports are an object that anyone can write to.
  const Uses& uses = uses_of(*source->program, {source});
  for (const Node* use : uses.nodes) {
    const bool writes_it = is_written(*use) && (literal_key(*use).empty() || literal_key(*use) == name);
    const bool defines_it =
        (node && node->parent == use->parent) || (is_placeholder(*use->parent) && is_exports((*use)[0]));
    if (writes_it && !defines_it) throw unknown(use->span, "the script changes it");
  }
  return uses.doubt ? JsValue{uses.doubt} : value;
} catch (const Unknown& why) {
  return {why};
}

/// What a CommonJS module assigns is exported only if that assignment runs, and no later one replaces it.
JsValue Evaluator::assigned_export(const SourceModule& module, const Node& value) {
  if (module.whole != nullptr && is_written(*module.whole))
    throw unknown(module.whole->span, "the script assigns to it more than once");
  if (runs_surely(value, *module.program)) return known(constant(value));
  if (JsValue code = code_in(&value); code.is<Made>()) return code;
  throw unknown(value.span, "the script exports it on only some paths");
}

}  // namespace kernelc::script
