#include "run/constants.hpp"

#include <algorithm>
#include <span>

namespace kernelc::runtime {

namespace {

using Sizes = std::span<const std::int64_t>;

bool has_shape(const Constant& constant, Sizes shape) {
  if (shape.empty()) return constant.kind == Constant::Kind::number || constant.kind == Constant::Kind::boolean;
  return constant.kind == Constant::Kind::array && std::ssize(constant.items) == shape.front() &&
         std::ranges::all_of(constant.items, [&](const Constant& item) { return has_shape(item, shape.subspan(1)); });
}

void flatten(const Constant& constant, HostArray& array, std::size_t& next) {
  if (constant.kind != Constant::Kind::array) array.set(next++, constant.number);
  for (const Constant& item : constant.items) flatten(item, array, next);
}

}  // namespace

std::optional<HostArray> host_array_of(const Constant& constant, Element floats) {
  Shape shape;
  Element element = floats;
  for (const Constant* list = &constant; list->kind == Constant::Kind::array; list = list->items.data()) {
    shape.push_back(std::ssize(list->items));
    element = list->element.value_or(floats);
    if (list->items.empty()) break;
  }
  if (!has_shape(constant, shape)) return std::nullopt;
  HostArray array(element, shape);
  std::size_t next = 0;
  flatten(constant, array, next);
  return array;
}

}  // namespace kernelc::runtime
