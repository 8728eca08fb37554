// Operations along an axis of a split array. They take it in batches, each of which is copied to a buffer of its own
// and goes through the same code as a whole array does.
//
// A line that crosses slabs is cut into blocks whose size is a power of two. In the tree in which floats are added,
// such a block is a whole branch. So a sum has the same bits wherever the slabs end.
#include "arrays/operations.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "arrays/queued.hpp"
#include "collectives/reduce.hpp"
#include "distributed/cluster.hpp"

namespace kernelc::runtime {

namespace {

/// With results of eight bytes, a batch still fits in the smallest buffer that a device may have.
constexpr std::int64_t batch_elements = std::int64_t{1} << 22;
/// A block that lies in two slabs goes to the member with its start, so blocks are kept small.
constexpr std::int64_t block_elements = std::int64_t{1} << 16;

/// What to make of a batch, on its device's thread.
using Work = std::function<DeviceArray(Engine&, const Lines&)>;

/// Adds a job that works on a copy of `lines.outer` groups of lines from `first` on, and that gives `count` results.
void add_batch(std::vector<Job>& jobs, const Members& members, Lines lines, std::int64_t first, const Work& work,
               DeviceArray& results, std::int64_t first_result, std::int64_t count) {
  const Slabs slabs = slabs_of(*lines.array);
  Job job{std::prev(std::ranges::upper_bound(slabs, first, {}, &Slab::first))->member};
  const std::int64_t size = lines.count() * lines.length;
  const Slabs batch{members.make_slab(job.member, lines.array->element, {size})};
  const Slabs made{members.make_slab(job.member, results.element, {count})};
  add_moves(job.before, lines.array->element, size, {slabs, first}, {batch, 0});
  add_moves(job.after, results.element, count, {made, 0}, {slabs_to_write(results), first_result});
  lines.array = batch.front().array;
  job.queue = [&members, lines, work, target = made.front()] {
    queue_write(*members.device(target.member), *target.array,
                [lines, work](Engine& engine, DeviceArray& to) { to.replace_with(work(engine, lines)); });
  };
  jobs.push_back(std::move(job));
}

/// Cuts `units` of so many elements each into batches, which end where a slab does or just after.
std::vector<Rows> batches_of(DeviceArray& array, std::int64_t units, std::int64_t unit_size) {
  const std::int64_t each = std::max<std::int64_t>(1, batch_elements / unit_size);
  std::vector<Rows> batches;
  for (const Slab& slab : slabs_of(array)) {
    const std::int64_t end = std::min(units, divide_up(slab.first + slab.count, unit_size));
    for (std::int64_t first = divide_up(slab.first, unit_size); first < end; first += each)
      batches.push_back({first, std::min(end, first + each)});
  }
  return batches;
}

/// For work that takes whole lines, and gives as many results for each.
void map_lines(const Members& members, const Lines& lines, const Work& work, DeviceArray& results) {
  const std::int64_t size = lines.length * lines.step;
  const std::int64_t each = results.count() / lines.outer;
  std::vector<Job> jobs;
  for (const Rows& batch : batches_of(*lines.array, lines.outer, size)) {
    Lines part = lines;
    part.outer = batch.count();
    add_batch(jobs, members, part, batch.first * size, work, results, batch.first * each, batch.count() * each);
  }
  perform_jobs(members, std::move(jobs));
}

/// Folds the first axis, or all the elements, by blocks, and then those results likewise. `finish` takes the last few.
void fold_long_lines(const Cluster& cluster, const Lines& lines, const Work& fold, Element values, const Work& finish,
                     DeviceArray& results) {
  const std::int64_t most = std::min(block_elements, slabs_of(*lines.array).front().count) / lines.step;
  const auto block = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(std::max<std::int64_t>(most, 2)));
  if (lines.length <= block) return map_lines(cluster.members(), lines, finish, results);

