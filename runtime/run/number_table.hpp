// The arrays that a pipeline's function makes on the host, on their way to the device and back.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <vector>

#include "kernelc/host_array.hpp"

namespace kernelc::runtime {

/// A pipeline's number, or its nested lists of numbers whose rows are equally long.
struct NumberTable {
  static std::optional<NumberTable> of(const Constant& constant) {
    NumberTable table;
    for (const Constant* list = &constant; list->kind == Constant::Kind::array; list = list->items.data()) {
      table.shape.push_back(std::ssize(list->items));
      if (list->items.empty()) break;
    }
    return table.add(constant, 0) ? std::optional(std::move(table)) : std::nullopt;
  }

  bool add(const Constant& item, std::size_t axis) {
    if (axis == shape.size()) {
      values.push_back(item.number);
      booleans.push_back(item.kind == Constant::Kind::boolean);
      return item.kind == Constant::Kind::number || item.kind == Constant::Kind::boolean;
    }
    if (axis + 1 == shape.size()) row_elements.insert(item.element.value_or(Element::f64));
    return item.kind == Constant::Kind::array && std::ssize(item.items) == shape[axis] &&
           std::ranges::all_of(item.items, [&](const Constant& inner) { return add(inner, axis + 1); });
  }

  /// Plain rows, and typed rows of several types, are doubles.
  [[nodiscard]] Element element() const { return row_elements.size() == 1 ? *row_elements.begin() : Element::f64; }

  [[nodiscard]] HostArray as(Element element) const {
    HostArray array(element, shape);
    for (std::size_t i = 0; i < values.size(); ++i) array.set(i, values[i]);
    array.mark_booleans(booleans);
    return array;
  }

  /// Puts into `constant` the numbers that differ between its two copies. The others keep the digits that a copy lost.
  static void take_changes(Constant& constant, const HostArray& before, const HostArray& after, std::size_t first = 0) {
    for (std::size_t i = 0; i < constant.items.size(); ++i)
      take_changes(constant.items[i], before, after, first * constant.items.size() + i);
    if (constant.kind == Constant::Kind::array) return;
    const std::size_t bytes = info(after.element()).bytes;
    if (!std::ranges::equal(before.bytes().subspan(first * bytes, bytes), after.bytes().subspan(first * bytes, bytes)))
      constant = constant.kind == Constant::Kind::boolean ? Constant::of(after.get(first) != 0)
                                                          : Constant::of(after.get(first));
  }

  Shape shape;
  std::vector<double> values;
  std::vector<bool> booleans;
  std::set<Element> row_elements;
};

}  // namespace kernelc::runtime
