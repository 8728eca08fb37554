// What a kernel's settings mean: its grid, its constants, its seed and its kind of result.
#include <algorithm>
#include <cmath>

#include "script/runnable.hpp"

namespace kernelc::script {
namespace {

/// An output's sizes, with 0 for each that only running the script would tell. Empty if it would tell their count too,
/// and nothing for an output that gpu.js refuses.
std::optional<Shape> sizes_of(const Value& output) {
  const Collection* object = output.collection();
  if (output.is<Unknown>() || (object != nullptr && object->doubt())) return Shape{};
  if (object == nullptr) return std::nullopt;
  std::vector<Value> values =
      object->is_array ? object->items : std::vector{object->get("x"), object->get("y"), object->get("z")};
  while (!values.empty() && values.back().is<Undefined>()) values.pop_back();
  Shape sizes;
  for (const Value& value : values) {
    const double size = value.is<double>() ? *value.as<double>() : 0;
    if (!value.is<Unknown>() && !value.is<String>() && !(size >= 1 && size < 0x1p53 && size == std::floor(size)))
      return std::nullopt;
    sizes.push_back(static_cast<std::int64_t>(size));
  }
  return sizes.empty() || sizes.size() > 3 ? std::nullopt : std::optional(sizes);
}

void read_output(const Project& project, const Runnable& kernel, Entry& entry) {
  const std::vector<Given> outputs = values_of(project, kernel, "output");
  Shape common;  // What all of them agree on.
  for (const Given& output : outputs) {
    const Shape sizes = sizes_of(output.value).value_or(Shape{});
    if (&output == outputs.data()) common = sizes;
    if (sizes.size() != common.size()) common.clear();
    for (std::size_t axis = 0; axis < common.size(); ++axis) common[axis] *= common[axis] == sizes[axis] ? 1 : 0;
    if (entry.output_error || (!common.empty() && std::ranges::count(common, 0) == 0)) continue;

    // `output: [0]` may only hold the place for a size that is set later.
    const bool is_wrong =
        !sizes_of(output.value) && outputs.size() == 1 && values_of(project, kernel, "dynamicOutput").empty();
    entry.output_error =
        project.sources().error(output.span,
                                is_wrong ? "an output must be one to three whole sizes, each at least 1"
                                         : "the script computes this kernel's output size when it runs",
                                grid_remedy());
    if (const auto* why = output.value.as<Unknown>())
      entry.output_error->notes = {{project.sources().locate((*why)->span), (*why)->reason}};
  }
  (entry.output_error ? entry.partial_output : entry.output) = common;
}

/// A kernel that sets a colour is graphical whatever its settings say, so a doubt matters only to one that sets none.
void read_graphical(const Project& project, Runnable& kernel) {
  std::vector<Given> values = values_of(project, kernel, "graphical");
  std::erase_if(values, [](const Given& given) { return given.value.is<Unknown>() || given.value.is_code(); });
  const auto is_on = [](const Given& given) { return is_truthy(given.value, given.span); };
  kernel.definition.graphical = std::ranges::any_of(values, &Given::is_sure) && std::ranges::all_of(values, is_on);
  if (kernel.definition.graphical || std::ranges::none_of(values, is_on) || !project.name("color").members.empty())
    return;
  kernel.refusal = project.sources().error(values.back().span, "this kernel is graphical on only some paths",
                                           "set 'graphical' once, where the kernel is made");
}

}  // namespace

void read_settings(const Project& project, Runnable& kernel) {
  kernel.constants = values_of(project, kernel, "constants");
  if (kernel.entry.kind == Entry::Kind::kernel) read_output(project, kernel, kernel.entry);
  read_graphical(project, kernel);
  for (const Given& seed : values_of(project, kernel, "randomSeed")) {
    if (seed.is_sure && seed.value.is<double>())
      kernel.entry.seed = static_cast<std::uint32_t>(stored_as(Element::u32, *seed.value.as<double>()));
  }
}

Evaluator::Options with_constants(const Catalogue& catalogue, const Runnable& kernel, const Signature& signature) {
  const auto is_read = [&](const Node* member) {
    const auto holds = [&](const Runnable& other) {
      return other.make != nullptr && other.make->span.contains(member->span);
    };
    return (*member)[0].text == "constants" && (holds(kernel) || std::ranges::none_of(catalogue.runnables, holds));
  };
  Evaluator::Options options = kernel.evaluator->options();
  const auto give = [&](const std::string& text, const Constant* value) {
    const Project::Name& name = catalogue.project.name(text);
    if (name.is_variable && std::ranges::none_of(name.members, is_read))
      options.given[text] = value != nullptr ? std::optional(*value) : std::nullopt;
  };
  for (const auto& [name, value] : signature.constants) give(name, &value);
  for (const auto& [name, type] : signature.bound_constants) give(name, nullptr);
  return options;
}

Value constant_of(const Runnable& runnable, const std::string& name) {
  Value agreed;
  try {
    for (const Given& constants : runnable.constants) {
      const Value value = known(runnable.evaluator->field(constants.value, name, constants.span));
      const bool is_missing = agreed.is<Undefined>() || value.is<Undefined>();
      if (&constants != runnable.constants.data() && !strictly_equal(agreed, value) &&
          (is_missing || to_constant(agreed, constants.span) != to_constant(value, constants.span)))
        throw Stuck(constants.span, "the script sets it more than once, to different values");
      agreed = value;
    }
  } catch (const Stuck& stuck) {
    return {stuck.why};
  }
  return agreed;
}

}  // namespace kernelc::script
