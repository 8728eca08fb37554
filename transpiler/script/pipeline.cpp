// Runs a pipeline function on the host. Its kernels run through the caller, and their arrays stay the caller's.
#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "script/program_state.hpp"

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
    for (const Given& given : pipeline.constants) {
      const Collection* object = given.value.collection();
      if (object == nullptr || object->doubt()) {
        constants.collection()->other_keys =
            unknown(given.span, "a constant that it reads is computed when the script runs");
      }
    }
    for (const std::string& name : constant_names_of(pipeline)) {
      try {
        const Value value = constant_of(pipeline, name);
        constants.collection()->set(name, value.is<String>() ? value : from_constant(to_constant(value, span)));
      } catch (const Stuck& stuck) {
        constants.collection()->set(
            name,
            {unknown(stuck.why->span, fmt::format("its constant '{}' is not known: {}", name, stuck.why->reason))});
      }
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
    return from_host(run_(entry, passed));
  }

  const Catalogue& catalogue_;
  const std::vector<Entry>& entries_;
  std::mutex& mutex_;
  const Constants& overrides_;
  const KernelRunner& run_;
  Evaluator evaluator_;
};

}  // namespace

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
    const bool wants_constant = stuck.why->reason.find(" constant ") != std::string::npos;
    throw CompileError({sources().error(stuck.why->span, fmt::format("the pipeline cannot run: {}", stuck.why->reason),
                                        wants_constant ? "give it with --const NAME=VALUE"
                                                       : "a pipeline may call kernels, hold their results, and "
                                                         "compute, branch and loop on scalars and constants")});
  }
}

}  // namespace kernelc::script
