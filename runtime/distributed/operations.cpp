// Sums, extremes, running totals and sorts of split arrays.
#include "arrays/operations.hpp"

#include <fmt/format.h>

#include "collectives/reduce.hpp"
#include "distributed/batches.hpp"

namespace kernelc::runtime {

void Cluster::operate(const Operation& operation, const Lines& lines, Element values, DeviceArray& result) {
  const std::lock_guard lock(mutex_);
  const Work whole = [operation, values, element = result.element](Engine& engine, const Lines& own) {
    return compute(engine, operation, own, values, element);
  };
  const Collective collective = operation.collective;
  if (lines.outer > 1 || keeps_shape(collective)) {
    // A sort and a running total need room for results as wide as their values.
    const std::size_t widest =
        std::max(info(lines.array->element).bytes, keeps_shape(collective) ? info(result.element).bytes : 0);
    const std::int64_t size = lines.length * lines.step;
    if (size > max_axis || size * static_cast<std::int64_t>(widest) > members_.buffer_bytes()) {
      throw LimitError(
          fmt::format("'{}' needs each line in one buffer, and a line of {} elements is past the limit of {} bytes",
                      name_of(collective), size, members_.buffer_bytes()));
    }
    return map_lines(members_, lines, whole, result);
  }
  const Reduce kind = fold_for(operation, values).kind;
  if (gives_position(kind)) return upload_places(members_, winning_places(*this, lines, kind), result);

  const Work fold = [operation, values](Engine& engine, const Lines& own) {
    return reduce_lines(engine, own, fold_for(operation, values));
  };
  const Work mean = [fold, terms = lines.length, element = result.element](Engine& engine, const Lines& own) {
    DeviceArray sums = fold(engine, own);
    return means_of(engine, sums, own.count(), terms, element);
  };
  fold_long_lines(*this, lines, fold, values, collective == Collective::mean ? mean : fold, result);
}

void Cluster::convert(const Lines& lines, DeviceArray& to) {
  const std::lock_guard lock(mutex_);
  const Work work = [element = to.element](Engine& engine, const Lines& own) {
    return run_library(engine, "element", {own.outer, element}, {own.values()});
  };
  map_lines(members_, {.array = lines.array, .outer = lines.length}, work, to);
}

void Cluster::reduce(Reduce kind, DeviceArray& values, const Call& call, DeviceArray& answer) {
  const std::lock_guard lock(mutex_);
  const Lines all = all_cells(values, answer.element);
  if (gives_position(kind)) return upload_coordinates(members_, winning_places(*this, all, kind).front(), call, answer);
  const Work fold = folding({kind, answer.element});
  fold_long_lines(*this, all, fold, answer.element, fold, answer);
}

}  // namespace kernelc::runtime
