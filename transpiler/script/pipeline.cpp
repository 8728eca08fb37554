// Runs a pipeline function. Its kernels run through a PipelineHost, and their arrays stay the host's.
#include <bit>

#include "kernelc/wording.hpp"
#include "script/evaluate/arrays.hpp"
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
  if (auto* array = std::get_if<PipelineValue::Handle>(&value.value)) return make_device_array(std::move(*array));
  const Reference object = std::make_shared<Collection>();
  bool is_list = true;
  for (auto& [key, field] : std::get<PipelineValue::Fields>(value.value)) {
    is_list &= as_index(key) == object->items.size();
    object->set(key, from_host(std::move(field)));
  }
  return is_list ? make_array(object->items) : JsValue{object};
}

/// Writes what a kernel left in an array into the pipeline's own, and adds the rows that this changes to `changed`.
void take_changes(const JsValue& array, const Constant& after, Span span, std::set<const Collection*>& changed) {
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  for (std::size_t i = 0; array.is<Reference>() && i < after.items.size(); ++i) {
    const JsValue& item = array.collection()->items[i];
    const Constant& now = after.items[i];
    take_changes(item, now, span, changed);
    if (now.kind == Constant::Kind::boolean) {
      if (!item.is<bool>() || *item.as<bool>() == (now.number != 0)) continue;
    } else if (now.kind != Constant::Kind::number ||
               (item.is<double>() && bits(*item.as<double>()) == bits(now.number))) {
      continue;
    }
    writable(array, span).items[i] = from_constant(now);
    changed.insert(array.collection());
  }
}

/// The kernel had a copy for each use of an array, where in JavaScript each would have seen what it wrote to another.
void check_used_once(const std::set<const Collection*>& changed, const JsValues& arguments, Span span) {
  std::set<const Collection*> seen;
  for (const JsValue& argument : arguments) {
    for_each_collection(argument, [&](const Collection& row) {
      if (changed.contains(&row) && !seen.insert(&row).second)
        throw unknown(span, "the kernel changes an array, and is given that array twice");
      return true;
    });
  }
}

/// A list of numbers, which may be on the device.
JsValue listed(Evaluator& evaluator, const JsValue& value, Span span) {
  return value.is<DeviceArray>() ? make_array(iterate(evaluator, value, span)) : value;
}

Shape shape_for_zeros(const JsValue& list, Span span) {
  if (list.array() == nullptr || items_of(list, span).empty())
    throw unknown(span, "'zeros' takes a list of sizes, such as [rows, columns]");
  Shape shape;
  for (const JsValue& item : list.array()->items) {
    const double size = to_number(item, span);
    if (!(size >= 0 && size < 0x1p53 && size == std::floor(size)))
      throw unknown(span, "'zeros' is given the size {}; it must be a whole number, and at least 0", size);
    shape.push_back(static_cast<std::int64_t>(size));
  }
  return shape;
}

std::optional<Element> element_for_zeros(const JsValue& type, Span span) {
  if (type.is<Undefined>()) return std::nullopt;
  constexpr std::string_view names = "f32 f64 i32 u32 i16 u16 i8 u8";
  if (type.is<String>() && is_one_of(to_text(type, span), names)) return element_named(to_text(type, span));
  throw unknown(span, "'zeros' is given {} as its type, which must be one of the strings {}",
                type.is<String>() ? "'" + to_text(type, span) + "'" : describe(type), names);
}

std::optional<int> axis_for(std::string_view operation, const JsValue& axis, Span span) {
  if (axis.is<Undefined>()) return std::nullopt;
  const double* number = axis.as<double>();
  if (number != nullptr && std::abs(*number) < 0x1p31 && *number == std::floor(*number))
    return static_cast<int>(*number);
  throw unknown(span, "'{}' is given {} as its axis, which must be a whole number", operation,
                number != nullptr ? fmt::format("{}", *number) : describe(axis));
}

}  // namespace

/// It has evaluators of its own, so it shares no value with another thread. They remember the script's values, which
/// take longer to work out than a kernel takes to run, and which no pipeline can change. So it is kept for the next
/// run.
class PipelineRun final : public RunningPipeline {
 public:
  PipelineRun(const Reader& reader, const Runnable& pipeline, Constants overrides)
      : reader_(reader), outermost_(pipeline), overrides_(std::move(overrides)) {
    // A plain function that uses `this` needs a thread, so it is a kernel. Any other runs on the host.
    for (const Runnable& kernel : reader.runnables) {
      if (kernel.make != nullptr || uses_this(*kernel.site)) kernels_.emplace(kernel.site, &kernel);
    }
  }