  const std::int64_t whole_blocks = lines.length / block;
  const std::int64_t blocks = divide_up(lines.length, block);
  const auto partials = cluster.new_array(values, {blocks, lines.step});
  std::vector<Job> jobs;
  const auto add = [&](Rows batch, std::int64_t length) {
    add_batch(jobs, cluster.members(), {lines.array, batch.count(), length, lines.step, lines.whole_bits},
              batch.first * block * lines.step, fold, *partials->object, batch.first * lines.step,
              batch.count() * lines.step);
  };
  for (const Rows& batch : batches_of(*lines.array, whole_blocks, block * lines.step)) add(batch, block);
  if (blocks > whole_blocks) add({whole_blocks, blocks}, lines.length % block);
  perform_jobs(cluster.members(), std::move(jobs));
  fold_long_lines(cluster, lines.in(*partials->object, blocks), fold, values, finish, results);
}

/// For argmin and argmax along the first axis, or among all the elements. The host chooses among the batches' winners,
/// since a place may be past what a shader can count.
std::vector<std::int64_t> winning_places(const Cluster& cluster, const Lines& lines, Reduce kind) {
  const bool wants_least = kind == Reduce::argmin;
  const Fold extreme{wants_least ? Reduce::min : Reduce::max, reduced_element(Reduce::min, lines.array->element, 0)};
  const std::vector<Rows> batches = batches_of(*lines.array, lines.length, lines.step);
  const auto of_each_batch = [&](const Fold& fold, Element element) {
    const auto results = cluster.new_array(element, {std::ssize(batches), lines.step});
    std::vector<Job> jobs;
    for (const Rows& batch : batches) {
      add_batch(
          jobs, cluster.members(), lines.in(*lines.array, batch.count()), batch.first * lines.step,
          [fold](Engine& engine, const Lines& own) { return reduce_lines(engine, own, fold); }, *results->object,
          std::ssize(jobs) * lines.step, lines.step);
    }
    perform_jobs(cluster.members(), std::move(jobs));
    return Access::array(results).download();
  };
  const HostArray extremes = of_each_batch(extreme, extreme.result);
  const HostArray places = of_each_batch({kind}, Element::i32);

  std::vector<std::int64_t> winners;
  for (std::int64_t line = 0; line < lines.step; ++line) {
    std::int64_t best = 0;
    for (std::int64_t batch = 1; batch < std::ssize(batches); ++batch) {
      const double held = extremes.get(best * lines.step + line);
      const double other = extremes.get(batch * lines.step + line);
      if (!std::isnan(held) && (std::isnan(other) || (wants_least ? other < held : other > held))) best = batch;
    }
    winners.push_back(batches[best].first + static_cast<std::int64_t>(places.get(best * lines.step + line)));
  }
  return winners;
}

void upload_places(const Members& members, const std::vector<std::int64_t>& places, DeviceArray& to) {
  const std::vector<std::int32_t> words(places.begin(), places.end());
  queue_upload(*members.device(0), to, to.whole(), HostRows::of(std::as_bytes(std::span(words))));
}

}  // namespace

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

void Cluster::reduce(Reduce kind, DeviceArray& values, const Call& call, int grid_rank, DeviceArray& answer) {
  const std::lock_guard lock(mutex_);
  forget_faults(answer);
  const Lines all = all_cells(values, answer.element);
  if (!gives_position(kind)) {
    const Work fold = [how = Fold{kind, answer.element}](Engine& engine, const Lines& own) {
      return reduce_lines(engine, own, how);
    };
    return fold_long_lines(*this, all, fold, answer.element, fold, answer);
  }
  std::int64_t position = winning_places(*this, all, kind).front();
  std::vector<std::int64_t> coordinates;
  for (int axis = 0; axis < grid_rank; position /= call.extent.at(axis++))
    coordinates.push_back(call.origin.at(axis) + position % call.extent.at(axis));
  upload_places(members_, coordinates, answer);
}

}  // namespace kernelc::runtime
