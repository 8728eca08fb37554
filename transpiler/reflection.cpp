#include "kernelc/reflection.hpp"

#include <algorithm>

namespace kernelc {

namespace {

double rows_skipped(const Window& window, std::size_t stretch) {
  std::int64_t skipped = window.front().first;
  for (std::size_t i = 1; i <= stretch && i < window.size(); ++i) skipped += window[i].first - window[i - 1].end;
  return static_cast<double>(skipped);
}

double last_row(const Window& window, std::size_t stretch) {
  return static_cast<double>(stretch + 1 < window.size() ? window[stretch].end - 1 : max_elements);
}

}  // namespace

int Output::words() const { return std::max(components, 1) * static_cast<int>(info(element).bytes) / 4; }

double value_of(const Quantity& quantity, const Call& call) {
  switch (quantity.kind) {
    case Quantity::Kind::scalar: return call.arguments.at(quantity.input).values.at(quantity.axis);
    case Quantity::Kind::length: return static_cast<double>(call.arguments.at(quantity.input).shape.at(quantity.axis));
    case Quantity::Kind::output: return static_cast<double>(call.output.at(quantity.axis));
    case Quantity::Kind::origin: return static_cast<double>(call.origin.at(quantity.axis));
    case Quantity::Kind::extent: return static_cast<double>(call.extent.at(quantity.axis));
    case Quantity::Kind::first_cell: return static_cast<double>(call.first_cell);
    case Quantity::Kind::window_rows: return static_cast<double>(rows_in(call.arguments.at(quantity.input).window));
    case Quantity::Kind::last_row: return last_row(call.arguments.at(quantity.input).window, quantity.axis);
    case Quantity::Kind::rows_skipped: return rows_skipped(call.arguments.at(quantity.input).window, quantity.axis);
    default: throw InternalError("a quantity that the host supplies was looked for in the call");
  }
}

bool holds(const Ordering& ordering, const Call& call) {
  return value_of(ordering.index, call) + ordering.offset < value_of(ordering.length, call);
}

bool assumptions_hold(const Reflection& reflection, const Call& call) {
  const auto is_met = [&](const Assumption& assumption) {
    const double value = value_of(assumption.quantity, call);
    return assumption.low <= value && value <= assumption.high;
  };
  return std::ranges::all_of(reflection.assumptions, is_met) &&
         std::ranges::all_of(reflection.orderings, [&](const Ordering& ordering) { return holds(ordering, call); });
}

bool draws_random_numbers(const Reflection& reflection) {
  return std::ranges::any_of(reflection.uniforms,
                             [](const Uniform& uniform) { return uniform.source.kind == Quantity::Kind::seed; });
}

Extent group_counts(const Reflection& reflection, const Call& call) {
  const Extent& cells = call.extent;
  if (reflection.fixed_groups != 0) return {reflection.fixed_groups, 1, 1};
  if (reflection.cells_per_group != 0)
    return {divide_up(cells[0] * cells[1] * cells[2], reflection.cells_per_group), 1, 1};
  const auto& size = reflection.workgroup;
  return {divide_up(cells[0], size[0]), divide_up(cells[1], size[1]), divide_up(cells[2], size[2])};
}

}  // namespace kernelc
