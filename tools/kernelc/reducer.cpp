#include "reducer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results.hpp"

namespace kernelc::command {
namespace {

Reduce reduce_for(Statistic statistic) {
  switch (statistic) {
    case Statistic::min: return Reduce::min;
    case Statistic::max: return Reduce::max;
    case Statistic::argmin: return Reduce::argmin;
    case Statistic::argmax: return Reduce::argmax;
    default: return Reduce::sum;
  }
}

Array along(const Array& array, Statistic statistic, std::optional<int> axis) {
  switch (statistic) {
    case Statistic::mean: return array.mean(axis);
    case Statistic::min: return array.min(axis);
    case Statistic::max: return array.max(axis);
    default: return array.sum(axis);
  }
}

}  // namespace

std::optional<Reduce> fused_reduction(const Options& options) {
  if (options.reductions.empty() || !options.reductions.front().output.empty()) return std::nullopt;
  return reduce_for(options.reductions.front().statistic);
}

Reducer::Reducer(const Options& options, const Device& device) : options_(options) {
  if (std::ranges::any_of(options.reductions, is_position, &Reduction::statistic))
    identity_ = device.compile("const identity = gpu.createPipeline(function (array) { return array; });");
}

Outputs Reducer::reduce(const Outputs& outputs, std::optional<int> grid_rank,
                        const std::set<std::string>& changed) const {
  const auto axes_of = [&](const std::string& name) { return changed.contains(name) ? std::nullopt : grid_rank; };
  Outputs reduced = outputs;
  if (!fused_reduction(options_)) {
    for (const auto& [output, statistic, name] : options_.reductions) {
      const Array* array = outputs.find(output);
      if (array == nullptr) {
        throw UsageError(
            fmt::format("--reduce names the output '{}', but the outputs are: {}", output, names_of(outputs.arrays)));
      }
      if (outputs.find(name) != nullptr) throw UsageError(fmt::format("--reduce gives '{}' a second time", name));
      reduced.arrays.emplace_back(name, reduce_array({output, *array}, statistic, axes_of(output)));
    }
    return reduced;
  }

  // Beside a returned value, a changed argument is as a rule a summary already, such as a histogram.
  const bool is_series = options_.stepping.every > 0;
  const bool spares_changed = !is_series && outputs.size() > changed.size();
  for (Outputs::Named& output : reduced.arrays) {
    if (spares_changed && changed.contains(output.first)) continue;
    output.second = reduce_array(output, options_.reductions.front().statistic, axes_of(output.first));
    if (spares_changed && outputs.size() == changed.size() + 1) output.first = "result";
  }
  return reduced;
}

Array Reducer::reduce_array(const Outputs::Named& output, Statistic statistic, std::optional<int> axes) const {
  Array array = output.second;
  const auto rank = static_cast<int>(array.shape().size());
  if (rank == 0) return array;
  const bool has_components = axes && *axes < rank;
  if (is_position(statistic)) {
    if (has_components || rank > 3) {
      throw Error(fmt::format("argmin and argmax need one number in each cell, and '{}' has {}", output.first,
                              array.shape().back()));
    }
    return identity_.run(Arguments::of(array), {.reduce = reduce_for(statistic)}).result();
  }
  if (!has_components) return along(array, statistic, std::nullopt);
  for (int i = 0; i < *axes; ++i) array = along(array, statistic, 0);
  return array;
}

}  // namespace kernelc::command
