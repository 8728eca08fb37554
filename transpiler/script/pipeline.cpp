// Runs a pipeline function on the host. Its kernels run through the caller, and their arrays stay the caller's.
#include "kernelc/wording.hpp"
#include "script/reader.hpp"

namespace kernelc::script {
namespace {

constexpr int max_result_depth = 32;

bool holds_device_array(const JsValue& value, Span span, int depth = 0) {
  if (depth > max_result_depth) throw unknown(span, "this value is too deeply nested");
  const auto holds = [&](const JsValue& item) { return holds_device_array(item, span, depth + 1); };
  return value.is<Reference>() ? std::ranges::any_of(value.collection()->items, holds) : value.is<DeviceArray>();
}

PipelineValue to_host(const JsValue& value, Span span) {
  if (const auto* array = value.as<DeviceArray>()) return {**array};
  if (!holds_device_array(value, span)) return {to_constant(value, span)};
  PipelineValue::Fields fields;
  for (const JsValue& item : value.collection()->items)
    fields.push_back({value.collection()->key(fields.size()), to_host(item, span)});
  return {std::move(fields)};
}

JsValue from_host(PipelineValue value) {
  if (const auto* constant = std::get_if<Constant>(&value.value)) return from_constant(*constant);
  if (auto* array = std::get_if<PipelineValue::Handle>(&value.value))
    return {std::make_shared<const PipelineValue::Handle>(std::move(*array))};
  const Reference object = std::make_shared<Collection>();
  bool is_list = true;
  for (auto& [key, field] : std::get<PipelineValue::Fields>(value.value)) {
    is_list &= as_index(key) == object->items.size();
    object->set(key, from_host(std::move(field)));
  }
  return is_list ? make_array(object->items) : JsValue{object};
}

/// Writes what a kernel left in an array into the pipeline's own. Returns whether that changed it.
bool take_changes(const JsValue& array, const Constant& after, Span span) {
  bool has_changed = false;
  for (std::size_t i = 0; i < after.items.size(); ++i) {
    const JsValue& item = array.collection()->items[i];
    const double number = after.items[i].number;
    const bool differs = item.is<double>() && *item.as<double>() != number && !std::isnan(number);
    if (differs) writable(array, span).items[i] = {number};
    has_changed |= differs || take_changes(item, after.items[i], span);
  }
  return has_changed;
}

/// The misspelt kernels, and the calls of what the script does not show, in a pipeline and the functions that it calls.
std::vector<Diagnostic> unknown_callees(const Reader& reader, const Runnable& pipeline) {
  const std::lock_guard lock(reader.mutex);
  std::vector<std::string> kernels;
  std::ranges::transform(reader.entries(), std::back_inserter(kernels), &Entry::name);
  std::vector<Diagnostic> errors;
  std::vector<const Node*> code{pipeline.make, pipeline.definition.function};
  std::set<const Node*> seen;
  const auto check = [&](const Node& node) {
    const bool is_called = is_callee(node) && node.parent != pipeline.make;
    const bool is_undeclared = is_global(node, node.text);
    if (!(is_called || is_undeclared) || !seen.insert(&node).second) return false;
    const JsValue value = pipeline.evaluator->constant(node);
    if (value.function() != nullptr && seen.insert(value.function()).second) code.push_back(value.function());
    // A parameter, or a method of what a run makes, is known only then.
    const JsValue object = node.kind == Kind::member ? pipeline.evaluator->constant(node[0]) : JsValue{};
    const std::optional<std::string> near = syntax::near_miss(node.text, kernels);
    const bool is_unseen = is_undeclared && is_called && !is_one_of(node.text, "require input alias String Error");
    const bool is_misspelt = near && (is_undeclared || (object.is<Reference>() && object.array() == nullptr));
    if (!value.is<Unknown>() || !(is_misspelt || is_unseen || object.is<Namespace>())) return false;
    errors.push_back(
        reader.sources().error(node.span, fmt::format("'{}' is no kernel or function that kernelc can read", node.text),
                               near ? fmt::format("did you mean '{}'?", *near)
                                    : "declare it once, in the script or in a file that it imports"));
    return false;
  };
  for (std::size_t i = 0; i < code.size(); ++i) syntax::any_node(*code[i], check);  // NOLINT(*-loop-convert): it grows.
  return errors;
}

/// A plain function that uses `this` needs a thread, so it is a kernel. Any other runs on the host.
std::set<const Node*> plain_kernels_of(const Reader& reader) {
  std::set<const Node*> kernels;
  for (const Runnable& kernel : reader.runnables) {
    if (kernel.make == nullptr && uses_this(*kernel.site)) kernels.insert(kernel.site);
  }
  return kernels;
}

}  // namespace

/// It has evaluators of its own, so it shares no value with another thread. They remember the script's values, which
/// take longer to work out than a kernel takes to run, and which no pipeline can change. So it is kept for the next
/// run.
struct PipelineRun {
  PipelineRun(const Reader& script, const Runnable& pipeline, Constants given)
      : reader(script), outermost(pipeline), overrides(std::move(given)) {}

