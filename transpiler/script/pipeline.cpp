// Runs a pipeline function on the host. Its kernels run through the caller, and their arrays stay the caller's.
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "kernelc/wording.hpp"
#include "script/evaluate/shapes.hpp"
#include "script/runnable.hpp"

namespace kernelc {
namespace {

using namespace script;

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
  if (auto* handle = std::get_if<PipelineValue::Handle>(&value.value))
    return {std::make_shared<const PipelineValue::Handle>(std::move(*handle))};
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

/// The misspelt kernels, and the calls of what the script does not show, in a pipeline and the functions that it calls.
std::vector<Diagnostic> faults_of(Catalogue& catalogue, const Runnable& pipeline) {
  const std::lock_guard lock(catalogue.mutex);
  std::vector<std::string> kernels;
  for (const Entry& kernel : catalogue.entries) kernels.push_back(kernel.name);
  std::vector<Diagnostic> faults;
  std::vector<const Node*> code{pipeline.make, pipeline.definition.function};
  std::unordered_set<const Node*> seen;
  const auto check = [&](const Node& node) {
    const bool is_called = is_callee(node) && node.parent != pipeline.make;
    const bool is_undeclared = node.kind == Kind::identifier && node.binding == nullptr;
    if (!(is_called || is_undeclared) || !seen.insert(&node).second) return false;
    const Value value = pipeline.evaluator->constant(node);
    if (const auto* callee = value.as<Function>(); callee != nullptr && seen.insert(callee->node).second)
      code.push_back(callee->node);
    const std::optional<std::string> near = syntax::near_miss(node.text, kernels);
    // A parameter, or a method of what a run makes, is known only then.
    const Value object = node.kind == Kind::member ? pipeline.evaluator->constant(node[0]) : Value{};
    const bool is_unseen = is_undeclared && is_called && !is_one_of(node.text, "require input alias String Error");
    const bool is_misspelt = near && (is_undeclared || (object.is<Reference>() && !object.collection()->is_array));
    const bool is_lacking = value.is<Unknown>() && (is_misspelt || is_unseen || object.is<Namespace>());
    if (!is_lacking) return false;
    faults.push_back(catalogue.project.sources().error(
        node.span, fmt::format("'{}' is no kernel or function that kernelc can read", node.text),
        near ? fmt::format("did you mean '{}'?", *near)
             : "declare it once, in the script or in a file that it imports"));
    return false;
  };
  for (std::size_t i = 0; i < code.size(); ++i) syntax::any_node(*code[i], check);  // NOLINT(*-loop-convert): it grows.
  return faults;
}

/// It has an evaluator of its own, so it shares no value with another thread.
class PipelineRun {
 public:
  PipelineRun(const Catalogue& catalogue, const Runnable& pipeline, const Constants& overrides, const KernelRunner& run)
      : catalogue_(catalogue), overrides_(overrides), run_(run), evaluator_(catalogue.project, options_for(pipeline)) {}

  Value run(Runnable pipeline, Evaluator::Values arguments) {
    const Node& function = *pipeline.definition.function;
    pipeline.evaluator = &evaluator_;
    pipeline.constants = values_of(catalogue_.project, pipeline, "constants");
    Value constants = make_object();
    for (const Given& given : pipeline.constants) spread_into(*constants.collection(), given.value, given.span);
    for (const std::string& name : constants.collection()->keys)
      constants.collection()->set(name, constant_of(pipeline, name));
    for (const auto& [name, value] : overrides_) constants.collection()->set(name, from_constant(value));
    Value self = make_object();
    self.collection()->other_keys = unknown(function.span, "a pipeline's 'this' has only 'constants'");
    self.collection()->set("constants", constants);
    return evaluator_.call({Function{&function}}, std::move(arguments), function, self);
  }

 private:
  Evaluator::Options options_for(const Runnable& pipeline) {
    Evaluator::Options options = with_constants(catalogue_, pipeline, {.constants = overrides_});
    options.launch = std::bind_front(&PipelineRun::launch, this);
    return options;
  }

  Value launch(Kernel kernel, Evaluator::Values arguments, const Node& call) {
    const auto callee = std::ranges::find(catalogue_.runnables, kernel.site, &Runnable::site);
    if (callee == catalogue_.runnables.end())
      throw Stuck(call.span, "this kernel's function is chosen when the script runs");
    const Entry& entry = catalogue_.entries[callee->entry.index];
    while (!arguments.empty() && arguments.back().is<Undefined>()) arguments.pop_back();
    if (arguments.size() < entry.required_parameters)
      throw Stuck(call.span, "this call gives no '{}'", entry.parameters[arguments.size()]);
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
        throw Stuck(call.span, "the kernel changes '{}', and is given that array twice", entry.parameters[i]);
    }
    return result;
  }

  const Catalogue& catalogue_;
  const Constants& overrides_;
  const KernelRunner& run_;
  Evaluator evaluator_;
};

}  // namespace

void Script::check_pipeline(const Entry& pipeline) const {
  Catalogue& catalogue = catalogue_of(*program_);
  std::vector<Diagnostic> faults = faults_of(catalogue, catalogue.runnables.at(pipeline.index));
  if (!faults.empty()) throw CompileError(std::move(faults));
}

PipelineValue Script::run_pipeline(const Entry& pipeline, std::vector<PipelineValue> arguments,
                                   const Constants& constants, const KernelRunner& run) const {
  const Runnable& runnable = catalogue_of(*program_).runnables.at(pipeline.index);
  const Span span = runnable.definition.function->span;
  try {
    Evaluator::Values values;
    for (PipelineValue& argument : arguments) values.push_back(from_host(std::move(argument)));
    const Value result =
        PipelineRun(catalogue_of(*program_), runnable, constants, run).run(runnable, std::move(values));
    if (result.is<Undefined>()) throw Stuck(span, "it returns nothing");
    return to_host(result, span);
  } catch (const Stuck& stuck) {
    Diagnostic error = program_->sources().error(
        stuck.why->span, "the pipeline cannot run: " + stuck.why->reason,
        "a pipeline may call kernels, hold their results, and compute, branch and loop on scalars and constants");
    if (!stuck.why->name.empty()) error.help = "give it with " + spell(Setting::constant, stuck.why->name);
    for (const Diagnostic& fault : faults_of(catalogue_of(*program_), runnable)) {
      if (fault.location.line == error.location.line && fault.location.column == error.location.column) error = fault;
    }
    throw CompileError({error});
  }
}

}  // namespace kernelc
