// Finds the values that a script gives to a kernel's settings: in its object, chained onto it, and set later. From
// those come its grid, its constants, its seed and its kind of result.
//
//   const k = gpu.createKernel(f, { output: [2] });  k.setOutput([3]);  if (big) k.setOutput([4]);    gives [3], [4]
#include "script/reader.hpp"

namespace kernelc::script {
namespace {

/// A stored kernel may come out of its object by another way than its name: `for (const k of Object.values(this))`.
/// So may any kernel out of its GPU's list. Then each setting of what may be a kernel counts.
void add_uses_of_unknown_objects(Runnable& kernel) {
  const Project& project = kernel.evaluator->project;
  const auto is_gpus = [&](const Node* list) { return kernel.evaluator->constant((*list)[0]).gpu() != nullptr; };
  if (!kernel.uses.is_stored && std::ranges::none_of(project.name("kernels").members, is_gpus)) return;
  const auto may_be_its = [&](const Node* member) {
    const Node& object = (*member)[0];
    const bool is_named = object.kind == Kind::member && !project.name(object.text).stores.empty();
    return !is_named && object.kind != Kind::this_ && kernel.evaluator->constant(object).is<Unknown>();
  };
  for (const char* name : {"setOutput", "setDimensions", "setConstants", "setGraphical", "constants"})
    std::ranges::copy_if(project.name(name).members, std::back_inserter(kernel.uses.nodes), may_be_its);
}

/// Whether a call that stands between the kernel's making and a setter may run the kernel by some other name.
bool may_run_before(const Runnable& kernel, const Node& setter) {
  const Node* function = enclosing_function(*kernel.site);
  const auto runs_indirectly = [&](const Node* use) {
    return use->kind == Kind::call ? enclosing_function(*use) != function
                                   : is_one_of(use->text, "call apply bind run exec");
  };
  const auto is_between = [&](const Node* call) {
    const Span between{setter.span.file, kernel.site->span.end, setter.span.begin};
    return between.contains(call->span) && !is_setter(callee_name(*call)) && enclosing_function(*call) == function;
  };
  return std::ranges::any_of(kernel.uses.nodes, runs_indirectly) &&
         std::ranges::any_of(kernel.evaluator->project.calls, is_between);
}

void read_output(const syntax::Sources& sources, Runnable& kernel) {
  std::optional<Diagnostic>& error = kernel.entry.output_error;
  const std::vector<SettingValue> outputs = values_of(kernel, "output");
  Shape common;  // What all of them agree on.
  for (const SettingValue& output : outputs) {
    const Shape sizes = sizes_of(output.value).value_or(Shape{});
    if (&output == outputs.data()) common = sizes;
    if (sizes.size() != common.size()) common.clear();
    for (std::size_t axis = 0; axis < common.size(); ++axis) common[axis] *= common[axis] == sizes[axis] ? 1 : 0;
    if (error || (!common.empty() && std::ranges::count(common, 0) == 0)) continue;

    error = sources.error(output.span, "the script computes this kernel's output size when it runs", grid_remedy());
    // `output: [0]` may only hold the place for a size that is set later.
    if (!sizes_of(output.value) && outputs.size() == 1 && values_of(kernel, "dynamicOutput").empty())
      error->message = "an output must be one to three whole sizes, each at least 1";
    if (const auto* why = output.value.as<Unknown>()) error->notes = {{sources.locate((*why)->span), (*why)->reason}};
  }
  (error ? kernel.entry.partial_output : kernel.entry.output) = common;
}

/// A kernel that sets a colour is graphical whatever its settings say, so a doubt matters only to one that sets none.
void read_graphical(const Project& project, Runnable& kernel) {
  std::vector<SettingValue> values = values_of(kernel, "graphical");
  std::erase_if(values,
                [](const SettingValue& given) { return given.value.is<Unknown>() || given.value.is_untestable; });
  const auto is_on = [](const SettingValue& given) { return is_truthy(given.value, given.span); };
  kernel.definition.graphical =
      std::ranges::any_of(values, &SettingValue::is_sure) && std::ranges::all_of(values, is_on);
  if (!kernel.definition.graphical && std::ranges::any_of(values, is_on) && project.name("color").members.empty())
    kernel.refusal = project.sources.error(values.back().span, "this kernel is graphical on only some paths",
                                           "set 'graphical' once, where the kernel is made");
}

}  // namespace

std::optional<Shape> sizes_of(const JsValue& output) {
  const Collection* object = output.collection();
  if (output.is<Unknown>() || (object != nullptr && object->doubt())) return Shape{};
  if (object == nullptr) return std::nullopt;
  JsValues values = object->is_array ? object->items : JsValues{object->get("x"), object->get("y"), object->get("z")};
  while (!values.empty() && values.back().is<Undefined>()) values.pop_back();
  Shape sizes;
  for (const JsValue& value : values) {
    const double size = value.is<double>() ? *value.as<double>() : 0;
    if (!value.is<Unknown>() && !value.is<String>() && !(size >= 1 && size < 0x1p53 && size == std::floor(size)))
      return std::nullopt;
    sizes.push_back(static_cast<std::int64_t>(size));
  }
  return sizes.empty() || sizes.size() > 3 ? std::nullopt : std::optional(sizes);
}

void find_uses(Runnable& kernel, const std::vector<Span>& pipelines) {
  const Node& site = *kernel.site;
  kernel.uses = kernel.evaluator->follow(*kernel.make, make_kernel(site), &site != kernel.make ? &site : nullptr);
  add_uses_of_unknown_objects(kernel);
  // What a pipeline sets holds only in its own run, which sees to it.
  std::erase_if(kernel.uses.nodes, [&](const Node* use) {
    const auto is_around = [&](Span pipeline) { return pipeline.contains(use->span) && !pipeline.contains(site.span); };
    return is_setter(use->text) && std::ranges::any_of(pipelines, is_around);
  });
  const Span chain = end_of_chain(*kernel.make).span;
  const auto is_chained = [&](const Node* use) { return chain.contains(use->span) && use->span.begin == chain.begin; };
  const auto order = [&](const Node* use) { return std::tuple(!is_chained(use), use->span.file, use->span.end); };
  std::ranges::sort(kernel.uses.nodes, {}, order);

  const Node* block = site.parent;
  while (block->parent != nullptr && block->kind != Kind::block && block->kind != Kind::function) block = block->parent;
  for (const Node* use : kernel.uses.nodes) {
    const bool follows = block->span.contains(use->span) && use->span.end > site.span.end;
    if (follows && use->kind == Kind::call && enclosing_function(*use) == enclosing_function(site)) break;
    // A use only may be of this kernel, as in `(big ? a : b).setOutput(size)`.
    const bool is_sure = follows && runs_surely(*use, *block, site.span.end);
    if (is_chained(use) || (is_sure && kernel.evaluator->constant((*use)[0]).kernel() == &site))
      kernel.sure_uses.insert(use);
  }
}

std::vector<SettingValue> values_of(const Runnable& kernel, const std::string& name) {
  Evaluator& evaluator = *kernel.evaluator;
  std::vector<SettingValue> values;
  const std::string_view maker = callee_name(*kernel.make);
  const Node* object = argument(*kernel.make, maker == "createKernelMap" ? 2 : 1);
  if (object != nullptr && maker != "combineKernels") {
    const JsValue all = evaluator.constant(*object);
    JsValue value = all.is_nullish() ? all : evaluator.field(all, name, object->span);
    // "dimensions" is the old name of "output".
    if (value.is_nullish() && name == "output" && all.is<Reference>()) value = all.collection()->get("dimensions");
    if (!value.is_nullish()) values.push_back({value, object->span, true});
  }
  const std::string setter = "set" + std::string(1, static_cast<char>(name[0] - 'a' + 'A')) + name.substr(1);
  for (const Node* use : kernel.uses.nodes) {
    if (!is_callee(*use) || (use->text != setter && (name != "output" || use->text != "setDimensions"))) continue;
    const Node& value = argument(*use->parent, 0) != nullptr ? (*use->parent)[1] : *use;
    const bool is_sure = kernel.sure_uses.contains(use);
    if (is_sure && !may_run_before(kernel, *use)) std::erase_if(values, std::mem_fn(&SettingValue::is_sure));
    values.push_back({evaluator.constant(value), value.span, is_sure});
  }

  // `kernel.constants` is the very object that it was given, and `kernel.output` is an array whatever it was given.
  Unknown doubt = kernel.uses.doubt;
  for (const Node* use : kernel.uses.nodes) {
    if ((use->kind != Kind::member && use->kind != Kind::index) || literal_key(*use) != name) continue;
    if (is_written(*use)) doubt = unknown(use->span, "the script changes it");
    for (std::size_t i = 0; i <= values.size(); ++i) {
      const JsValue held = i < values.size() && values[i].value.is<Reference>() ? values[i].value : make_array();
      if (const Unknown change = evaluator.follow(*use, held).doubt) doubt = change;
    }
  }
  if (kernel.uses.doubt && name == "constants")
    for (const SettingValue& given : values) mark_escaped(given.value, doubt);
  if (doubt) values.push_back({{doubt}, doubt->span});
  return values;
}

void read_settings(Runnable& kernel) {
  kernel.constants = values_of(kernel, "constants");
  for (const SettingValue& given : kernel.constants) {
    if (const Collection* object = given.value.collection())
      std::ranges::copy(object->keys, std::back_inserter(kernel.definition.constant_names));
  }
  if (kernel.entry.kind == Entry::Kind::kernel) read_output(kernel.evaluator->project.sources, kernel);
  read_graphical(kernel.evaluator->project, kernel);
  for (const SettingValue& seed : values_of(kernel, "randomSeed")) {
    if (seed.is_sure && seed.value.is<double>()) kernel.entry.seed = ir::to_int32(*seed.value.as<double>());
  }
}

JsValue constant_of(const Runnable& kernel, const std::string& name) try {
  std::optional<JsValue> agreed;
  for (const auto& [constants, span, is_sure] : kernel.constants) {
    const JsValue value = known(kernel.evaluator->field(constants, name, span));
    const bool are_tables = agreed && agreed->is<Reference>() && value.is<Reference>();
    if (are_tables ? to_constant(*agreed, span) != to_constant(value, span) : agreed && !strictly_equal(*agreed, value))
      throw unknown(span, "the script sets it more than once, to different values");
    agreed = value;
  }
  return agreed.value_or(JsValue{});
} catch (const Unknown& why) {
  return {why};
}

}  // namespace kernelc::script
