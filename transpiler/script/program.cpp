#include "script/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>

#include "kernelc/wording.hpp"
#include "script/evaluate/shapes.hpp"
#include "script/runnable.hpp"

namespace kernelc::script {
namespace {

/// Whether the given files hold a kernel that is a plain function, whatever the files that they import may hold.
bool has_plain_kernel(const Project& project, const Catalogue& catalogue) {
  const auto is_given = [&](const Node* node) { return project.module_of(*node).is_given; };
  const auto is_thread = [&](const Node* member) { return (*member)[0].kind == Kind::this_ && is_given(member); };
  const auto is_users = [&](const Runnable& kernel) {
    return kernel.is_readable() && (is_given(kernel.site) || is_given(kernel.definition.function));
  };
  return std::ranges::none_of(catalogue.runnables, is_users) &&
         std::ranges::any_of(project.name("thread").members, is_thread);
}

void mark_defaults(const Project& project, Catalogue& catalogue) {
  for (const Module& module : project.modules()) {
    const Value exported = module.is_given ? default_export(module, *catalogue.evaluators.front()) : Value{};
    const Node* site = exported.is<Kernel>() ? exported.as<Kernel>()->site : nullptr;
    if (const auto* function = exported.as<Function>()) site = function->node;
    if (site == nullptr) continue;
    for (Runnable& kernel : catalogue.runnables) kernel.is_default |= kernel.site == site;
  }
}

void describe_parameters(const Node& function, Entry& entry) {
  for (std::size_t i = 1; i < function.children.size(); ++i) {
    const bool is_optional = function[i].kind == Kind::assign || function[i].kind == Kind::spread;
    const Node& target = is_optional ? function[i][0] : function[i];
    entry.parameters.push_back(target.kind == Kind::identifier ? target.text : fmt::format("arg{}", i - 1));
    if (!is_optional) entry.required_parameters = i;
  }
}

Outer to_outer(Catalogue& catalogue, const Value& value, Span span) {
  if (const auto* function = value.as<Function>()) return function->node;
  if (value.is<Kernel>()) return NotConstant{span, "it is a kernel, and one kernel cannot call another", false};
  try {
    if (!value.is<Reference>()) return std::make_shared<const Constant>(to_constant(value, span));
    std::shared_ptr<const Constant>& constant = catalogue.converted[*value.as<Reference>()];
    if (!constant) constant = std::make_shared<const Constant>(to_constant(value, span));
    return constant;
  } catch (const Stuck& stuck) {
    return *stuck.why;
  }
}

/// A kernel with the caller's constants in place of variables. It lasts until the next call.
const Runnable& as_compiled(Catalogue& catalogue, const Entry& entry, const Signature& signature) {
  const Runnable& kernel = catalogue.runnables.at(entry.index);
  Evaluator::Options options = with_constants(catalogue, kernel, signature);
  if (options.given.empty()) return kernel;
  if (catalogue.replaced.site != kernel.site || catalogue.replacer->options().given != options.given) {
    catalogue.replaced = kernel;
    catalogue.replaced.evaluator = &catalogue.replacer.emplace(catalogue.project, std::move(options), kernel.evaluator);
    if (kernel.make != nullptr)
      catalogue.replaced.constants = values_of(catalogue.project, catalogue.replaced, "constants");
    std::erase_if(catalogue.converted, [](const auto& held) { return held.first.use_count() == 1; });
  }
  return catalogue.replaced;
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + word.size())) return true;
  }
  return false;
}

}  // namespace

