// What a kernel's settings mean: its grid, its constants, its seed and its kind of result.
#include <algorithm>
#include <cmath>

#include "script/operators.hpp"
#include "script/runnable.hpp"
#include "script/setters.hpp"

namespace kernelc::script {
namespace {

/// 0 for a number that is no size.
std::int64_t whole_size(double size) {
  return size >= 1 && size < 0x1p53 && size == std::floor(size) ? static_cast<std::int64_t>(size) : 0;
}

/// Empty for what gpu.js refuses too. Throws Stuck where only running the script would tell.
std::vector<std::int64_t> grid_of(const Given& output) {
  const Collection* object = known(output.value).collection();
  if (object == nullptr) return {};
  std::vector<Value> sizes;
  if (object->is_array) {
    sizes = items_of(output.value, output.span);
  } else {
    for (const char* axis : {"x", "y", "z"}) sizes.push_back(known(object->get(axis)));
    while (!sizes.empty() && sizes.back().is<Undefined>()) sizes.pop_back();
  }
  if (sizes.size() > 3) return {};
  std::vector<std::int64_t> grid;
  for (const Value& value : sizes) {
    grid.push_back(whole_size(to_number(value, output.span)));
    if (grid.back() == 0) return {};
  }
  return grid;
}

/// The axes that all these outputs have, with 0 for each size that is not the same constant in all. Else empty.
std::vector<std::int64_t> common_axes(const std::vector<Given>& outputs) {
  std::vector<std::int64_t> common;
  for (const Given& output : outputs) {
    const Collection* sizes = output.value.collection();
    if (sizes == nullptr || sizes->doubt() || sizes->items.empty() || sizes->items.size() > 3) return {};
    if (!common.empty() && common.size() != sizes->items.size()) return {};
    const bool is_first = common.empty();
    common.resize(sizes->items.size());
    for (std::size_t axis = 0; axis < common.size(); ++axis) {
      const Value size = sizes->is_array ? sizes->items[axis] : sizes->get(std::string(1, "xyz"[axis]));
      const std::int64_t whole = size.is<double>() ? whole_size(*size.as<double>()) : 0;
      common[axis] = is_first || common[axis] == whole ? whole : 0;
    }
  }
  return common;
}

void read_output(const Project& project, const Setters& setters, Entry& entry) {
  const std::vector<Given> outputs = setters.values("output");
  for (const Given& output : outputs) {
    try {
      const std::vector<std::int64_t> grid = grid_of(output);
      // `output: [0]` may only hold the place for a size that is set later.
      if (grid.empty() && outputs.size() == 1 && setters.values("dynamicOutput").empty()) {
        entry.output_error = project.sources().error(
            output.span, "an output must be one to three whole sizes, each at least 1", grid_remedy());
        return;
      }
      if (grid.empty() || (!entry.output.empty() && grid != entry.output)) throw Stuck(output.span, "it is set again");
      entry.output = grid;
    } catch (const Stuck& stuck) {
      entry.output.clear();
      entry.partial_output = common_axes(outputs);
      entry.output_error =
          project.sources().error(output.span.contains(stuck.why->span) ? stuck.why->span : output.span,
                                  "the script computes this kernel's output size when it runs", grid_remedy());
      return;
    }
  }
}

bool is_same(const Constant& a, const Constant& b) {
  return a.kind == b.kind && a.number == b.number && a.keys == b.keys && a.element == b.element &&
         std::ranges::equal(a.items, b.items, is_same);
}

}  // namespace

void read_settings(const Project& project, const Setters& setters, Runnable& kernel) {
  kernel.constants = setters.values("constants");
  if (kernel.entry.kind == Entry::Kind::kernel) read_output(project, setters, kernel.entry);
  for (const Given& graphical : setters.values("graphical")) {
    kernel.definition.graphical = !graphical.value.is<Unknown>() && is_truthy(graphical.value, graphical.span);
  }
  const std::vector<Given> seeds = setters.values("randomSeed");
  if (!seeds.empty() && seeds.front().value.is<double>()) {
    kernel.entry.seed = static_cast<std::uint32_t>(stored_as(Element::u32, *seeds.front().value.as<double>()));
  }
}

Value constant_of(const Runnable& runnable, const std::string& name) {
  Value agreed;
  try {
    for (const Given& constants : runnable.constants) {
      const Value value = known(runnable.evaluator->field(constants.value, name, constants.span));
      if (value.is<Undefined>()) continue;
      if (!agreed.is<Undefined>() &&
          !is_same(to_constant(agreed, constants.span), to_constant(value, constants.span))) {
        throw Stuck(constants.span, "the script sets it more than once, to different values");
      }
      agreed = value;
    }
  } catch (const Stuck& stuck) {
    return {stuck.why};
  }
  return agreed;
}

std::vector<std::string> constant_names_of(const Runnable& runnable) {
  std::vector<std::string> names;
  for (const Given& constants : runnable.constants) {
    const Collection* object = constants.value.collection();
    if (object != nullptr) names.insert(names.end(), object->keys.begin(), object->keys.end());
  }
  return names;
}

}  // namespace kernelc::script
