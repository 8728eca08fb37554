// Runs a pipeline function on the host. Its kernels run through the caller, and their arrays stay the caller's.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "kernelc/wording.hpp"
#include "script/program_state.hpp"
#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

constexpr int max_result_depth = 32;

bool holds_handle(const Value& value, Span span, int depth) {
  if (depth > max_result_depth) throw Stuck(span, "this value is too deeply nested");
  const Collection* collection = value.collection();
  if (collection == nullptr) return value.is<Handle>();
  return std::ranges::any_of(collection->items, [&](const Value& item) { return holds_handle(item, span, depth + 1); });
}

PipelineValue to_host(const Value& value, Span span) {
  if (const auto* handle = value.as<Handle>()) return {**handle};
  if (!holds_handle(value, span, 0)) return {to_constant(value, span)};
  PipelineValue::Fields fields;
  const Collection& collection = *value.collection();
  for (std::size_t i = 0; i < collection.items.size(); ++i)
    fields.push_back({collection.key(i), to_host(collection.items[i], span)});
  return {std::move(fields)};
}

Value from_host(PipelineValue value) {
  if (const auto* constant = std::get_if<Constant>(&value.value)) return from_constant(*constant);
  if (auto* handle = std::get_if<PipelineValue::Handle>(&value.value)) {
    return {std::make_shared<const PipelineValue::Handle>(std::move(*handle))};
  }
  Value result = make_object();
  Collection& collection = *result.collection();
  collection.is_array = true;
  for (auto& [key, field] : std::get<PipelineValue::Fields>(value.value)) {
    collection.is_array &= key == std::to_string(collection.items.size());
    collection.set(key, from_host(std::move(field)));
  }
  if (collection.is_array) collection.keys.clear();
  return result;
}

/// Writes what a kernel left in an array into the pipeline's own. Returns whether that changed it.
bool take_changes(const Value& array, const Constant& after, Span span) {
  bool has_changed = false;
  for (std::size_t i = 0; i < after.items.size(); ++i) {
    const Value& item = array.collection()->items[i];
    const double number = after.items[i].number;
    if (item.is<Reference>()) has_changed |= take_changes(item, after.items[i], span);
    if (!item.is<double>() || *item.as<double>() == number || std::isnan(number)) continue;
    writable(array, span).items[i] = {number};
    has_changed = true;
  }
  return has_changed;
}

Diagnostic refusal(const Project& project, const NotConstant& why, std::string help) {
  return project.sources().error(why.span, fmt::format("the pipeline cannot run: {}", why.reason), std::move(help));
}

/// Whether a name or a chain of members starts outside a function, or from a `this` that is not the pipeline's own.
bool is_outer(const Node& path, const Node& function) {
  if (path.kind == Kind::member) return path.text != "constants" && is_outer(path[0], function);
  if (path.kind == Kind::this_) return function.is_arrow;
  return path.kind == Kind::identifier &&
         (path.binding == nullptr || !function.span.contains(path.binding->declaration->span));
}

/// The misspelt kernels, and the calls of what the script does not show, in a pipeline and the functions that it calls.
std::vector<Diagnostic> faults_of(const Project& project, const Catalogue& catalogue, const Runnable& pipeline) {
  std::vector<std::string> kernels;
  for (const Runnable& kernel : catalogue.runnables) kernels.push_back(kernel.entry.name);
  std::vector<Diagnostic> faults;
  std::vector<const Node*> functions{pipeline.definition.function};
  const auto check = [&](const Node& node, const Node& function) {
    const bool is_undeclared = node.kind == Kind::identifier && node.binding == nullptr;
    if (!is_undeclared && !(syntax::is_callee(node) && is_outer(node, function))) return false;
    // An array's methods are checked when they are called.
    const Value holder = node.kind == Kind::member ? pipeline.evaluator->constant(node[0]) : Value{};
    const Value value = pipeline.evaluator->constant(node);
    if (const auto* callee = value.as<Function>();
        callee != nullptr && std::ranges::count(functions, callee->node) == 0)
      functions.push_back(callee->node);
    const bool is_field = holder.is<Namespace>() || (holder.is<Reference>() && !holder.collection()->is_array);
    if ((!value.is<Unknown>() && !value.is<Undefined>()) || (node.kind == Kind::member && !is_field)) return false;
    const std::optional<std::string> near = syntax::near_miss(node.text, kernels);
    if (!near && !syntax::is_callee(node)) return false;
    faults.push_back(refusal(project,
                             {node.span, fmt::format("'{}' is no kernel or function that kernelc can read", node.text)},
                             near ? fmt::format("did you mean '{}'?", *near)
                                  : "declare it once, in the script or in a file that it imports"));
    return false;
  };
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const Node& function = *functions[i];
    const bool is_listed = i == 0 && pipeline.make->span.contains(function.span);
    syntax::any_node(is_listed ? *pipeline.make : function, [&](const Node& node) { return check(node, function); });
  }
  std::ranges::sort(faults, {},
                    [](const Diagnostic& fault) { return std::pair(fault.location.line, fault.location.column); });
  return faults;
}

