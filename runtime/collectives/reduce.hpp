// Finishes a reduction, in a tree whose shape depends only on the number of values.
#pragma once

#include "device/engine.hpp"

namespace kernelc::runtime {

constexpr bool gives_position(Reduce kind) { return kind == Reduce::argmin || kind == Reduce::argmax; }

/// The type of a sum, a minimum or a maximum.
constexpr Element reduced_element(Reduce kind, Element values, int whole_bits) {
  const bool are_whole = info(values).is_integer || (values == Element::f32 && whole_bits != 0);
  if (kind == Reduce::sum && are_whole) return Element::i53;
  // Doubles with whole_bits hold ids beside floats, so their sum is a float, which every back end can make.
  if (kind == Reduce::sum && whole_bits != 0) return Element::f32;
  return info(values).bytes >= 4 ? values : Element::f32;
}

/// The element and the shape of a reduction's answer.
inline std::pair<Element, Shape> answer_type(Reduce kind, Element values, int whole_bits, int grid_rank) {
  if (gives_position(kind)) return {Element::i32, {grid_rank}};
  return {reduced_element(kind, values, whole_bits), {}};
}

/// One value; for argmin and argmax, the coordinates of a cell of the call's region. `positions` says which cell each
/// value came from; if it is null, value i is cell i's.
DeviceArray reduce(Engine& engine, Reduce kind, DeviceArray& values, DeviceArray* positions, const Call& call,
                   int grid_rank, Element answer = Element::f32);

}  // namespace kernelc::runtime