  [[nodiscard]] const Constants& overrides() const { return overrides_; }

  JsValue run(JsValues arguments, PipelineHost& host) {
    host_ = &host;
    JsValue result = call_pipeline(outermost_, {}, std::move(arguments));
    settings_.clear();
    return result;
  }

  [[nodiscard]] bool is_kernel(const JsValue& callee) const override {
    return callee.kernel() != nullptr || kernels_.contains(callee.function());
  }

  JsValue launch(const Made& kernel, JsValues arguments, const Node& call) override {
    const auto callee = kernels_.find(kernel.node);
    if (callee == kernels_.end()) throw unknown(call.span, "this kernel's function is chosen when the script runs");
    const Entry& entry = reader_.entries()[callee->second->entry.index];
    while (!arguments.empty() && arguments.back().is<Undefined>()) arguments.pop_back();
    if (arguments.size() < entry.required_parameters)
      throw unknown(call.span, "this call gives no '{}'", entry.parameters[arguments.size()]);
    const auto set = settings_.find({kernel.node, kernel.serial});
    const Settings settings = set != settings_.end() ? set->second : Settings{};
    if (entry.kind == Entry::Kind::pipeline) return call_pipeline(*callee->second, settings, std::move(arguments));

    // As in JavaScript, arguments past the last parameter are dropped.
    arguments.resize(std::min(arguments.size(), entry.parameters.size()));
    PipelineCall passed{.output = settings.output};
    passed.arguments.reserve(arguments.size());
    for (const JsValue& argument : arguments) passed.arguments.push_back(to_host(argument, call.span));
    if (settings.constants) passed.constants = constants_to_host(*settings.constants, call.span);
    JsValue result = from_host(host_->run(entry, passed, locate(call.span)));

    std::set<const Collection*> changed;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (const auto* after = std::get_if<Constant>(&passed.arguments[i].value))
        take_changes(arguments[i], *after, call.span, changed);
    }
    if (settings.constants) arguments.push_back(*settings.constants);
    if (!changed.empty()) check_used_once(changed, arguments, call.span);
    return result;
  }

  void call_setter(const Made& kernel, const JsValue& value, const Node& call) override {
    constexpr std::string_view idle_setters =
        "setDynamicOutput setDynamicArguments setPipeline setImmutable setPrecision setTactic setLoopMaxIterations "
        "setOptimizeFloatMemory setStrictIntegers setFixIntegerDivisionAccuracy setArgumentTypes setConstantTypes";
    const std::string& name = call[0].text;
    if (is_one_of(name, "setOutput setDimensions")) {
      const std::optional<Shape> sizes = sizes_of(listed(evaluator_, value, call.span));
      if (!sizes || sizes->empty() || std::ranges::count(*sizes, 0) > 0)
        throw unknown(call.span, "an output must be one to three whole sizes, each at least 1");
      settings_[{kernel.node, kernel.serial}].output = sizes;
    } else if (name == "setConstants") {
      fields_of(value, call.span);
      settings_[{kernel.node, kernel.serial}].constants = value;
    } else if (!is_one_of(name, idle_setters)) {
      throw unknown(call[0].span, "only a kernel's output and constants can change while a pipeline runs");
    }
  }

  JsValue call_operation(std::string_view name, JsValues arguments, const Node& call) override {
    const Location& at = locate(call.span);
    if (name == "zeros") {
      const Shape shape = shape_for_zeros(listed(evaluator_, nth(arguments, 0), call.span), call.span);
      return make_device_array(host_->zeros(shape, element_for_zeros(nth(arguments, 1), call.span), at));
    }
    const auto operation =
        static_cast<Collective>(std::ranges::find(collective_names, name) - collective_names.begin());
    const std::optional<int> axis = axis_for(name, nth(arguments, 1), call.span);
    if (nth(arguments, 0).array() == nullptr && !nth(arguments, 0).is<DeviceArray>())
      throw unknown(call.span, "'{}' takes an array, and is given {}", name, describe(nth(arguments, 0)));
    PipelineValue array = to_host(arguments[0], call.span);
    arguments.clear();  // The host need not store an array that nothing else holds.
    return from_host(host_->operate(operation, std::move(array), axis, at));
  }

  PipelineHost& host() override { return *host_; }

  const Location& locate(Span span) override {
    const auto [place, is_new] = locations_.try_emplace(span);
    if (is_new) place->second = reader_.sources().locate(span);
    return place->second;
  }

 private:
  /// What this run has set of a kernel.
  struct Settings {
    std::optional<Shape> output;
    std::optional<JsValue> constants;
  };

  static PipelineValue::Fields constants_to_host(const JsValue& constants, Span span) {
    const Collection& object = fields_of(constants, span);
    PipelineValue::Fields fields;
    for (std::size_t i = 0; i < object.items.size(); ++i)
      fields.push_back({object.key(i), to_host(object.items[i], span)});
    return fields;
  }

  /// The caller's constants hide the script's, and what a pipeline has set hides both.
  JsValue constants_of(Runnable pipeline, const Settings& settings) {
    const Reference constants = std::make_shared<Collection>();
    if (!settings.constants) {
      pipeline.evaluator = &evaluator_;
      pipeline.constants = values_of(pipeline, "constants");
      for (const SettingValue& given : pipeline.constants) spread_into(*constants, given.value, given.span);
      for (const std::string& name : constants->keys) constants->set(name, constant_of(pipeline, name));
    }
    for (const auto& [name, value] : overrides_) constants->set(name, from_constant(value));
    if (settings.constants) spread_into(*constants, *settings.constants, {});
    return {constants};
  }

  JsValue call_pipeline(const Runnable& pipeline, const Settings& settings, JsValues arguments) {
    const Node& function = *pipeline.definition.function;
    const Reference self = std::make_shared<Collection>();
    self->set("constants", constants_of(pipeline, settings));
    const auto add_method = [&](std::string_view name) {
      self->set(std::string(name), {Builtin{std::string(operation_prefix).append(name)}});
    };
    std::ranges::for_each(collective_names, add_method);
    add_method("zeros");
    self->other_keys = unknown({}, "a pipeline's 'this' has only {}", fmt::format("{}", fmt::join(self->keys, ", ")));
    return evaluator_.call(make_function(function), std::move(arguments), function, {self});
  }

  const Reader& reader_;
  const Runnable& outermost_;
  const Constants overrides_;
  PipelineHost* host_ = nullptr;
  std::map<const Node*, const Runnable*> kernels_;
  std::map<std::pair<const Node*, std::uint64_t>, Settings> settings_;
  std::map<Span, Location> locations_;
  Evaluator callees_{reader_.project, {}};
  Evaluator evaluator_{reader_.project,
                       {.callees = &callees_,
                        .calling_context = outermost_.evaluator->options.calling_context,
                        .given = reader_.with_constants(outermost_, {.constants = overrides_}).given,
                        .pipeline = this}};
};

