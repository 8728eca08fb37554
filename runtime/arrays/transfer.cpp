// A driver moves only stretches of whole words. A slice that is made of few such stretches goes through it, and a
// kernel splices any other.
#include "arrays/transfer.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <future>
#include <optional>

#include "collectives/library.hpp"

namespace kernelc::runtime {

namespace {

constexpr auto word = static_cast<std::int64_t>(word_bytes);

/// Where a slice lies in its array, in bytes.
struct Placement {
  Placement(const DeviceArray& array, const Dims& offset) {
    const Dims shape = dims_of(array.shape);
    auto step = static_cast<std::int64_t>(info(array.element).bytes);
    for (std::size_t axis = max_rank; axis-- > 0;) {
      strides.at(axis) = step;
      start += offset.at(axis) * step;
      step *= shape.at(axis);
    }
  }

  [[nodiscard]] std::int64_t at(const Dims& index) const {
    return std::inner_product(index.begin(), index.end(), strides.begin(), start);
  }

  /// One past the last byte of a slice of this size.
  [[nodiscard]] std::int64_t end(const Dims& size) const {
    return at({size[0] - 1, size[1] - 1, size[2] - 1, size[3]});
  }

  /// Whether a slice of this size is one stretch that starts on a word.
  [[nodiscard]] bool is_stretch(const Dims& size) const {
    return end(size) - start == product(size) * strides.back() && start % word == 0;
  }

  Dims strides{};
  std::int64_t start = 0;
};

/// A slice as equal stretches of bytes that are unbroken in both arrays.
struct Stretches {
  Stretches(const Dims& size, const Placement& from, const Placement& to) : counts(size), bytes(from.strides.back()) {
    for (std::size_t axis = max_rank; axis-- > 0;) {
      if (size.at(axis) > 1 && (from.strides.at(axis) != bytes || to.strides.at(axis) != bytes)) break;
      bytes *= std::exchange(counts.at(axis), 1);
    }
    for (std::size_t axis = 0; axis < max_rank; ++axis) {
      if (counts.at(axis) > 1) aligned = aligned && (from.strides.at(axis) | to.strides.at(axis)) % word == 0;
    }
    aligned = aligned && (from.start | to.start) % word == 0;
  }

  /// Where stretch number `stretch` starts, in elements from the slice's corner.
  [[nodiscard]] Dims index_of(std::int64_t stretch) const {
    Dims index{};
    for (std::size_t axis = max_rank; axis-- > 0; stretch /= counts.at(axis))
      index.at(axis) = stretch % counts.at(axis);
    return index;
  }

  Dims counts;
  std::int64_t bytes;
  bool aligned = true;  ///< Each stretch starts on a word.
};

/// Remakes every word of `to` from the slice's first to its last.
void splice(Engine& engine, DeviceArray& from, const Slice& slice, DeviceArray& to, const Dims& offset) {
  // The kernel sees unsigned parts of at most a word, so a double is two along the last axis.
  const auto element_bytes = static_cast<std::int64_t>(info(to.element).bytes);
  const std::int64_t part_bytes = std::min(element_bytes, word);
  const Element part = part_bytes == word ? Element::u32 : (part_bytes == 2 ? Element::u16 : Element::u8);
  const auto in_parts = [&](Dims dims) {
    dims.back() *= element_bytes / part_bytes;
    return Operand(dims);
  };
  const auto as_parts = [&](DeviceArray& array) {
    return Operand(array, part, {static_cast<std::int64_t>(array.bytes()) / part_bytes});
  };

  const Placement target(to, offset);
  const std::int64_t first = target.start / word;
  const std::int64_t words = divide_up(target.end(slice.size), word) - first;
  DeviceArray spliced = run_library(engine, "splice", {words, Element::u32},
                                    {as_parts(to), in_parts(to.frame_of({offset, slice.size})), in_parts(offset),
                                     as_parts(from), in_parts(from.frame_of(slice)), in_parts(slice.offset),
                                     in_parts(slice.size), first, word / part_bytes, 8 * part_bytes});
  engine.driver->copy(engine.buffer_of(spliced), 0, engine.buffer_of(to), first * word, words * word);
}

/// The slice as one stretch that starts on a word: in the array itself, or else packed into `spare`.
std::pair<Buffer*, std::size_t> as_stretch(Engine& engine, DeviceArray& from, const Slice& slice,
                                           std::optional<DeviceArray>& spare) {
  if (const Placement place(from, slice.offset); place.is_stretch(slice.size))
    return {&engine.buffer_of(from), place.start};
  copy_slice(engine, from, slice, spare.emplace(from.element, slice.shape()), {});
  return {&engine.buffer_of(*spare), 0};
}

/// Takes a download from its staging buffer to its caller. A large one is copied by a thread of its own: filling new
/// pages takes as long as hundreds of runs, and the device would go without them.
class Delivery final : public Readback {
 public:
  using Promise = std::shared_ptr<std::promise<HostArray>>;

  Delivery(Faults& faults, Taint taint, std::shared_ptr<Readback> staging, HostArray values, Promise promise)
      : faults_(faults),
        taint_(std::move(taint)),
        staging_(std::move(staging)),
        values_(std::move(values)),
        promise_(std::move(promise)) {}

