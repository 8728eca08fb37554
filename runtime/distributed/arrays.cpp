// Split arrays: making them, and moving their elements.
#include <fmt/format.h>

#include <algorithm>

#include "arrays/queued.hpp"
#include "arrays/transfer.hpp"
#include "distributed/cluster.hpp"

namespace kernelc::runtime {

namespace {

std::int64_t first_axis(const Shape& shape) { return shape.empty() ? 1 : shape.front(); }

/// A double, since nothing has yet checked that the shape is sensible.
double bytes_in_row(Element element, const Shape& shape) {
  auto bytes = static_cast<double>(info(element).bytes);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) bytes *= static_cast<double>(shape[axis]);
  return bytes;
}

/// What a slab has of a slice of the whole array.
struct SlabPart {
  Slab slab;
  Slice slice;         ///< In the slab.
  std::size_t offset;  ///< Of its bytes, among those of the whole slice.
  std::size_t bytes;
};

std::vector<SlabPart> parts_of(const DeviceArray& array, const Slice& slice) {
  std::vector<SlabPart> parts;
  if (product(slice.size) == 0) return parts;
  // A stretch is cut by elements, and any other slice along the array's first axis.
  const std::optional<std::int64_t> start = start_of_stretch(array, slice);
  const Slice whole = start ? Slice::flat(*start, product(slice.size)) : slice;
  const std::size_t axis = start ? max_rank - 1 : max_rank - array.shape.size();
  const std::int64_t unit = start ? 1 : array.row_size();
  std::size_t offset = 0;
  for (const Slab& slab : array.split->slabs) {
    const std::int64_t first = std::max(whole.offset.at(axis), slab.first / unit);
    const std::int64_t end = std::min(whole.offset.at(axis) + whole.size.at(axis), (slab.first + slab.count) / unit);
    if (first >= end) continue;
    Slice own = whole;
    own.offset.at(axis) = first - slab.first / unit;
    own.size.at(axis) = end - first;
    parts.push_back({slab, own, offset, static_cast<std::size_t>(product(own.size)) * info(array.element).bytes});
    offset += parts.back().bytes;
  }
  return parts;
}

void queue_texel(DeviceState& device, DeviceArray& array, Element texel) {
  device.post([&array, texel](Engine& /*engine*/) {
    if (std::exchange(array.texel, texel) != texel) array.sampled.reset();
  });
}

}  // namespace

Slabs slabs_of(DeviceArray& array) {
  return array.split != nullptr ? array.split->slabs : Slabs{{.count = array.count(), .array = &array}};
}

void before_writing(DeviceArray& array) {
  if (array.split != nullptr) array.split->replicas.clear();
}

Slabs slabs_to_write(DeviceArray& array) {
  before_writing(array);
  return slabs_of(array);
}

bool Cluster::splits(Element element, const Shape& shape) const {
  if (std::ranges::count(shape, 0) != 0) return false;
  return is_spread() || members_.slabs_each(first_axis(shape), bytes_in_row(element, shape)) > 1;
}

std::shared_ptr<SplitArray> Cluster::allocate(DeviceArray& array, std::string_view what) {
  const auto refuse = [&](const std::string& why) {
    throw LimitError(fmt::format("{}, of {} with the shape [{}], {}", what, info(array.element).name,
                                 fmt::join(array.shape, ", "), why));
  };
  const std::int64_t rows = first_axis(array.shape);
  const double row_bytes = bytes_in_row(array.element, array.shape);
  if (row_bytes > static_cast<double>(members_.buffer_bytes())) {
    refuse(
        fmt::format("can be split only along its first axis, and each row needs {:.0f} bytes; this device's limit for "
                    "one buffer is {} bytes",
                    row_bytes, members_.buffer_bytes()));
  }
  const int processes = members_.ranks() != nullptr ? members_.count() : 1;
  if (const double bytes = row_bytes * static_cast<double>(rows) / processes; bytes > members_.room_bytes()) {
    refuse(fmt::format("needs {:.0f} bytes{}; the limit is the memory of the device and its host, {:.0f} bytes", bytes,
                       processes > 1 ? " on each rank" : "", members_.room_bytes()));
  }
  auto split = std::make_shared<SplitArray>();
  for (const auto& [member, own] : members_.cut(rows, members_.slabs_each(rows, row_bytes))) {
    Shape shape = array.shape;
    if (!shape.empty()) shape.front() = own.count();
    split->slabs.push_back(members_.make_slab(member, array.element, shape, own.first * array.row_size()));
  }
  array.split = split.get();
  return split;
}