Reader::Reader(std::vector<SourceFile> files, const Resolver& resolver)
    : catalogue_(std::make_unique<Catalogue>(std::move(files), resolver)) {
  Catalogue& catalogue = *catalogue_;
  const Project& project = catalogue.project;
  catalogue.evaluators.push_back(
      std::make_unique<Evaluator>(project, Evaluator::Options{.kernel_sites = &catalogue.factory_calls}));
  find_gpu_kernels(catalogue);
  if (has_plain_kernel(project, catalogue) || catalogue.runnables.empty()) {
    std::vector<Runnable> made = std::exchange(catalogue.runnables, {});
    find_plain_functions(catalogue);
    // Those of the given files' kernels that cannot be read stay, to be reported.
    std::ranges::copy_if(made, std::back_inserter(catalogue.runnables),
                         [&](const Runnable& kernel) { return project.module_of(*kernel.site).is_given; });
  }
  mark_defaults(project, catalogue);

  std::ranges::stable_sort(catalogue.runnables, {}, [](const Runnable& kernel) { return kernel.site->span; });
  for (Runnable& kernel : catalogue.runnables) {
    kernel.entry.index = catalogue_->entries.size();
    if (kernel.is_readable()) describe_parameters(*kernel.definition.function, kernel.entry);
    for (const auto& added : kernel.functions) kernel.definition.function_names.push_back(added.first);
    for (const Given& constants : kernel.constants) {
      if (const Collection* object = constants.value.collection())
        std::ranges::copy(object->keys, std::back_inserter(kernel.definition.constant_names));
    }
    catalogue_->entries.push_back(kernel.entry);
  }
}

const KernelDefinition& Reader::definition(const Entry& kernel) const {
  const Runnable& runnable = catalogue_->runnables.at(kernel.index);
  if (runnable.refusal) throw CompileError({*runnable.refusal});
  return runnable.definition;
}

std::optional<Outer> Reader::outer(const Entry& kernel, const Node& name, const Signature& signature) const {
  const Runnable& runnable = catalogue_->runnables.at(kernel.index);
  const Node* root = &name;
  while (root->kind == Kind::member) root = root->children[0];
  if (root->kind != Kind::identifier) return std::nullopt;

  // gpu.js sees a kernel's text alone, so a call there means the function that was added under that name.
  const auto added = runnable.functions.find(name.text);
  if (root == &name && added != runnable.functions.end() && (name.binding == nullptr || is_callee(name)))
    return added->second;
  const std::lock_guard lock(catalogue_->mutex);
  Evaluator& evaluator = *as_compiled(*catalogue_, kernel, signature).evaluator;
  const Value value = root == &name ? evaluator.constant(name) : evaluator.member(name);
  if (root->binding == nullptr && !value.is<Function>()) {
    // tsc and Babel call an added function through its module: `(0, helpers.f)(x)`.
    const bool is_added =
        added != runnable.functions.end() && is_callee(name) && !value.is<Builtin>() && root->text != "Atomics";
    return is_added ? std::optional(added->second) : std::nullopt;
  }
  if (value.is<Undefined>()) {
    if (root != &name) return std::nullopt;
    return std::make_shared<const Constant>(Constant::of(std::numeric_limits<double>::quiet_NaN()));
  }
  return to_outer(*catalogue_, value, root->binding != nullptr ? root->binding->declaration->span : name.span);
}

std::optional<Outer> Reader::constant(const Entry& kernel, const std::string& name, const Signature& signature) const {
  const std::lock_guard lock(catalogue_->mutex);
  const Runnable& runnable = as_compiled(*catalogue_, kernel, signature);
  const Value value = constant_of(runnable, name);
  if (value.is<Undefined>()) return std::nullopt;
  const Span span = runnable.constants.back().span;
  if (value.is<Function>()) return NotConstant{span, "it is a function", false};
  return to_outer(*catalogue_, value, span);
}

std::vector<Diagnostic> unused_constants(const Program& program, const Entry& kernel, const Signature& signature) {
  const syntax::Sources& sources = program.sources();
  std::vector<Diagnostic> warnings;
  const auto check = [&](const std::string& name) {
    for (std::uint32_t file = 0; file < sources.size(); ++file) {
      if (has_word(sources.file(file).text, name)) return;
    }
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
    : program_(std::make_shared<const script::Reader>(std::move(files), resolver)) {}

const std::vector<Entry>& Script::entries() const { return program_->entries(); }

const Entry& Script::find(std::string_view selector) const { return program_->find(selector); }

std::string grid_remedy() { return "give the grid with " + spell(Setting::grid); }

std::string call_form(const Entry& entry) {
  return fmt::format("{}({})", entry.name.empty() ? "function" : entry.name, fmt::join(entry.parameters, ", "));
}

}  // namespace kernelc