  bool ready() override {
    if (!has_started_ && staging_->ready()) start();
    return has_started_ &&
           (!copying_.valid() || copying_.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
  }

  /// The bytes go to the promise, and so does any error.
  std::span<std::byte> wait() override {
    if (!has_started_) start();
    if (copying_.valid()) copying_.wait();
    return {};
  }

 private:
  void start() try {
    constexpr std::size_t least_for_a_thread = std::size_t{256} << 10;
    has_started_ = true;
    faults_.check(taint_);
    const auto copy = [this, bytes = staging_->wait()] {
      std::memcpy(values_.bytes().data(), bytes.data(), values_.bytes().size());
      promise_->set_value(std::move(values_));
    };
    if (values_.bytes().size() < least_for_a_thread) return copy();
    copying_ = std::async(std::launch::async, copy);
  } catch (...) {
    promise_->set_exception(std::current_exception());
  }

  Faults& faults_;
  Taint taint_;
  std::shared_ptr<Readback> staging_;
  HostArray values_;
  Promise promise_;
  bool has_started_ = false;
  std::future<void> copying_;  ///< Last, since its task uses the other members.
};

}  // namespace

std::optional<std::int64_t> start_of_stretch(const DeviceArray& array, const Slice& slice) {
  const Placement place(array, slice.offset);
  const std::int64_t element_bytes = place.strides.back();
  if (place.end(slice.size) - place.start != product(slice.size) * element_bytes) return std::nullopt;
  return place.start / element_bytes;
}

void upload(Engine& engine, DeviceArray& to, const Slice& slice, const HostRows& rows) {
  if (rows.bytes() == 0) return;
  const Placement place(to, slice.offset);
  // A last part of a word may spill only into the array's padding.
  if (place.is_stretch(slice.size) && (rows.bytes() % word_bytes == 0 || place.start + rows.bytes() == to.bytes())) {
    write_bytes(engine, engine.buffer_of(to), place.start, rows);
    if (rows.bytes() == to.bytes()) to.taint = nullptr;
    to.mark_written(slice);
    return;
  }
  DeviceArray packed(to.element, slice.shape());
  write_bytes(engine, engine.buffer_of(packed), 0, rows);
  copy_slice(engine, packed, packed.whole(), to, slice.offset);
}

void download(Engine& engine, DeviceArray& from, const Slice& slice, const HostRows& rows) {
  engine.faults.check(from.taint);
  if (rows.bytes() == 0) return;
  std::optional<DeviceArray> spare;
  const auto [buffer, start] = as_stretch(engine, from, slice, spare);
  read_bytes(engine, *buffer, start, rows);
}

void copy_slice(Engine& engine, DeviceArray& from, const Slice& slice, DeviceArray& to, const Dims& offset) {
  if (product(slice.size) == 0) return;
  if (&from == &to) {
    DeviceArray spare(from.element, slice.shape());
    copy_slice(engine, from, slice, spare, {});
    copy_slice(engine, spare, spare.whole(), to, offset);
    return;
  }
  const Placement source(from, slice.offset);
  const Placement target(to, offset);
  const Stretches stretches(slice.size, source, target);
  const std::int64_t count = product(stretches.counts);
  const std::int64_t end = target.end(slice.size);
  const bool whole_words = stretches.bytes % word == 0 || (count == 1 && end == static_cast<std::int64_t>(to.bytes()));
  // What the kernel can splice in the time that the driver takes over one copy command.
  const std::int64_t bytes_per_command = engine.capabilities.info.software ? 256 : 65536;
  const bool few = count <= 16 || count * bytes_per_command <= end - target.start;

  if (product(slice.size) == to.count()) to.taint = nullptr;
  if (stretches.aligned && whole_words && few) {
    for (std::int64_t i = 0; i < count; ++i) {
      const Dims index = stretches.index_of(i);
      engine.driver->copy(engine.buffer_of(from), source.at(index), engine.buffer_of(to), target.at(index),
                          round_up(stretches.bytes, word));
    }
  } else {
    splice(engine, from, slice, to, offset);
  }
  to.taint = engine.faults.merge(to.taint, from.taint);
  to.mark_written({offset, slice.size});
}

void fill(Engine& engine, DeviceArray& array, std::uint64_t pattern) {
  if (pattern == 0 || array.count() == 0) {
    engine.driver->zero(engine.buffer_of(array));
    array.taint = nullptr;
    array.mark_written(array.whole());
    return;
  }
  array.buffer.reset();
  const auto words = static_cast<std::int64_t>(divide_up(array.bytes(), word_bytes));
  array.replace_with(run_library(engine, "alternate", {words, Element::u32},
                                 {static_cast<std::uint32_t>(pattern), static_cast<std::uint32_t>(pattern >> 32)}));
}

void start_download(Engine& engine, DeviceArray& from, const Slice& slice,
                    const std::shared_ptr<std::promise<HostArray>>& promise) {
  constexpr std::size_t max_pending = 4;
  try {
    HostArray values(from.element, slice.shape(from.shape.size()));
    const std::size_t bytes = values.bytes().size();
    if (bytes == 0 || bytes > engine.capabilities.transfer_bytes || Faults::has_failed(from.taint)) {
      download(engine, from, slice, HostRows::of(values.bytes()));
      return promise->set_value(std::move(values));
    }
    engine.deliver_downloads(max_pending - 1);
    std::optional<DeviceArray> spare;
    const auto [buffer, start] = as_stretch(engine, from, slice, spare);
    const auto readback = engine.driver->read(*buffer, start, round_up(bytes, word_bytes));
    const auto delivery = std::make_shared<Delivery>(engine.faults, from.taint, readback, std::move(values), promise);
    engine.downloads.push_back({delivery, [delivery] { delivery->wait(); }});
  } catch (...) {
    promise->set_exception(std::current_exception());
  }
}

}  // namespace kernelc::runtime
