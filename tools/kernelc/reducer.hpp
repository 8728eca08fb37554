// --reduce, for each output of a run.
#pragma once

#include <set>

#include "command_line.hpp"

namespace kernelc::command {

/// What a kernel's own shader can do for --reduce, if it returns one number. For a mean, that is the sum.
std::optional<Reduce> fused_reduction(const Options& options);

inline bool is_position(Statistic statistic) {
  return statistic == Statistic::argmin || statistic == Statistic::argmax;
}

/// Queues reductions of arrays that a run has made, and waits for nothing.
class Reducer {
 public:
  Reducer(const Options& options, const Device& device);

  /// With `grid_rank`, the axes past that many are a cell's components, and each is reduced on its own. `changed` names
  /// the outputs that are arguments, and so have no grid.
  [[nodiscard]] Outputs reduce(const Outputs& outputs, std::optional<int> grid_rank,
                               const std::set<std::string>& changed) const;

 private:
  [[nodiscard]] Array reduce_array(const Outputs::Named& output, Statistic statistic, std::optional<int> axes) const;

  const Options& options_;
  Kernel identity_;  ///< A pipeline that returns its argument, so that RunOptions::reduce can find a cell in any array.
};

}  // namespace kernelc::command
