#include "arrays/operations.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <cmath>

#include "arrays/queued.hpp"

namespace kernelc::runtime {

namespace {

bool is_sum(Collective operation) {
  return operation == Collective::sum || operation == Collective::mean || operation == Collective::cumsum;
}

Reduce reduction_for(Collective operation) {
  switch (operation) {
    case Collective::min: return Reduce::min;
    case Collective::max: return Reduce::max;
    case Collective::argmin: return Reduce::argmin;
    case Collective::argmax: return Reduce::argmax;
    default: return Reduce::sum;
  }
}

/// The lines that the operation works along. `shape` becomes its result's.
Lines lines_for(const Operation& operation, DeviceArray& array, Shape& shape) {
  Lines lines{.array = &array, .length = array.count()};
  lines.whole_bits = array.element == Element::f32 ? array.whole_bits().load() : 0;
  if (!operation.axis) return lines;
  const auto rank = std::ssize(array.shape);
  if (*operation.axis < -rank || *operation.axis >= rank) {
    throw ArgumentError(fmt::format("'{}' is given the axis {}, but an array of the shape [{}] has {}",
                                    name_of(operation.collective), *operation.axis, fmt::join(array.shape, ", "),
                                    rank == 0   ? "none"
                                    : rank == 1 ? "only the axis 0"
                                                : fmt::format("only the axes 0 to {}", rank - 1)));
  }
  const auto axis = static_cast<std::size_t>((*operation.axis + rank) % rank);
  lines.outer = product(std::span(array.shape).first(axis));
  lines.length = array.shape[axis];
  lines.step = product(std::span(array.shape).subspan(axis + 1));
  shape = array.shape;
  if (!keeps_shape(operation.collective)) shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  return lines;
}

/// The type of the values that an operation makes on its way, and that of its result.
std::pair<Element, Element> elements_for(const Operation& operation, DeviceArray& array, const Target& target) {
  const Collective collective = operation.collective;
  const bool holds_doubles = array.element == Element::f64 && array.whole_bits() == 0;
  const bool in_doubles = operation.precision == Precision::double_ || (holds_doubles && target.has_doubles());
  const Element real = in_doubles ? Element::f64 : Element::f32;
  Element values = reduced_element(is_sum(collective) ? Reduce::sum : Reduce::min, array.element, array.whole_bits());
  if (is_sum(collective) ? values != Element::i53 : array.element == Element::unorm8) values = real;
  if (collective == Collective::mean) return {values, real};
  return {values,
          collective == Collective::argsort || gives_position(reduction_for(collective)) ? Element::i32 : values};
}

}  // namespace

Fold fold_for(const Operation& operation, Element values) {
  return {reduction_for(operation.collective), values,
          operation.collective == Collective::mean ? nullptr : &operation.caller};
}

DeviceArray means_of(Engine& engine, DeviceArray& sums, std::int64_t count, std::int64_t terms, Element result) {
  const Operand divisor = terms <= max_elements ? Operand(terms) : Operand(static_cast<double>(terms));
  return run_library(engine, "divide", {count, result}, {sums, divisor});
}

DeviceArray compute(Engine& engine, const Operation& operation, const Lines& lines, Element values, Element result) {
  const Collective collective = operation.collective;
  const Fold fold = fold_for(operation, values);
  if (collective == Collective::cumsum) return running_totals(engine, lines, fold);
  if (keeps_shape(collective)) {
    std::optional<DeviceArray> widened;
    if (values != lines.array->element)
      widened = run_library(engine, "element", {lines.array->count(), values}, {lines.values()});
    const Lines rows = widened ? lines.in(*widened, lines.length) : lines;
    return collective == Collective::sort ? sort_rows(engine, rows) : argsort_rows(engine, rows);
  }
  DeviceArray folded = reduce_lines(engine, lines, fold);
  if (collective != Collective::mean) return folded;
  return means_of(engine, folded, lines.count(), lines.length, result);
}

Array apply(const Operation& operation, const Array& array) {
  const std::shared_ptr<DeviceState>& device = Access::state(array)->device;
  DeviceArray& source = *Access::state(array)->object;
  const std::string_view name = name_of(operation.collective);
  if (source.split == nullptr && source.count() > max_axis)
    throw LimitError(fmt::format("'{}' takes at most {} elements, and is given {}", name, max_axis, source.count()));
  Shape shape;
  const Lines lines = lines_for(operation, source, shape);
  const auto [values, element] = elements_for(operation, source, device->capabilities().target);
  Array result = Access::new_array(device, element, std::move(shape), "the result");
  Access::state(result)->object->is_plain = true;
  if (result.size() == 0) return result;
  if (lines.length == 0) {
    if (!is_sum(operation.collective))
      throw ArgumentError(fmt::format("'{}' needs at least one element, and is given none", name));
    result.fill(operation.collective == Collective::mean ? NAN : 0);
    return result;
  }

  DeviceArray* target = Access::state(result)->object;
  // An extreme and a sort hold some of the array's own values, so what is known of those still holds.
  if (!is_sum(operation.collective) && element == source.element) target->hold_numbers(source.whole_bits());
  if (element == Element::f32 && !is_sum(operation.collective) && info(source.element).is_integer)
    target->hold_numbers(static_cast<int>(8 * info(source.element).bytes));
  if (source.split != nullptr || target->split != nullptr) {
    device->splitter->operate(operation, lines, values, *target);
    return result;
  }
  device->post([operation, lines, values = values, target](Engine& engine) {
    engine.attempt({&target, 1},
                   [&] { target->replace_with(compute(engine, operation, lines, values, target->element)); });
  });
  return result;
}

void retype(const Array& array, Element element) {
  ArrayState& state = *Access::state(array);
  const Array other = Access::new_array(state.device, element, array.shape(), "the array");
  DeviceArray* target = Access::state(other)->object;
  target->is_plain = state.object->is_plain;
  if (element == Element::f32) target->hold_numbers(FLT_MANT_DIG);
  const Lines lines{.array = state.object, .length = target->count()};
  if (state.split || target->split != nullptr) {
    state.device->splitter->convert(lines, *target);
  } else {
    queue_write(*state.device, *target, [lines](Engine& engine, DeviceArray& to) {
      to.replace_with(run_library(engine, "element", {lines.length, to.element}, {lines.values()}));
    });
  }
  std::swap(state.object, Access::state(other)->object);
  std::swap(state.split, Access::state(other)->split);
}

}  // namespace kernelc::runtime

namespace kernelc {

Array Array::sum(std::optional<int> axis) const { return runtime::apply({Collective::sum, axis}, *this); }
Array Array::mean(std::optional<int> axis) const { return runtime::apply({Collective::mean, axis}, *this); }
Array Array::min(std::optional<int> axis) const { return runtime::apply({Collective::min, axis}, *this); }
Array Array::max(std::optional<int> axis) const { return runtime::apply({Collective::max, axis}, *this); }
Array Array::argmin(int axis) const { return runtime::apply({Collective::argmin, axis}, *this); }
Array Array::argmax(int axis) const { return runtime::apply({Collective::argmax, axis}, *this); }
Array Array::cumsum() const { return runtime::apply({Collective::cumsum, -1}, *this); }
Array Array::sort() const { return runtime::apply({Collective::sort, -1}, *this); }
Array Array::argsort() const { return runtime::apply({Collective::argsort, -1}, *this); }

}  // namespace kernelc
