#include "lower/outer_scope.hpp"

#include "kernelc/wording.hpp"
#include "lower/environment.hpp"
#include "lower/library.hpp"
#include "lower/prelude.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

constexpr std::array global_objects{"Math",     "Number",      "Boolean", "Atomics", "Array",  "isNaN",
                                    "isFinite", "ArrayBuffer", "BigInt",  "Object",  "String", "console"};

// No option can supply a function or a class.
constexpr const char* number_help =
    "make it plain data in the script, or a function or a class that the script does not change";
constexpr const char* function_help = "declare it in the script as a plain function, and call that by its name";

/// "sin" for the names in `const sin = Math.sin` and `const { sin } = Math`.
std::optional<std::string> math_alias(const Binding& binding) {
  const Node* declarator = declarator_of(binding);
  if (declarator == nullptr || declarator->children[1] == nullptr || binding.reassigned) return std::nullopt;
  const auto is_math = [](const Node& node) { return syntax::is_global(node, "Math"); };
  const Node& value = (*declarator)[1];
  const Node& parent = *binding.declaration->parent;
  if (&parent == declarator && value.kind == Kind::member && is_math(value[0])) return value.text;
  if (parent.kind == Kind::property && parent.parent == declarator->children[0] && is_math(value)) return parent.text;
  return std::nullopt;
}

}  // namespace

Value OuterScope::read(const Node& name) {
  const std::string& text = name.text;
  if (name.binding != nullptr) {
    if (name.span.file == syntax::prelude_file) return prelude_variable(*name.binding);
    if (const auto key = math_alias(*name.binding)) return builtin_member(module_, "Math", *key, name.span);
  } else {
    if (text == "undefined") return undefined();
    if (const auto* known = script::row_named(script::named_numbers, text)) return scalar(ir::number(known->value));
  }
  if (const auto outer = find(name)) {
    if (is_given(text) && std::holds_alternative<script::NotConstant>(*outer) && !syntax::is_callee(name))
      return constant(text, name);
    return value_of(*outer, text, name, "pass it as an argument, or give " + spell(Setting::constant, text));
  }
  if (std::ranges::count(global_objects, text) != 0 || script::typed_array_named(text) != nullptr) return Builtin{text};
  if (const auto error = text.ends_with("Error") ? prelude(Prelude::errors, text) : std::nullopt) return *error;
  refuse(name.span, fmt::format("unknown name '{}'", text), suggestion_for(name));
}

std::string OuterScope::suggestion_for(const Node& unknown) const {
  const std::string& name = unknown.text;
  const script::KernelDefinition& kernel = program_.definition(entry_);
  if (script::math_function(name) != nullptr) return fmt::format("did you mean 'Math.{}'?", name);
  if (name == "parseInt") return "a kernel parses no text; to drop a fraction, use Math.trunc";
  if (name == "Map" || name == "Set") return "a GPU has no heap; keep the items in an array, and use includes or find";
  if (name == "DataView")
    return "for a number's bits, let two typed arrays share a buffer, as in new Uint32Array(floats.buffer)";
  if (name == "structuredClone") return "copy with [...array] or { ...object }";
  if (name == "arguments")
    return "name each parameter; a helper may also have a rest parameter, as in function (...values)";
  if (name == "thread" || name == "output" || name == "constants") return fmt::format("did you mean 'this.{}'?", name);
  if (module_.signature.constants.contains(name) || std::ranges::count(kernel.constant_names, name) != 0)
    return fmt::format("did you mean 'this.constants.{}'?", name);
  std::vector<std::string> visible = kernel.function_names;
  visible.insert(visible.end(), global_objects.begin(), global_objects.end());
  for (const Node* scope = &unknown; scope != nullptr; scope = scope->parent) {
    for (const Binding* binding : scope->declared) visible.push_back(binding->name);
  }
  const auto near = syntax::near_miss(name, visible);
  if (!kernel.sees_outer_names && !near &&
      (name.starts_with("cov_") || (name.starts_with('_') && syntax::is_callee(unknown))))
    return "if a coverage tool or a transpiler put this here, keep the kernel's file from that tool, or give the "
           "kernel as a string";
  std::string spelling = near ? fmt::format("did you mean '{}'?", *near) : "";
  if (kernel.sees_outer_names) return spelling;
  const std::string cure = syntax::is_callee(unknown)
                               ? fmt::format("add it with gpu.addFunction({})", name)
                               : fmt::format("pass it as an argument, or give {} and read this.constants.{}",
                                             spell(Setting::constant, name), name);
  return fmt::format("{}{} kernel cannot see the names around its function; {}", spelling, near ? " If not: a" : "a",
                     cure);
}

Value OuterScope::value_of(const script::Outer& outer, const std::string& name, const Node& use,
                           const std::string& help) {
  if (const auto* function = std::get_if<const Node*>(&outer))
    return Callable{syntax::is_class(**function) ? class_name(**function) : name, *function};
  if (const auto* native = std::get_if<const script::NativeFunction*>(&outer))
    return Callable{.name = name, .native = *native};
  if (const auto* known = std::get_if<std::shared_ptr<const Constant>>(&outer))
    return value_of(*kept_.emplace_back(*known), name);
  const auto& unknown = std::get<script::NotConstant>(outer);
  const int line = module_.sources.locate(unknown.span).line;
  refuse(use.span,
         fmt::format("'{}' is not a constant: {}{}", name, unknown.reason,
                     line != 0 ? fmt::format(" (line {})", line) : ""),
         syntax::is_callee(use) ? function_help
         : unknown.can_be_given ? help
                                : number_help);
}

bool OuterScope::is_given(const std::string& name) const {
  return module_.signature.constants.contains(name) || inputs_.bound_constants().contains(name);
}

Value OuterScope::constant(const std::string& name, const Node& use) {
  const Constants& given = module_.signature.constants;
  if (given.contains(name)) return value_of(given.at(name), name);
  if (is_given(name)) return inputs_.bound_constants().at(name);
  const std::string help = "supply it with " + spell(Setting::constant, name);
  if (const auto outer = program_.constant(entry_, name, module_.signature)) return value_of(*outer, name, use, help);
  if (syntax::is_callee(use))
    refuse(use.span, fmt::format("a constant cannot be a function, as '{}' would have to be", name), function_help);
  std::vector<std::string> names = program_.definition(entry_).constant_names;
  for (const auto& [known, value] : given) names.push_back(known);
  for (const auto& [known, value] : inputs_.bound_constants()) names.push_back(known);
  const auto near = syntax::near_miss(name, names);
  refuse(use.span, fmt::format("the constant '{}' has no value", name),
         near ? fmt::format("did you mean '{}'? If not, {}", *near, help) : help);
}

}  // namespace kernelc::lower
