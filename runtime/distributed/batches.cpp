#include "distributed/batches.hpp"

#include <bit>
#include <cmath>

#include "arrays/queued.hpp"
#include "arrays/transfer.hpp"

namespace kernelc::runtime {

namespace {

/// With results of eight bytes, a batch still fits in the smallest buffer that a device may have.
constexpr std::int64_t batch_elements = std::int64_t{1} << 22;
/// A block that lies in two slabs goes to the member with its start, so blocks are kept small.
constexpr std::int64_t block_elements = std::int64_t{1} << 16;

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

/// Gives a job that gathers the batch into a new array, and a batch of that array, which the job's moves keep alive.
std::pair<Job, Batch> gather_batch(const Members& members, const Batch& batch) {
  const Slabs slabs = slabs_of(*batch.lines.array);
  const Element element = batch.lines.array->element;
  const std::int64_t size = batch.lines.count() * batch.lines.length;
  Job job{slab_at(slabs, batch.first).member};
  const Slabs copy{members.make_slab(job.member, element, {size})};
  add_moves(job.before, element, size, {slabs, batch.first}, {copy, 0});
  Lines lines = batch.lines;
  lines.array = copy.front().array;
  return {std::move(job), Batch{lines}};
}

}  // namespace

Work folding(const Fold& fold) {
  return [fold](Engine& engine, const Lines& lines) { return reduce_lines(engine, lines, fold); };
}

Job job_for_batch(const Members& members, const Batch& batch, const Work& work, const Results& results) {
  auto [job, copy] = gather_batch(members, batch);
  add_work(job, members, copy, work, results);
  return std::move(job);
}

void add_work(Job& job, const Members& members, const Batch& batch, const Work& work, const Results& results) {
  const Slabs made{members.make_slab(job.member, results.array.element, {results.count})};
  add_moves(job.after, results.array.element, results.count, {made, 0}, {slabs_to_write(results.array), results.first});
  const auto perform = [batch, work](Engine& engine, DeviceArray& to) {
    Lines lines = batch.lines;
    const std::int64_t size = lines.count() * lines.length;
    DeviceArray part(lines.array->element, {size});
    if (size < lines.array->count()) {
      copy_slice(engine, *lines.array, Slice::flat(batch.first, size), part, {});
      lines.array = &part;
    }
    to.replace_with(work(engine, lines));
  };
  job.steps.emplace_back([&members, perform, target = made.front()] {
    queue_write(*members.device(target.member), *target.array, perform);
  });
}

void map_lines(const Members& members, const Lines& lines, const Work& work, DeviceArray& results) {
  const std::int64_t size = lines.length * lines.step;
  const std::int64_t each = results.count() / lines.outer;
  std::vector<Job> jobs;
  for (const Rows& groups : batches_of(*lines.array, lines.outer, size)) {
    Batch batch{lines, groups.first * size};
    batch.lines.outer = groups.count();
    jobs.push_back(job_for_batch(members, batch, work, {results, groups.first * each, groups.count() * each}));
  }
  perform_jobs(members, std::move(jobs));
}

void fold_long_lines(const Cluster& cluster, const Lines& lines, const Work& fold, Element values, const Work& finish,
                     DeviceArray& results) {
  const std::int64_t most = std::min(block_elements, slabs_of(*lines.array).front().count) / lines.step;
  const auto block = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(std::max<std::int64_t>(most, 2)));
  if (lines.length <= block) return map_lines(cluster.members(), lines, finish, results);

  const std::int64_t whole_blocks = lines.length / block;
  const std::int64_t blocks = divide_up(lines.length, block);
  const auto partials = cluster.new_array(values, {blocks, lines.step});
  std::vector<Job> jobs;
  const auto add = [&](Rows own, std::int64_t length) {
    const Batch batch{{lines.array, own.count(), length, lines.step, lines.whole_bits}, own.first * block * lines.step};
    jobs.push_back(job_for_batch(cluster.members(), batch, fold,
                                 {*partials->object, own.first * lines.step, own.count() * lines.step}));
  };
  for (const Rows& own : batches_of(*lines.array, whole_blocks, block * lines.step)) add(own, block);
  if (blocks > whole_blocks) add({whole_blocks, blocks}, lines.length % block);
  perform_jobs(cluster.members(), std::move(jobs));
  fold_long_lines(cluster, lines.in(*partials->object, blocks), fold, values, finish, results);
}

Winners::Winners(const Cluster& cluster, Reduce kind, Element values, std::int64_t lines,
                 std::vector<std::int64_t> starts)
    : members_(cluster.members()),
      kind_(kind),
      lines_(lines),
      starts_(std::move(starts)),
      extremes_(cluster.new_array(reduced_element(Reduce::min, values, 0), {std::ssize(starts_), lines})),
      places_(cluster.new_array(Element::i32, {std::ssize(starts_), lines})) {}

void Winners::add_part(Job& job, const Batch& batch, std::int64_t part) const {
  const Fold extreme{kind_ == Reduce::argmin ? Reduce::min : Reduce::max, extremes_->object->element};
  add_work(job, members_, batch, folding(extreme), {*extremes_->object, part * lines_, lines_});
  add_work(job, members_, batch, folding({kind_}), {*places_->object, part * lines_, lines_});
}

std::vector<std::int64_t> Winners::places() const {
  const HostArray extremes = Access::array(extremes_).download();
  const HostArray places = Access::array(places_).download();
  std::vector<std::int64_t> winners;
  for (std::int64_t line = 0; line < lines_; ++line) {
    // The first of equal values wins, and so does the first NaN.
    std::int64_t best = 0;
    for (std::int64_t part = 1; part < std::ssize(starts_); ++part) {
      const double held = extremes.get(best * lines_ + line);
      const double other = extremes.get(part * lines_ + line);
      if (!std::isnan(held) && (std::isnan(other) || (kind_ == Reduce::argmin ? other < held : other > held)))
        best = part;
    }
    winners.push_back(starts_[best] + static_cast<std::int64_t>(places.get(best * lines_ + line)));
  }
  return winners;
}

std::vector<std::int64_t> winning_places(const Cluster& cluster, const Lines& lines, Reduce kind) {
  const std::vector<Rows> parts = batches_of(*lines.array, lines.length, lines.step);
  std::vector<std::int64_t> starts(parts.size());
  std::ranges::transform(parts, starts.begin(), &Rows::first);
  const Winners winners(cluster, kind, lines.array->element, lines.step, std::move(starts));
  std::vector<Job> jobs;
  for (const Rows& part : parts) {
    auto [job, copy] = gather_batch(cluster.members(), {lines.in(*lines.array, part.count()), part.first * lines.step});
    winners.add_part(job, copy, std::ssize(jobs));
    jobs.push_back(std::move(job));
  }
  perform_jobs(cluster.members(), std::move(jobs));
  return winners.places();
}

void upload_places(const Members& members, const std::vector<std::int64_t>& places, DeviceArray& to) {
  const std::vector<std::int32_t> words(places.begin(), places.end());
  queue_upload(*members.device(0), to, to.whole(), HostRows::of(std::as_bytes(std::span(words))));
}

void upload_coordinates(const Members& members, std::int64_t position, const Call& call, DeviceArray& to) {
  std::vector<std::int64_t> coordinates;
  for (int axis = 0; axis < to.count(); position /= call.extent.at(axis++))
    coordinates.push_back(call.origin.at(axis) + position % call.extent.at(axis));
  upload_places(members, coordinates, to);
}

}  // namespace kernelc::runtime
