#include "collectives/reduce.hpp"

#include <cfloat>

namespace kernelc::runtime {

Lines all_cells(DeviceArray& values, Element answer) {
  const bool are_whole_floats = values.element == Element::f32 && answer == Element::i53;
  return {.array = &values, .length = values.count(), .whole_bits = are_whole_floats ? FLT_MAX_EXP : 0};
}

DeviceArray reduce(Engine& engine, Reduce kind, DeviceArray& values, const Call& call, int grid_rank, Element answer) {
  DeviceArray folded = reduce_lines(engine, all_cells(values, answer), {kind, answer});
  return gives_position(kind) ? coordinates_of(engine, folded, call, grid_rank) : std::move(folded);
}

DeviceArray coordinates_of(Engine& engine, DeviceArray& position, const Call& call, int grid_rank) {
  const Extent strides{1, call.extent[0], call.extent[0] * call.extent[1]};
  return run_library(engine, "coordinate", {grid_rank, Element::i32}, {position, strides, call.extent, call.origin});
}

}  // namespace kernelc::runtime
