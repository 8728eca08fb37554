#include "script/reader.hpp"

#include "kernelc/wording.hpp"

namespace kernelc::script {
namespace {

/// Whether the given files hold a kernel that is a plain function, whatever the files that they import may hold. A
/// pipeline may stand among such functions, to chain them.
bool has_plain_kernel(const Reader& reader) {
  const auto is_given = [&](const Node* node) { return reader.project.module_of(*node).is_given; };
  const auto is_thread = [&](const Node* member) { return (*member)[0].kind == Kind::this_ && is_given(member); };
  const auto is_users = [&](const Runnable& kernel) {
    return kernel.is_readable() && !kernel.is_pipeline() &&
           (is_given(kernel.site) || is_given(kernel.definition.function));
  };
  return std::ranges::none_of(reader.runnables, is_users) &&
         std::ranges::any_of(reader.project.name("thread").members, is_thread);
}

Outer to_outer(const JsValue& value, Span span) try {
  if (value.kernel() != nullptr) return NotConstant{span, "it is a kernel, and one kernel cannot call another", false};
  if (value.function() != nullptr || value.class_() != nullptr) {
    Constant code = to_constant(value, span);
    return code.items.empty() ? Outer(code.code) : std::make_shared<const Constant>(std::move(code));
  }
  Collection* collection = value.collection();
  if (collection == nullptr) return std::make_shared<const Constant>(to_constant(value, span));
  if (!collection->converted) collection->converted = std::make_shared<const Constant>(to_constant(value, span));
  return collection->converted;
} catch (const Unknown& why) {
  return *why;
}

}  // namespace

void describe_parameters(const Node& function, Entry& entry) {
  for (std::size_t i = 1; i < function.children.size(); ++i) {
    const bool is_optional = function[i].kind == Kind::assign || function[i].kind == Kind::spread;
    const Node& target = is_optional ? function[i][0] : function[i];
    entry.parameters.push_back(target.kind == Kind::identifier ? target.text : fmt::format("arg{}", i - 1));
    if (!is_optional) entry.required_parameters = i;
  }
}

Reader::Reader(std::vector<SourceFile> files, const Resolver& resolver) : project(std::move(files), resolver) {
  find_gpu_kernels(*this);
  std::vector<const Node*> defaults;
  for (const SourceModule& module : project.modules) {
    const JsValue exported = module.is_given ? shared.field({&module}, "default", {}) : JsValue{};
    if (exported.is<Made>()) defaults.push_back(exported.as<Made>()->node);
  }
  if (has_plain_kernel(*this) || runnables.empty()) {
    // Those of the given files' kernels that cannot be read stay, to be reported.
    std::erase_if(runnables, [&](const Runnable& kernel) { return !project.module_of(*kernel.site).is_given; });
    find_plain_functions(*this, defaults);
  }
  // A file that has a pipeline most likely has its kernels for that.
  for (Runnable& pipeline : runnables)
    pipeline.is_default = pipeline.is_pipeline() && defaults.empty() && project.module_of(*pipeline.site).is_given;

  std::ranges::stable_sort(runnables, {}, [](const Runnable& kernel) { return kernel.site->span; });
  for (Runnable& kernel : runnables) {
    kernel.is_default |= std::ranges::count(defaults, kernel.site) > 0;
    kernel.is_root |= kernel.is_default;
    std::erase(kernel.names, "");
    kernel.entry.name = kernel.names.empty() ? "" : kernel.names.front();
    kernel.entry.index = entries_.size();
    if (kernel.is_readable()) describe_parameters(*kernel.definition.function, kernel.entry);
    entries_.push_back(kernel.entry);
  }
}

const KernelDefinition& Reader::definition(const Entry& kernel) const {
  const Runnable& runnable = runnables.at(kernel.index);
  if (runnable.refusal) throw CompileError({*runnable.refusal});
  return runnable.definition;
}

std::vector<Span> Reader::pipeline_functions() const {
  std::vector<Span> spans;
  for (const Runnable& made : runnables) {
    if (made.is_pipeline()) spans.push_back(made.definition.function->span);
  }
  return spans;
}

Evaluator::Options Reader::with_constants(const Runnable& kernel, const Signature& signature) const {
  const auto is_read = [&](const Node* member) {
    const auto holds = [&](const Runnable& other) { return other.make && other.make->span.contains(member->span); };
    return (*member)[0].text == "constants" && (holds(kernel) || std::ranges::none_of(runnables, holds));
  };
  Evaluator::Options options = kernel.evaluator->options;
  options.given.insert(signature.constants.begin(), signature.constants.end());
  for (const auto& bound : signature.bound_constants) options.given[bound.first].reset();
  std::erase_if(options.given, [&](const auto& given) {
    return !project.name(given.first).is_variable || std::ranges::any_of(project.name(given.first).members, is_read);
  });
  return options;
}

/// A kernel with the caller's constants in place of variables. It lasts until the next call.
const Runnable& Reader::as_compiled(const Entry& entry, const Signature& signature) const {
  const Runnable& kernel = runnables.at(entry.index);
  Evaluator::Options options = with_constants(kernel, signature);
  if (options.given.empty()) return kernel;
  if (replaced_.site != kernel.site || replacer_->options.given != options.given) {
    replaced_ = kernel;
    replaced_.evaluator = &replacer_.emplace(project, std::move(options));
    if (kernel.make != nullptr) replaced_.constants = values_of(replaced_, "constants");
  }
  return replaced_;
}

std::optional<Outer> Reader::outer(const Entry& kernel, const Node& name, const Signature& signature) const {
  const Node* root = &name;
  while (root->kind == Kind::member) root = root->children[0];
  if (root->kind != Kind::identifier) return std::nullopt;
  const std::lock_guard lock(mutex);
  const Runnable& runnable = as_compiled(kernel, signature);
  const auto found = runnable.functions.find(name.text);
  std::optional<Outer> added = found != runnable.functions.end() ? std::optional(found->second) : std::nullopt;

  // gpu.js sees a kernel's text alone, so a call there means the function that was added under that name.
  if (root == &name && added && (name.binding == nullptr || is_callee(name))) return added;
  Evaluator& evaluator = *runnable.evaluator;
  const JsValue value = root == &name ? evaluator.constant(name) : evaluator.member(evaluator.constant(name[0]), name);
  if (root->binding == nullptr && value.function() == nullptr) {
    // tsc and Babel call an added function through its module: `(0, helpers.f)(x)`.
    return added && is_callee(name) && !value.is<Builtin>() && root->text != "Atomics" ? added : std::nullopt;
  }
  if (value.is<Undefined>() && root != &name) return std::nullopt;
  return to_outer(value, root->binding ? root->binding->declaration->span : name.span);
}

std::optional<Outer> Reader::static_field(const Entry& kernel, const Node& field, const Signature& signature) const {
  const std::lock_guard lock(mutex);
  return to_outer(as_compiled(kernel, signature).evaluator->constant(field[0]), field.span);
}

std::optional<Outer> Reader::constant(const Entry& kernel, const std::string& name, const Signature& signature) const {
  if (kernel.constants) {
    const auto set = kernel.constants->find(name);
    if (set == kernel.constants->end() || set->second.kind == Constant::Kind::undefined) return std::nullopt;
    return std::shared_ptr<const Constant>(kernel.constants, &set->second);
  }
  const std::lock_guard lock(mutex);
  const Runnable& runnable = as_compiled(kernel, signature);
  const JsValue value = constant_of(runnable, name);
  if (value.is<Undefined>()) return std::nullopt;
  const Span span = runnable.constants.back().span;
  return value.function() != nullptr ? NotConstant{span, "it is a function", false} : to_outer(value, span);
}

std::vector<Diagnostic> unused_constants(const Program& program, const Entry& kernel, const Signature& signature) {
  std::vector<Diagnostic> warnings;
  const auto check = [&](const std::string& name) {
    if (program.mentions(name)) return;
    const auto near = syntax::near_miss(name, program.definition(kernel).constant_names);
    warnings.push_back({.severity = Severity::warning,
                        .message = fmt::format("the constant '{}' is given, but nothing in the script reads it", name),
                        .help = near ? fmt::format("did you mean '{}'?", *near) : ""});
  };
  for (const auto& constant : signature.constants) check(constant.first);
  for (const auto& constant : signature.bound_constants) check(constant.first);
  return warnings;
}

}  // namespace kernelc::script

namespace kernelc {

Script::Script(std::vector<SourceFile> files, const Resolver& resolver)
    : origin_(std::make_shared<const Origin>(files)),
      program_(std::make_shared<const script::Reader>(std::move(files), resolver)) {}

const std::vector<Entry>& Script::entries() const { return program_->entries(); }

const Entry& Script::find(std::string_view selector) const { return program_->find(selector); }

std::vector<Entry> Script::roots() const {
  std::vector<Entry> roots = entries();
  if (const auto* reader = program_->as_reader())
    std::erase_if(roots, [&](const Entry& entry) { return !reader->runnables[entry.index].is_root; });
  return roots;
}

std::string grid_remedy() { return "give the grid with " + spell(Setting::grid); }

std::string call_form(const Entry& entry) {
  return fmt::format("{}({})", entry.name.empty() ? "function" : entry.name, fmt::join(entry.parameters, ", "));
}

}  // namespace kernelc