class PipelineRun {
 public:
  PipelineRun(const Project& project, const Catalogue& catalogue, const std::vector<Entry>& entries, std::mutex& mutex,
              const Constants& overrides, const KernelRunner& run)
      : catalogue_(catalogue),
        entries_(entries),
        mutex_(mutex),
        overrides_(overrides),
        run_(run),
        evaluator_(project, {.kernel_sites = &catalogue.factory_calls,
                             .launch = [this](Kernel kernel, const Evaluator::Values& arguments, const Node& call) {
                               return launch(kernel, arguments, call);
                             }}) {}

  Value run(const Runnable& pipeline, Evaluator::Values arguments) {
    const Node& function = *pipeline.definition.function;
    return evaluator_.call({Function{&function}}, std::move(arguments), function, self_of(pipeline));
  }

 private:
  /// `this`, with copies of its constants: the script's own values belong to an evaluator that other threads share.
  Value self_of(const Runnable& pipeline) {
    const Span span = pipeline.definition.function->span;
    Value constants = make_object();
    const std::lock_guard lock(mutex_);
    for (const std::string& name : constant_names_of(pipeline)) {
      try {
        const Value value = constant_of(pipeline, name);
        constants.collection()->set(name, value.is<String>() ? value : from_constant(to_constant(value, span)));
      } catch (const Stuck& stuck) {
        constants.collection()->set(name, {stuck.why});
      }
    }
    for (const Given& given : pipeline.constants) {
      if (given.value.collection() == nullptr || given.value.collection()->doubt())
        constants.collection()->other_keys = unknown(given.span, "the script computes the constants when it runs");
    }
    for (const auto& [name, value] : overrides_) constants.collection()->set(name, from_constant(value));
    Value self = make_object();
    self.collection()->other_keys = unknown(span, "a pipeline's 'this' has only 'constants'");
    self.collection()->set("constants", constants);
    return self;
  }

  Value launch(Kernel kernel, Evaluator::Values arguments, const Node& call) {
    const auto callee = std::ranges::find(catalogue_.runnables, kernel.site, &Runnable::site);
    if (callee == catalogue_.runnables.end())
      throw Stuck(call.span, "this kernel's function is chosen when the script runs");
    const Entry& entry = entries_[callee->entry.index];
    while (!arguments.empty() && arguments.back().is<Undefined>()) arguments.pop_back();
    if (arguments.size() < entry.required_parameters) {
      throw Stuck(call.span, fmt::format("this call gives no '{}'", entry.parameters[arguments.size()]));
    }
    if (entry.kind == Entry::Kind::pipeline) return run(*callee, std::move(arguments));

    // As in JavaScript, arguments past the last parameter are dropped.
    std::vector<PipelineValue> passed;
    for (std::size_t i = 0; i < std::min(arguments.size(), entry.parameters.size()); ++i)
      passed.push_back(to_host(arguments[i], call.span));
    Value result = from_host(run_(entry, passed));
    for (std::size_t i = 0; i < passed.size(); ++i) {
      const auto* after = std::get_if<Constant>(&passed[i].value);
      if (after == nullptr || !take_changes(arguments[i], *after, call.span)) continue;
      const auto is_same = [&](const Value& other) { return other.collection() == arguments[i].collection(); };
      if (std::ranges::count_if(arguments, is_same) > 1)
        throw Stuck(call.span,
                    fmt::format("the kernel changes '{}', and is given that array twice", entry.parameters[i]));
    }
    return result;
  }

  const Catalogue& catalogue_;
  const std::vector<Entry>& entries_;
  std::mutex& mutex_;
  const Constants& overrides_;
  const KernelRunner& run_;
  Evaluator evaluator_;
};

}  // namespace

void Program::check_pipeline(const Entry& pipeline) const {
  const std::lock_guard lock(state_->mutex);
  std::vector<Diagnostic> faults = faults_of(state_->project, state_->catalogue, state_->runnable(pipeline));
  if (!faults.empty()) throw CompileError(std::move(faults));
}

PipelineValue Program::run_pipeline(const Entry& pipeline, std::vector<PipelineValue> arguments,
                                    const Constants& constants, const KernelRunner& run) const {
  const Runnable& runnable = state_->runnable(pipeline);
  const Span span = runnable.definition.function->span;
  try {
    Evaluator::Values values;
    for (PipelineValue& argument : arguments) values.push_back(from_host(std::move(argument)));
    const Value result = PipelineRun(state_->project, state_->catalogue, state_->entries, state_->mutex, constants, run)
                             .run(runnable, std::move(values));
    if (result.is<Undefined>()) throw Stuck(span, "it returns nothing");
    return to_host(result, span);
  } catch (const Stuck& stuck) {
    const std::string& name = stuck.why->name;
    const Diagnostic error = refusal(
        state_->project, *stuck.why,
        name.empty()
            ? "a pipeline may call kernels, hold their results, and compute, branch and loop on scalars and constants"
            : "give it with " + spell(Setting::constant, name));
    const std::lock_guard lock(state_->mutex);
    for (const Diagnostic& fault : faults_of(state_->project, state_->catalogue, runnable)) {
      if (fault.location.line == error.location.line && fault.location.column == error.location.column)
        throw CompileError({fault});
    }
    throw CompileError({error});
  }
}

}  // namespace kernelc::script
