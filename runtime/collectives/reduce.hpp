// Finishes a reduction, in a tree whose shape depends only on the number of values.
#pragma once

#include "collectives/lines.hpp"
#include "kernelc/plan.hpp"

namespace kernelc::runtime {

/// The element and the shape of a reduction's answer.
inline std::pair<Element, Shape> answer_type(Reduce kind, Element values, int whole_bits, int grid_rank) {
  if (gives_position(kind)) return {Element::i32, {grid_rank}};
  return {reduced_element(kind, values, whole_bits), {}};
}

/// For Lines::whole_bits. Floats whose sum is an i53 are whole, though of no known size.
int whole_bits_of_cells(Element cells, Element answer);

/// A kernel's results as one line, for a reduction whose answer has this type.
Lines all_cells(DeviceArray& values, Element answer);

/// One value; for argmin and argmax, the coordinates of a cell of the call's region, where value i is cell i's.
DeviceArray reduce(Engine& engine, Reduce kind, DeviceArray& values, const Call& call, int grid_rank,
                   Element answer = Element::f32);

/// The coordinates of the cell at a position in the call's region.
DeviceArray coordinates_of(Engine& engine, DeviceArray& position, const Call& call, int grid_rank);

}  // namespace kernelc::runtime
