#include "arrays/rows.hpp"

#include <fmt/format.h>

#include <cmath>

#include "arrays/queued.hpp"

namespace kernelc::runtime {

namespace {

DeviceArray& object_of(const Row& row) { return *Access::state(row.array)->object; }

Shape shape_of(const Row& row) {
  const Shape& whole = row.array.shape();
  return {whole.begin() + std::min(std::ssize(row.indices), std::ssize(whole)), whole.end()};
}

Slice slice_of(const Row& row) {
  Shape offset = row.indices;
  offset.resize(row.array.shape().size());
  return {dims_of(offset, 0), dims_of(shape_of(row))};
}

/// A new array, of whose contents the same is known as of the model's.
Array array_like(const Row& model, Shape shape) {
  Array array =
      Access::new_array(Access::state(model.array)->device, model.array.element(), std::move(shape), "a copy");
  Access::state(array)->object->inherit_from(object_of(model));
  return array;
}

}  // namespace

Array copy_of(const Row& row) {
  Array copy = array_like(row, shape_of(row));
  copy_row(row, {copy});
  return copy;
}

Array stack(const std::vector<Row>& rows) {
  Shape shape = shape_of(rows.front());
  shape.insert(shape.begin(), std::ssize(rows));
  Array whole = array_like(rows.front(), std::move(shape));
  for (std::int64_t i = 0; i < std::ssize(rows); ++i) copy_row(rows[i], {whole, {i}});
  return whole;
}

void copy_row(const Row& from, const Row& to) {
  DeviceArray* source = &object_of(from);
  DeviceArray* target = &object_of(to);
  // What is known of the target must hold for its old elements and for its new ones.
  const int old_bits = target->whole_bits();
  const int new_bits = source->whole_bits();
  target->whole_bits() = old_bits != 0 && new_bits != 0 ? std::max(old_bits, new_bits) : 0;
  if (target->booleans() != source->booleans()) target->booleans() = Booleans::some;
  queue_copy(*Access::state(to.array)->device, *source, slice_of(from), *target, slice_of(to).offset);
}

void fill_row(const Row& row, double value) {
  const Element element = row.array.element();
  if (!holds(element, value))
    throw ArgumentError(fmt::format("this array is of {}, which cannot hold {}", info(element).name, value));
  if (row.indices.empty()) return Array(row.array).fill(value);
  HostArray values(element, shape_of(row));
  for (std::size_t i = 0; i < values.size(); ++i) values.set(i, value);
  const Array numbers = Access::device(Access::state(row.array)->device).upload(values);
  if (const int bits = object_of(row).whole_bits(); value == std::trunc(value) && std::abs(value) <= std::exp2(bits))
    Access::state(numbers)->object->whole_bits() = bits;
  copy_row({numbers}, row);
}

}  // namespace kernelc::runtime