std::shared_ptr<ArrayState> Cluster::new_array(Element element, Shape shape) const {
  return Access::state(Access::new_array(members_.device(0), element, std::move(shape), "an intermediate result"));
}

Rows Cluster::own_rows(const DeviceArray& array) const {
  Rows own;
  for (const Slab& slab : array.split->slabs) {
    if (slab.array == nullptr) continue;
    if (own.count() == 0) own.first = slab.first / array.row_size();
    own.end = (slab.first + slab.count) / array.row_size();
  }
  return own;
}

void Cluster::for_each_here(const Slabs& slabs, const std::function<void(DeviceState&, DeviceArray&)>& visit) const {
  for (const Slab& slab : slabs) {
    if (slab.array != nullptr) visit(*members_.device(slab.member), *slab.array);
  }
}

void Cluster::upload(DeviceArray& to, const Slice& slice, const HostRows& rows) {
  const std::lock_guard lock(mutex_);
  before_writing(to);
  for (const auto& [slab, own, offset, bytes] : parts_of(to, slice)) {
    if (slab.array != nullptr) queue_upload(*members_.device(slab.member), *slab.array, own, rows.part(offset, bytes));
  }
}

void Cluster::download(DeviceArray& from, const Slice& slice, const HostRows& rows, bool is_own) {
  const std::lock_guard lock(mutex_);
  // A run that failed in any slab has failed.
  for_each_here(from.split->slabs, [](DeviceState& device, DeviceArray& slab) {
    device.call([&](Engine& engine) { engine.faults.check(slab.taint); });
  });
  const bool is_shared = members_.ranks() != nullptr && !is_own;
  std::vector<std::byte> shared(is_shared ? rows.bytes() : 0);
  const HostRows target = is_shared ? HostRows::of(shared) : rows;
  std::vector<std::size_t> sizes(members_.count());
  for (const auto& [slab, own, offset, bytes] : parts_of(from, slice)) {
    sizes[slab.member] += bytes;
    if (slab.array != nullptr)
      wait_for_download(*members_.device(slab.member), *slab.array, own, target.part(offset, bytes));
  }
  if (!is_shared) return;
  members_.ranks()->all_gather(shared, sizes);
  rows.copy(HostRows::Direction::from_packed, 0, shared);
}

std::future<HostArray> Cluster::download_async(DeviceArray& from, const Slice& slice) {
  const std::lock_guard lock(mutex_);
  if (const Slabs& slabs = from.split->slabs; slabs.size() == 1 && members_.ranks() == nullptr)
    return queue_download(*members_.device(slabs.front().member), *slabs.front().array, slice);
  std::packaged_task task([&] {
    HostArray values(from.element, slice.shape(from.shape.size()));
    download(from, slice, HostRows::of(values.bytes()), /*is_own=*/false);
    return values;
  });
  task();
  std::future<HostArray> future = task.get_future();
  if (members_.ranks() == nullptr) return future;
  // A rank that has failed must not go on to the next exchange, while the others are still in this one.
  std::promise<HostArray> sound;
  sound.set_value(future.get());
  return sound.get_future();
}

