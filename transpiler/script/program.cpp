#include "script/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "script/program_state.hpp"
#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

/// Whether the given files hold a kernel that is a plain function, whatever the files that they import may hold.
bool has_plain_kernel(const Project& project, const Catalogue& catalogue) {
  const auto is_given = [&](const Node* node) { return project.module_of(*node).is_given; };
  const auto is_thread = [&](const Node* member) { return (*member)[0].kind == Kind::this_ && is_given(member); };
  return std::ranges::none_of(catalogue.runnables,
                              [&](const Runnable& kernel) {
                                return kernel.is_readable() &&
                                       (is_given(kernel.site) || is_given(kernel.definition.function));
                              }) &&
         std::ranges::any_of(project.uses("thread").members, is_thread);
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

Outer added_to_outer(const Runnable::Added& added) {
  if (const auto* const* function = std::get_if<const Node*>(&added)) return *function;
  if (const auto* problem = std::get_if<NotConstant>(&added)) return *problem;
  return std::get<std::shared_ptr<const NativeFunction>>(added).get();
}

}  // namespace

Program::Program(std::vector<SourceFile> files, const Resolver& resolver)
    : state_(std::make_unique<State>(std::move(files), resolver)) {
  Project& project = state_->project;
  Catalogue& catalogue = state_->catalogue;
  catalogue.evaluators.push_back(
      std::make_unique<Evaluator>(project, Evaluator::Options{.kernel_sites = &catalogue.factory_calls}));
  find_gpu_kernels(project, catalogue);
  if (has_plain_kernel(project, catalogue) || catalogue.runnables.empty()) {
    std::vector<Runnable> made = std::exchange(catalogue.runnables, {});
    find_plain_functions(project, catalogue);
    // Those of the given files' kernels that cannot be read stay, to be reported.
    std::ranges::copy_if(made, std::back_inserter(catalogue.runnables),
                         [&](const Runnable& kernel) { return project.module_of(*kernel.site).is_given; });
  }
  mark_defaults(project, catalogue);

  std::ranges::stable_sort(catalogue.runnables, {}, [](const Runnable& kernel) { return kernel.site->span; });
  for (Runnable& kernel : catalogue.runnables) {
    kernel.entry.index = state_->entries.size();
    if (kernel.is_readable()) describe_parameters(*kernel.definition.function, kernel.entry);
    state_->entries.push_back(kernel.entry);
  }
}

Program::~Program() = default;

const syntax::Sources& Program::sources() const { return state_->project.sources(); }
const std::vector<Entry>& Program::entries() const { return state_->entries; }

const KernelDefinition& Program::definition(const Entry& kernel) const {
  const Runnable& runnable = state_->runnable(kernel);
  if (runnable.refusal) throw CompileError({*runnable.refusal});
  return runnable.definition;
}

Outer Program::State::to_outer(const Value& value, Span span) {
  if (const auto* function = value.as<Function>()) return function->node;
  if (value.is<Kernel>()) return NotConstant{span, "it is a kernel, and one kernel cannot call another", false};
  try {
    if (!value.is<Reference>()) return std::make_shared<const Constant>(to_constant(value, span));
    std::shared_ptr<const Constant>& constant = converted[*value.as<Reference>()];
    if (!constant) constant = std::make_shared<const Constant>(to_constant(value, span));
    return constant;
  } catch (const Stuck& stuck) {
    return *stuck.why;
  }
}

std::optional<Outer> Program::outer(const Entry& kernel, const Node& name) const {
  const Runnable& runnable = state_->runnable(kernel);
  const Node* root = &name;
  while (root->kind == Kind::member) root = root->children[0];
  if (root->kind != Kind::identifier) return std::nullopt;

  // gpu.js sees a kernel's text alone, so a call there means the function that was added under that name.
  const auto added = runnable.functions.find(name.text);
  if (root == &name && added != runnable.functions.end() && (name.binding == nullptr || syntax::is_callee(name))) {
    return added_to_outer(added->second);
  }
  const std::lock_guard lock(state_->mutex);
  const Value value = runnable.evaluator->constant(name);
  if (root->binding == nullptr && !value.is<Function>()) {
    // tsc and Babel call an added function through its module: `(0, helpers.f)(x)`.
    const bool is_added =
        added != runnable.functions.end() && syntax::is_callee(name) && !value.is<Builtin>() && root->text != "Atomics";
    return is_added ? std::optional(added_to_outer(added->second)) : std::nullopt;
  }
  if (value.is<Undefined>()) {
    if (root != &name) return std::nullopt;
    return std::make_shared<const Constant>(Constant::of(std::numeric_limits<double>::quiet_NaN()));
  }
  return state_->to_outer(value, root->binding != nullptr ? root->binding->declaration->span : name.span);
}

std::optional<Outer> Program::constant(const Entry& kernel, const std::string& name) const {
  const Runnable& runnable = state_->runnable(kernel);
  const std::lock_guard lock(state_->mutex);
  const Value value = constant_of(runnable, name);
  if (value.is<Undefined>()) return std::nullopt;
  const Span span = runnable.constants.back().span;
  if (value.is<Function>()) return NotConstant{span, "it is a function", false};
  return state_->to_outer(value, span);
}

std::vector<std::string> Program::constant_names(const Entry& kernel) const {
  return constant_names_of(state_->runnable(kernel));
}

std::vector<std::string> Program::added_function_names(const Entry& kernel) const {
  std::vector<std::string> names;
  for (const auto& [name, added] : state_->runnable(kernel).functions) names.push_back(name);
  return names;
}

}  // namespace kernelc::script
