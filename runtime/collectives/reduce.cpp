#include "collectives/reduce.hpp"

#include <cfloat>

namespace kernelc::runtime {

int whole_bits_of_cells(Element cells, Element answer) {
  return cells == Element::f32 && answer == Element::i53 ? FLT_MAX_EXP : 0;
}

Lines all_cells(DeviceArray& values, Element answer) {
  return {.array = &values, .length = values.count(), .whole_bits = whole_bits_of_cells(values.element, answer)};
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
