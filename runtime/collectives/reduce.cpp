#include "collectives/reduce.hpp"

#include "collectives/library.hpp"

namespace kernelc::runtime {

namespace {

std::int64_t pairs_in(const DeviceArray& values) { return divide_up(values.count(), 2); }

/// Each thread reduces two values, until one is left.
DeviceArray by_pairs(Engine& engine, Reduce kind, DeviceArray& values, Element result) {
  const char* name = kind == Reduce::sum ? "pairSum" : (kind == Reduce::min ? "pairMin" : "pairMax");
  // Floats that are known to be whole must be added as such.
  const bool converts = values.element == Element::f32 && result == Element::i53;
  DeviceArray left = converts ? run_library(engine, "element", {values.count(), result}, {values})
                              : run_library(engine, name, {pairs_in(values), result}, {values});
  while (left.count() > 1) left = run_library(engine, name, {pairs_in(left), result}, {left});
  return left;
}

/// Only the positions advance, since a fragment shader with one word of output needs no second pass.
DeviceArray position_by_pairs(Engine& engine, Reduce kind, DeviceArray& values) {
  const Operand greatest(kind == Reduce::argmax ? 1 : 0, ScalarType::boolean);
  LibraryOptions options{pairs_in(values), Element::i32};
  if (values.element == Element::f64) options.precision = Precision::double_;
  DeviceArray left = run_library(engine, "firstRound", options, {values, greatest});
  while (left.count() > 1) {
    options.threads = pairs_in(left);
    left = run_library(engine, "laterRound", options, {values, greatest, left});
  }
  return left;
}

/// One value; for argmin and argmax, the position of one.
DeviceArray fold(Engine& engine, Reduce kind, DeviceArray& values, Element answer) {
  if (!gives_position(kind) && values.count() == 1) return run_library(engine, "element", {1, answer}, {values});
  const Element result = gives_position(kind) ? reduced_element(kind, values.element, 0) : answer;
  if (engine.capabilities.target.stage == Stage::compute)
    return run_library(engine, "element", {values.count(), result, kind}, {values});
  return gives_position(kind) ? position_by_pairs(engine, kind, values) : by_pairs(engine, kind, values, result);
}

/// The same for the least or greatest of doubles, which hold ids beside fractions even on a device that has no doubles.
/// They are compared as integers: by their high words, and then those that tie by their low words.
DeviceArray fold_doubles(Engine& engine, Reduce kind, DeviceArray& values) {
  const Operand words(values, Element::u32, {values.count(), 2});
  const Operand least(kind == Reduce::min || kind == Reduce::argmin ? 1 : 0, ScalarType::boolean);
  DeviceArray high = run_library(engine, "highKey", {values.count(), Element::i32}, {words, least});
  DeviceArray best = fold(engine, Reduce::max, high, Element::i32);
  DeviceArray low = run_library(engine, "lowKey", {values.count(), Element::i53}, {words, least, high, best});
  DeviceArray position = fold(engine, Reduce::argmax, low, Element::i32);
  if (gives_position(kind)) return position;
  return run_library(engine, "rowAt", {2, Element::u32}, {words, position});
}

}  // namespace

DeviceArray reduce(Engine& engine, Reduce kind, DeviceArray& values, const Call& call, int grid_rank, Element answer) {
  const bool compares_doubles = values.element == Element::f64 && kind != Reduce::sum;
  DeviceArray folded = compares_doubles && !engine.capabilities.target.has_doubles()
                           ? fold_doubles(engine, kind, values)
                           : fold(engine, kind, values, answer);
  return gives_position(kind) ? coordinates_of(engine, folded, call, grid_rank) : std::move(folded);
}

DeviceArray coordinates_of(Engine& engine, DeviceArray& position, const Call& call, int grid_rank) {
  const Extent strides{1, call.extent[0], call.extent[0] * call.extent[1]};
  return run_library(engine, "coordinate", {grid_rank, Element::i32}, {position, strides, call.extent, call.origin});
}

}  // namespace kernelc::runtime