  const Reader& reader;
  const Runnable& outermost;
  const Constants overrides;
  const KernelRunner* run_kernel = nullptr;
  Evaluator callees{reader.project, {}};
  Evaluator evaluator{reader.project,
                      {.callees = &callees,
                       .calling_context = outermost.evaluator->options.calling_context,
                       .given = reader.with_constants(outermost, {.constants = overrides}).given,
                       .launch = std::bind_front(&PipelineRun::launch, this),
                       .plain_kernels = plain_kernels_of(reader)}};

  JsValue run(Runnable pipeline, JsValues arguments) {
    pipeline.evaluator = &evaluator;
    pipeline.constants = values_of(pipeline, "constants");
    const Reference constants = std::make_shared<Collection>();
    for (const SettingValue& given : pipeline.constants) spread_into(*constants, given.value, given.span);
    for (const std::string& name : constants->keys) constants->set(name, constant_of(pipeline, name));
    for (const auto& [name, value] : overrides) constants->set(name, from_constant(value));
    const Node& function = *pipeline.definition.function;
    const Reference self = std::make_shared<Collection>();
    self->other_keys = unknown(function.span, "a pipeline's 'this' has only 'constants'");
    self->set("constants", {constants});
    return evaluator.call(make_function(function), std::move(arguments), function, {self});
  }

  JsValue launch(const Node& kernel, JsValues arguments, const Node& call) {
    const auto callee = std::ranges::find(reader.runnables, &kernel, &Runnable::site);
    if (callee == reader.runnables.end())
      throw unknown(call.span, "this kernel's function is chosen when the script runs");
    const Entry& entry = reader.entries()[callee->entry.index];
    while (!arguments.empty() && arguments.back().is<Undefined>()) arguments.pop_back();
    if (arguments.size() < entry.required_parameters)
      throw unknown(call.span, "this call gives no '{}'", entry.parameters[arguments.size()]);
    if (entry.kind == Entry::Kind::pipeline) return run(*callee, std::move(arguments));

    // As in JavaScript, arguments past the last parameter are dropped.
    arguments.resize(std::min(arguments.size(), entry.parameters.size()));
    std::vector<PipelineValue> passed;
    for (const JsValue& argument : arguments) passed.push_back(to_host(argument, call.span));
    JsValue result = from_host((*run_kernel)(entry, passed));
    for (std::size_t i = 0; i < passed.size(); ++i) {
      const auto* after = std::get_if<Constant>(&passed[i].value);
      if (after != nullptr && take_changes(arguments[i], *after, call.span) &&
          std::ranges::count(arguments, arguments[i].collection(), &JsValue::collection) > 1)
        throw unknown(call.span, "the kernel changes '{}', and is given that array twice", entry.parameters[i]);
    }
    return result;
  }
};

namespace {

JsValue interpret(const Reader& reader, const Runnable& pipeline, JsValues arguments, const Constants& overrides,
                  const KernelRunner& run_kernel) {
  const auto swap_with_idle = [&](std::shared_ptr<PipelineRun> other) {
    const std::lock_guard lock(reader.mutex);
    return std::exchange(reader.idle_runs[pipeline.entry.index], std::move(other));
  };
  std::shared_ptr<PipelineRun> run = swap_with_idle(nullptr);
  if (!run || run->overrides != overrides) run = std::make_shared<PipelineRun>(reader, pipeline, overrides);
  run->run_kernel = &run_kernel;
  JsValue result = run->run(pipeline, std::move(arguments));
  swap_with_idle(std::move(run));
  return result;
}

}  // namespace
}  // namespace kernelc::script

void kernelc::Script::check_pipeline(const Entry& pipeline) const {
  const script::Reader& reader = script::Reader::of(*this);
  std::vector<Diagnostic> errors = script::unknown_callees(reader, reader.runnables.at(pipeline.index));
  if (!errors.empty()) throw CompileError(std::move(errors));
}

kernelc::PipelineValue kernelc::Script::run_pipeline(const Entry& pipeline, std::vector<PipelineValue> arguments,
                                                     const Constants& constants, const KernelRunner& run) const {
  using namespace script;
  const Reader& reader = Reader::of(*this);
  const Runnable& runnable = reader.runnables.at(pipeline.index);
  const Span span = runnable.definition.function->span;
  try {
    JsValues values;
    for (PipelineValue& argument : arguments) values.push_back(from_host(std::move(argument)));
    const JsValue result = interpret(reader, runnable, std::move(values), constants, run);
    if (result.is<Undefined>()) throw unknown(span, "it returns nothing");
    return to_host(result, span);
  } catch (const Unknown& why) {
    Diagnostic error = reader.sources().error(
        why->span, "the pipeline cannot run: " + why->reason,
        "a pipeline may call kernels, hold their results, and compute, branch and loop on scalars and constants");
    if (!why->name.empty()) error.help = "give it with " + spell(Setting::constant, why->name);
    for (const Diagnostic& cause : unknown_callees(reader, runnable)) {
      if (cause.location.line == error.location.line && cause.location.column == error.location.column) error = cause;
    }
    throw CompileError({error});
  }
}