void Cluster::copy(DeviceArray& from, const Slice& slice, DeviceArray& to, const Dims& offset) {
  const std::lock_guard lock(mutex_);
  const std::int64_t count = product(slice.size);
  if (count == 0) return;
  const std::optional<std::int64_t> source = start_of_stretch(from, slice);
  const std::optional<std::int64_t> target = start_of_stretch(to, {offset, slice.size});
  if (!source || !target || &from == &to) {
    std::vector<std::byte> bytes(static_cast<std::size_t>(count) * info(from.element).bytes);
    wait_for_download(*members_.device(0), from, slice, HostRows::of(bytes));
    return queue_upload(*members_.device(0), to, {offset, slice.size}, HostRows::of(bytes));
  }
  if (count == to.count()) forget_faults(to);
  std::vector<Move> moves;
  add_moves(moves, from.element, count, {slabs_of(from), *source}, {slabs_to_write(to), *target});
  std::vector<Job> jobs;
  jobs.reserve(moves.size());
  for (const Move& move : moves) jobs.push_back({.member = move.to.member, .before = {move}});
  perform_jobs(members_, std::move(jobs));
}

void Cluster::fill(DeviceArray& array, std::uint64_t pattern) {
  const std::lock_guard lock(mutex_);
  for_each_here(slabs_to_write(array), [pattern](DeviceState& device, DeviceArray& slab) {
    queue_write(device, slab, [pattern](Engine& engine, DeviceArray& to) {
      runtime::fill(engine, to, pattern);
      engine.buffer_of(to);  // The pager learns of its new buffer.
    });
  });
}

void Cluster::set_texel(DeviceArray& array, Element texel) {
  const std::lock_guard lock(mutex_);
  array.split->texel = texel;
  for_each_here(slabs_to_write(array),
                [texel](DeviceState& device, DeviceArray& slab) { queue_texel(device, slab, texel); });
}

void Cluster::wait_for(DeviceArray& array) { for_each_here(array.split->slabs, wait_for_contents); }

void Cluster::forget_faults(DeviceArray& array) {
  for_each_here(slabs_of(array), [](DeviceState& device, DeviceArray& slab) {
    device.post([&slab](Engine& /*engine*/) { slab.taint = nullptr; });
  });
}

Slabs Cluster::replicate(DeviceArray& array, const Window& window) {
  constexpr std::size_t most_replicas = 4;
  std::deque<SplitArray::Replica>& replicas = array.split->replicas;
  if (const auto found = std::ranges::find(replicas, window, &SplitArray::Replica::window); found != replicas.end())
    return found->copies;

  Shape shape = array.shape;
  if (!shape.empty()) shape.front() = rows_in(window);
  Slabs copies;
  for (int member = 0; member < members_.count(); ++member)
    copies.push_back(members_.make_slab(member, array.element, shape));
  for_each_here(copies, [&](DeviceState& device, DeviceArray& copy) { queue_texel(device, copy, array.split->texel); });
  std::vector<Job> jobs;
  std::int64_t position = 0;
  for (const Rows& rows : window) {
    const Slice stretch = Slice::flat(rows.first * array.row_size(), rows.count() * array.row_size());
    const std::int64_t count = stretch.size.back();
    if (const Ranks* ranks = members_.ranks()) {
      // One all-gather takes the place of a message for each pair of ranks.
      std::vector<std::byte> bytes(static_cast<std::size_t>(rows.count() * array.row_bytes()));
      download(array, stretch, HostRows::of(bytes), /*is_own=*/false);
      queue_upload(*members_.device(0), *copies[ranks->rank()].array, Slice::flat(position, count),
                   HostRows::of(bytes));
    } else {
      for (const Slab& copy : copies) {
        add_moves(jobs.emplace_back(Job{copy.member}).before, array.element, count,
                  {array.split->slabs, stretch.offset.back()}, {{copy}, position});
      }
    }
    position += count;
  }
  perform_jobs(members_, std::move(jobs));
  if (replicas.size() == most_replicas) replicas.pop_front();
  return replicas.emplace_back(SplitArray::Replica{window, std::move(copies)}).copies;
}

}  // namespace kernelc::runtime