namespace {

JsValue interpret(const Reader& reader, const Runnable& pipeline, JsValues arguments, const Constants& overrides,
                  PipelineHost& host) {
  const auto swap_with_idle = [&](std::shared_ptr<PipelineRun> other) {
    const std::lock_guard lock(reader.mutex);
    return std::exchange(reader.idle_runs[pipeline.entry.index], std::move(other));
  };
  std::shared_ptr<PipelineRun> run = swap_with_idle(nullptr);
  if (!run || run->overrides() != overrides) run = std::make_shared<PipelineRun>(reader, pipeline, overrides);
  JsValue result = run->run(std::move(arguments), host);
  swap_with_idle(std::move(run));
  return result;
}

}  // namespace
}  // namespace kernelc::script

kernelc::PipelineValue kernelc::Script::run_pipeline(const Entry& pipeline, std::vector<PipelineValue> arguments,
                                                     const Constants& constants, PipelineHost& host) const {
  using namespace script;
  const Reader& reader = Reader::of(*this);
  const Runnable& runnable = reader.runnables.at(pipeline.index);
  const Span span = runnable.definition.function->span;
  try {
    JsValues values;
    for (PipelineValue& argument : arguments) values.push_back(from_host(std::move(argument)));
    const JsValue result = interpret(reader, runnable, std::move(values), constants, host);
    if (result.is<Undefined>()) throw unknown(span, "it returns nothing");
    return to_host(result, span);
  } catch (const Unknown& why) {
    Diagnostic error = reader.sources().error(
        why->span, "the pipeline cannot run: " + why->reason,
        "a pipeline may call kernels and the methods of its 'this', read their results, and compute, branch and loop");
    if (!why->name.empty()) error.help = "give it with " + spell(Setting::constant, why->name);
    for (const Diagnostic& cause : unknown_callees(reader, runnable)) {
      if (cause.location.line == error.location.line && cause.location.column == error.location.column) error = cause;
    }
    throw CompileError({error});
  }
}
