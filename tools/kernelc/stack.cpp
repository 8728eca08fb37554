#include "stack.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::command {
namespace {

HostArray as_doubles(const HostArray& array, std::size_t count) {
  if (array.element() == Element::f64) return array;
  HostArray doubles(Element::f64, array.shape());
  for (std::size_t i = 0; i < count; ++i) doubles.set(i, array.get(i));
  return doubles;
}

/// Puts a layer at `index` on the stack's first axis, and widens the stack if their element types differ.
void put_layer(HostArray layer, HostArray& stack, std::int64_t index) {
  const bool is_colour = layer.element() == Element::unorm8;
  if (layer.shape() != Shape(stack.shape().begin() + 1, stack.shape().end()) ||
      is_colour != (stack.element() == Element::unorm8)) {
    throw Error("cannot stack results whose shapes differ, or colours with numbers");
  }
  if (layer.element() != stack.element()) {  // Doubles hold the values of every other type.
    stack = as_doubles(stack, index * layer.size());
    layer = as_doubles(layer, layer.size());
  }
  std::ranges::copy(layer.bytes(), stack.bytes().subspan(index * layer.bytes().size()).begin());
}

/// The bytes of `array` in another shape. If that has more elements, each is repeated.
HostArray spread(const HostArray& array, const Shape& shape) {
  HostArray result(array.element(), shape);
  if (result.size() == array.size()) {
    std::ranges::copy(array.bytes(), result.bytes().begin());
    return result;
  }
  for (std::size_t i = 0; i < result.size(); ++i) result.set(i, array.get(i / (result.size() / array.size())));
  return result;
}

/// The bytes of `stacked` from one of its places on, in this shape.
HostArray places_from(const HostArray& stacked, std::int64_t first, Shape shape) {
  HostArray part(stacked.element(), std::move(shape));
  const std::size_t place_bytes = stacked.bytes().size() / stacked.shape().front();
  std::ranges::copy(stacked.bytes().subspan(first * place_bytes, part.bytes().size()), part.bytes().begin());
  return part;
}

}  // namespace

NamedArrays Stack::first_places(std::int64_t count) const {
  NamedArrays places;
  for (const auto& [name, array] : arrays_) {
    Shape shape = array.shape();
    shape.front() = count;
    places.emplace_back(name, places_from(array, 0, shape));
  }
  return places;
}

NamedArrays layers_at(const NamedArrays& stacked, std::int64_t index) {
  NamedArrays layers;
  for (const auto& [name, array] : stacked)
    layers.emplace_back(name, places_from(array, index, {array.shape().begin() + 1, array.shape().end()}));
  return layers;
}

void Stack::put(std::int64_t index, double key, const NamedArrays& layers) {
  key_.second.set(index, key);
  if (arrays_.empty()) {
    for (const auto& [name, layer] : layers) {
      Shape shape = layer.shape();
      shape.insert(shape.begin(), key_.second.shape().front());
      arrays_.emplace_back(name, HostArray(layer.element(), shape));
    }
  }
  if (!std::ranges::equal(layers, arrays_, {}, &NamedArrays::value_type::first, &NamedArrays::value_type::first))
    throw Error("cannot stack results whose outputs have different names");
  for (std::size_t i = 0; i < layers.size(); ++i) put_layer(layers[i].second, arrays_[i].second, index);
}

std::int64_t rows_of_run(const NamedShapes& outputs, bool is_reduced) {
  const NamedShapes::value_type* first = nullptr;
  for (const auto& output : outputs) {
    const auto& [name, shape] = output;
    if (shape.size() > (is_reduced ? 1 : 2)) {
      throw Error(
          fmt::format("a table has one or two axes, and the shape of '{}' is [{}]\nhelp: write it to .npz or .json",
                      name, fmt::join(shape, ", ")));
    }
    if (is_reduced || shape.empty()) continue;
    if (first == nullptr) first = &output;
    if (shape[0] == first->second[0]) continue;
    throw Error(
        fmt::format("a table's columns have one length, but '{}' has {} rows and '{}' has {}\n"
                    "help: choose with -o NAME=FILE, or write them all to .npz or .json",
                    first->first, first->second[0], name, shape[0]));
  }
  return first != nullptr ? first->second[0] : 1;
}

NamedArrays as_columns(const NamedArrays& arrays, bool is_stacked, bool is_reduced) {
  NamedShapes shapes;
  for (const auto& [name, array] : arrays)
    shapes.emplace_back(name, Shape(array.shape().begin() + (is_stacked ? 1 : 0), array.shape().end()));
  const std::int64_t runs = is_stacked ? arrays.front().second.shape().front() : 1;
  const std::int64_t rows = runs * rows_of_run(shapes, is_reduced);
  NamedArrays columns;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    Shape& shape = shapes[i].second;
    if (is_reduced || shape.empty()) shape.insert(shape.begin(), 1);
    shape.front() = rows;
    columns.emplace_back(arrays[i].first, spread(arrays[i].second, shape));
  }
  return columns;
}

}  // namespace kernelc::command
