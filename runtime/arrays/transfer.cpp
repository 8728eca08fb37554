// A driver moves only runs of whole words. A box that is made of few such runs goes through it; a kernel splices any
// other.
#include "arrays/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "device/engine.hpp"

namespace kernelc::runtime {

namespace {

constexpr std::size_t reads_in_flight = 3;
constexpr std::size_t max_pending_downloads = 4;
constexpr auto word = static_cast<std::int64_t>(word_bytes);

Shape shape_of(const Slice& box) { return {box.size.begin(), box.size.end()}; }

/// Where a box lies in its array, in bytes.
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

  /// One past the last byte of a box of this size.
  [[nodiscard]] std::int64_t end(const Dims& size) const {
    return at({size[0] - 1, size[1] - 1, size[2] - 1, size[3]});
  }

  Dims strides{};
  std::int64_t start = 0;
};

/// The box's first byte, if the box is one run that starts on a word.
std::optional<std::size_t> start_of_run(const DeviceArray& array, const Slice& box) {
  const Placement place(array, box.offset);
  const bool one_run = place.end(box.size) - place.start == product(box.size) * place.strides.back();
  if (!one_run || place.start % word != 0) return std::nullopt;
  return static_cast<std::size_t>(place.start);
}

/// A box as equal runs of bytes that are unbroken in both arrays.
struct Runs {
  Runs(const Dims& size, const Placement& from, const Placement& to) : counts(size), bytes(from.strides.back()) {
    for (std::size_t axis = max_rank; axis-- > 0;) {
      if (size.at(axis) > 1 && (from.strides.at(axis) != bytes || to.strides.at(axis) != bytes)) break;
      bytes *= std::exchange(counts.at(axis), 1);
    }
    for (std::size_t axis = 0; axis < max_rank; ++axis) {
      if (counts.at(axis) > 1) aligned = aligned && (from.strides.at(axis) | to.strides.at(axis)) % word == 0;
    }
    aligned = aligned && (from.start | to.start) % word == 0;
  }

  Dims counts;
  std::int64_t bytes;
  bool aligned = true;  ///< Each run starts on a word.
};

void copy_runs(Engine& engine, const Runs& runs, Buffer& from, const Placement& source, Buffer& to,
               const Placement& target) {
  for (std::int64_t run = 0; run < product(runs.counts); ++run) {
    Dims index{};
    std::int64_t rest = run;
    for (std::size_t axis = max_rank; axis-- > 0; rest /= runs.counts.at(axis)) {
      index.at(axis) = rest % runs.counts.at(axis);
    }
    engine.driver->copy(from, source.at(index), to, target.at(index), round_up(runs.bytes, word));
  }
}

/// Remakes every word of `to` from the box's first to its last.
void splice(Engine& engine, DeviceArray& from, const Slice& box, DeviceArray& to, const Dims& offset) {
  // The kernel sees unsigned parts of at most a word, so a double is two along the last axis.
  const auto element_bytes = static_cast<std::int64_t>(info(to.element).bytes);
  const std::int64_t part_bytes = std::min(element_bytes, word);
  const Element part = part_bytes == word ? Element::u32 : (part_bytes == 2 ? Element::u16 : Element::u8);
  const auto in_parts = [&](Dims dims) {
    dims.back() *= element_bytes / part_bytes;
    return Operand::wholes(dims);
  };
  const auto as_parts = [&](DeviceArray& array) {
    return Operand::array(array, part, {static_cast<std::int64_t>(array.bytes()) / part_bytes});
  };

  const Placement target(to, offset);
  const std::int64_t first = target.start / word;
  const std::int64_t words = divide_up(target.end(box.size), word) - first;
  DeviceArray spliced =
      engine.library.run("splice", {.threads = {words, 1, 1}, .result = Element::u32},
                         {as_parts(to), in_parts(dims_of(to.shape)), in_parts(offset), as_parts(from),
                          in_parts(dims_of(from.shape)), in_parts(box.offset), in_parts(box.size),
                          Operand::whole(first), Operand::whole(word / part_bytes), Operand::whole(8 * part_bytes)});
  engine.driver->copy(engine.buffer_of(spliced), 0, engine.buffer_of(to), first * word, words * word);
}

/// The box as one run that starts on a word: in the array itself, or else packed into `spare`.
std::pair<Buffer*, std::size_t> as_run(Engine& engine, DeviceArray& from, const Slice& box,
                                       std::optional<DeviceArray>& spare) {
  if (const auto start = start_of_run(from, box)) return {&engine.buffer_of(from), *start};
  copy_slice(engine, from, box, spare.emplace(from.element, shape_of(box)), {});
  return {&engine.buffer_of(*spare), 0};
}

void write_run(Engine& engine, Buffer& to, std::size_t start, const HostRows& rows) {
  CopyTeam team(rows);
  for (std::size_t done = 0; done < rows.bytes(); done += engine.capabilities.transfer_bytes) {
    const std::size_t bytes = std::min(engine.capabilities.transfer_bytes, rows.bytes() - done);
    engine.driver->write(to, start + done, round_up(bytes, word_bytes),
                         [&](std::span<std::byte> staging) { team.gather(done, staging.first(bytes)); });
  }
}

/// The device fills the next chunks while the host empties one.
void read_run(Engine& engine, Buffer& from, std::size_t start, const HostRows& rows) {
  const std::size_t chunk = engine.capabilities.transfer_bytes;
  const auto bytes_at = [&](std::size_t at) { return std::min(chunk, rows.bytes() - at); };
  CopyTeam team(rows);
  std::deque<std::unique_ptr<Readback>> in_flight;
  std::size_t asked = 0;
  for (std::size_t done = 0; done < rows.bytes(); done += chunk) {
    for (; asked < rows.bytes() && in_flight.size() < reads_in_flight; asked += chunk) {
      in_flight.push_back(engine.driver->read(from, start + asked, round_up(bytes_at(asked), word_bytes)));
    }
    team.scatter(done, in_flight.front()->wait().first(bytes_at(done)));
    in_flight.pop_front();
  }
}

}  // namespace

