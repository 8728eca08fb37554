#include "elements.hpp"

#include <algorithm>
#include <cmath>

#include "kernelc/diagnostic.hpp"

namespace kernelc::command {
namespace {

void copy_values(const HostArray& from, std::size_t count, HostArray& to, std::size_t offset) {
  for (std::size_t i = 0; i < count; ++i) to.set(offset + i, from.get(i));
}

}  // namespace

HostArray as_floats_if_exact(const HostArray& result) {
  const Element element = result.element();
  if (element == Element::f32 || info(element).bytes < sizeof(float)) return result;
  HostArray floats(Element::f32, result.shape());
  for (std::size_t i = 0; i < result.size(); ++i) {
    const double value = result.get(i);
    if (static_cast<float>(value) != value && !std::isnan(value)) return result;
    floats.set(i, value);
  }
  return floats;
}

void put_layer(const HostArray& layer, HostArray& stack, std::int64_t index) {
  const bool is_colour = layer.element() == Element::unorm8;
  if (layer.shape() != Shape(stack.shape().begin() + 1, stack.shape().end()) ||
      is_colour != (stack.element() == Element::unorm8)) {
    throw Error("--sweep cannot stack results whose shapes differ, or colours with numbers");
  }
  if (layer.element() == stack.element()) {
    std::ranges::copy(layer.bytes(), stack.bytes().subspan(index * layer.bytes().size()).begin());
    return;
  }
  const std::size_t filled = index * layer.size();
  if (stack.element() != Element::f64) {  // It holds the values of every other type.
    HostArray doubles(Element::f64, stack.shape());
    copy_values(stack, filled, doubles, 0);
    stack = doubles;
  }
  copy_values(layer, layer.size(), stack, filled);
}

}  // namespace kernelc::command