void upload(Engine& engine, DeviceArray& to, const Slice& box, const HostRows& rows) {
  if (rows.bytes() == 0) return;
  const auto start = start_of_run(to, box);
  // A last part of a word may spill only into the array's padding.
  if (start && (rows.bytes() % word_bytes == 0 || *start + rows.bytes() == to.bytes())) {
    write_run(engine, engine.buffer_of(to), *start, rows);
    if (rows.bytes() == to.bytes()) to.taint = nullptr;
    to.mark_written(box);
    return;
  }
  DeviceArray packed(to.element, shape_of(box));
  write_run(engine, engine.buffer_of(packed), 0, rows);
  copy_slice(engine, packed, packed.whole(), to, box.offset);
}

void download(Engine& engine, DeviceArray& from, const Slice& box, const HostRows& rows) {
  engine.faults.check(from.taint);
  if (rows.bytes() == 0) return;
  std::optional<DeviceArray> spare;
  const auto [buffer, start] = as_run(engine, from, box, spare);
  read_run(engine, *buffer, start, rows);
}

void copy_slice(Engine& engine, DeviceArray& from, const Slice& box, DeviceArray& to, const Dims& offset) {
  if (product(box.size) == 0) return;
  if (&from == &to) {
    DeviceArray spare(from.element, shape_of(box));
    copy_slice(engine, from, box, spare, {});
    copy_slice(engine, spare, spare.whole(), to, offset);
    return;
  }
  const Placement source(from, box.offset);
  const Placement target(to, offset);
  const Runs runs(box.size, source, target);
  const std::int64_t count = product(runs.counts);
  const std::int64_t end = target.end(box.size);
  const bool whole_words = runs.bytes % word == 0 || (count == 1 && end == static_cast<std::int64_t>(to.bytes()));
  // What the kernel can splice in the time that the driver takes over one copy command.
  const std::int64_t bytes_per_command = engine.capabilities.info.software ? 256 : 65536;
  const bool few = count <= 16 || count * bytes_per_command <= end - target.start;

  if (box.size == to.whole().size) to.taint = nullptr;
  if (runs.aligned && whole_words && few) {
    copy_runs(engine, runs, engine.buffer_of(from), source, engine.buffer_of(to), target);
  } else {
    splice(engine, from, box, to, offset);
  }
  to.taint = engine.faults.merge(to.taint, from.taint);
  to.mark_written({offset, box.size});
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
  array.replace_with(engine.library.run("alternate", {.threads = {words, 1, 1}, .result = Element::u32},
                                        {Operand::whole(static_cast<std::uint32_t>(pattern), ScalarType::u32),
                                         Operand::whole(static_cast<std::uint32_t>(pattern >> 32), ScalarType::u32)}));
}

void Downloads::start(Engine& engine, DeviceArray& from, const Slice& box, Shape shape,
                      std::promise<HostArray> promise) {
  try {
    HostArray values(from.element, std::move(shape));
    const std::size_t bytes = values.bytes().size();
    if (bytes == 0 || bytes > engine.capabilities.transfer_bytes || Faults::has_failed(from.taint)) {
      download(engine, from, box, HostRows::of(values.bytes()));
      promise.set_value(std::move(values));
      return;
    }
    if (pending_.size() == max_pending_downloads) deliver_oldest(engine);
    std::optional<DeviceArray> spare;
    const auto [buffer, start] = as_run(engine, from, box, spare);
    auto readback = engine.driver->read(*buffer, start, round_up(bytes, word_bytes));
    pending_.push_back({std::move(readback), from.taint, std::move(values), std::move(promise)});
  } catch (...) {
    promise.set_exception(std::current_exception());
  }
}

void Downloads::poll(Engine& engine) {
  while (!pending_.empty() && pending_.front().readback->ready()) deliver_oldest(engine);
}

void Downloads::finish(Engine& engine) {
  while (!pending_.empty()) deliver_oldest(engine);
}

void Downloads::deliver_oldest(Engine& engine) {
  Pending oldest = std::move(pending_.front());
  pending_.pop_front();
  try {
    engine.faults.check(oldest.taint);
    std::memcpy(oldest.values.bytes().data(), oldest.readback->wait().data(), oldest.values.bytes().size());
    oldest.promise.set_value(std::move(oldest.values));
  } catch (...) {
    oldest.promise.set_exception(std::current_exception());
  }
}

}  // namespace kernelc::runtime
