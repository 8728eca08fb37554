#include "kernelc/array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "device/device_state.hpp"
#include "kernelc/wording.hpp"

namespace kernelc {

using runtime::Access;
using runtime::ArrayState;
using runtime::DeviceArray;
using runtime::Engine;
using runtime::HostRows;
using runtime::Slice;

namespace {

/// An upload up to this size is copied, so that its caller need not wait. A larger one is read where it lies.
constexpr std::size_t max_copied_upload = std::size_t{4} << 20;
constexpr std::size_t max_queued_upload_bytes = std::size_t{32} << 20;

/// A region with nothing left out.
struct Part {
  Shape shape;
  Slice box;
};

Part resolve(const Shape& whole, const Region& region) {
  const auto outside = [&] {
    return ArgumentError(fmt::format("the region [{}] at [{}] does not lie within an array of the shape [{}]",
                                     fmt::join(region.shape, ", "), fmt::join(region.offset, ", "),
                                     fmt::join(whole, ", ")));
  };
  if (std::max(region.offset.size(), region.shape.size()) > whole.size()) throw outside();
  Shape offset(region.offset.begin(), region.offset.end());
  Shape shape(region.shape.begin(), region.shape.end());
  offset.resize(whole.size());
  for (std::size_t axis = 0; axis < whole.size(); ++axis) {
    if (offset[axis] < 0 || offset[axis] > whole[axis]) throw outside();
    const std::int64_t room = whole[axis] - offset[axis];
    if (axis == shape.size()) shape.push_back(room);
    if (shape[axis] < 0 || shape[axis] > room) throw outside();
  }
  const Slice box{runtime::dims_of(offset, 0), runtime::dims_of(shape)};
  return {std::move(shape), box};
}

void check_element(Element held, Element given) {
  const bool same_bits =
      (held == Element::unorm8 && given == Element::u8) || (held == Element::f16 && given == Element::u16);
  if (held == given || same_bits) return;
  throw ArgumentError(fmt::format("the array holds {}, not {}", info(held).name, info(given).name));
}

Slice box_for_values(const Array& array, std::size_t count, Element type, const Region& region) {
  check_element(array.element(), type);
  const Part part = resolve(array.shape(), region);
  if (static_cast<std::int64_t>(count) != runtime::product(part.shape)) {
    throw ArgumentError(fmt::format("the shape [{}] has {} elements, but the host's values number {}",
                                    fmt::join(part.shape, ", "), runtime::product(part.shape), count));
  }
  return part.box;
}

/// A kernel's whole results are not floats if their range might not fit one, though their values often do.
HostArray converted(const HostArray& values, Element type) {
  HostArray result(type, values.shape());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = values.get(i);
    result.set(i, value);
    if (result.get(i) == value || std::isnan(value)) continue;
    throw ArgumentError(
        fmt::format("the array holds {}, and a float would round its value {}; download doubles, or set {}",
                    info(values.element()).name, value, spell(Setting::result_type, "f32")));
  }
  return result;
}

/// Where a block of this type and shape goes.
Slice box_for_block(const Array& array, Element type, const Shape& shape, const Axes& offset) {
  check_element(array.element(), type);
  if (shape.size() != array.shape().size()) {
    throw ArgumentError(fmt::format("the array has {} axes, not {}", array.shape().size(), shape.size()));
  }
  return resolve(array.shape(), {offset, shape}).box;
}

HostRows image_rows(const Array& array, std::span<const std::uint8_t> pixels, const ImageLayout& layout) {
  const Shape& shape = array.shape();
  if (shape.size() != 3 || shape[2] != 4 || info(array.element()).bytes != 1) {
    throw ArgumentError(fmt::format("an image is bytes with the shape [height, width, 4], not {} with [{}]",
                                    info(array.element()).name, fmt::join(shape, ", ")));
  }
  HostRows rows = HostRows::of(std::as_bytes(pixels));
  rows.rows = static_cast<std::size_t>(shape[0]);
  rows.row_bytes = 4 * static_cast<std::size_t>(shape[1]);
  if (rows.bytes() == 0) return rows;
  const std::size_t stride = layout.stride == 0 ? rows.row_bytes : layout.stride;
  if (stride < rows.row_bytes || pixels.size() < rows.row_bytes ||
      (pixels.size() - rows.row_bytes) / stride < rows.rows - 1) {
    throw ArgumentError(fmt::format("{} bytes cannot hold {} rows of {} bytes, {} apart", pixels.size(), rows.rows,
                                    rows.row_bytes, stride));
  }
  rows.stride = static_cast<std::ptrdiff_t>(stride);
  if (layout.rows == ImageLayout::Rows::top_first) {
    rows.first += stride * (rows.rows - 1);
    rows.stride = -rows.stride;
  }
  return rows;
}

/// Queues work that writes the array.
template <class Work>
void post_write(const ArrayState& array, Work work) {
  array.device->post([storage = array.get(), work = std::move(work)](Engine& engine) {
    engine.attempt({&storage, 1}, [&] { work(engine, *storage); });
  });
}

void upload_rows(const ArrayState& array, const Slice& box, const HostRows& rows) {
  array.get()->whole_bits() = 0;
  std::atomic<std::size_t>& queued = array.device->queued_upload_bytes;
  if (rows.bytes() <= max_copied_upload && queued < max_queued_upload_bytes) {
    std::vector<std::byte> copy(rows.bytes());
    rows.gather(0, copy);
    queued += copy.size();
    post_write(array, [box, &queued, copy = std::move(copy)](Engine& engine, DeviceArray& storage) {
      queued -= copy.size();
      upload(engine, storage, box, HostRows::of(copy));
    });
    return;
  }
  array.device->call([&](Engine& engine) {
    try {
      upload(engine, *array.get(), box, rows);
    } catch (...) {
      array.get()->taint = engine.faults.fail(std::current_exception(), true);
      throw;
    }
  });
}

void download_rows(const ArrayState& array, const Slice& box, const HostRows& rows) {
  array.device->call([&](Engine& engine) { download(engine, *array.get(), box, rows); });
}

}  // namespace

Element Array::element() const { return Access::state(*this)->get()->element; }

const Shape& Array::shape() const { return Access::state(*this)->get()->shape; }

std::size_t Array::size() const { return static_cast<std::size_t>(runtime::product(shape())); }

std::size_t Array::size_of(const Region& region) const {
  return static_cast<std::size_t>(runtime::product(resolve(shape(), region).shape));
}

void Array::read(std::span<std::byte> bytes, Element type, const Region& region) const {
  const bool converts =
      type != element() && (type == Element::f32 || type == Element::f64) && info(element()).bytes >= 4;
  const Slice box = box_for_values(*this, bytes.size() / info(type).bytes, converts ? element() : type, region);
  if (!converts || (type == Element::f64 && element() == Element::i53))
    return download_rows(*state_, box, HostRows::of(bytes));
  const HostArray values = converted(download(region), type);
  std::ranges::copy(values.bytes(), bytes.begin());
}

HostArray Array::download(const Region& region) const {
  const Part part = resolve(shape(), region);
  HostArray values(element(), part.shape);
  download_rows(*state_, part.box, HostRows::of(values.bytes()));
  return values;
}

std::future<HostArray> Array::download_async(const Region& region) const {
  Part part = resolve(shape(), region);
  std::promise<HostArray> promise;
  auto future = promise.get_future();
  std::atomic<int>& queued = state_->device->queued_downloads;
  ++queued;
  state_->device->post(
      [storage = state_->get(), part = std::move(part), promise = std::move(promise), &queued](Engine& engine) mutable {
        --queued;
        engine.downloads.start(engine, *storage, part.box, std::move(part.shape), std::move(promise));
      });
  return future;
}

void Array::download_image(std::span<std::uint8_t> pixels, const ImageLayout& layout) const {
  const HostRows rows = image_rows(*this, pixels, layout);
  download_rows(*state_, state_->get()->whole(), rows);
}

void Array::write(std::span<const std::byte> bytes, Element type, const Region& region) {
  const Slice box = box_for_values(*this, bytes.size() / info(type).bytes, type, region);
  upload_rows(*state_, box, HostRows::of(bytes));
}

void Array::upload(const HostArray& values, const Axes& offset) {
  const Slice box = box_for_block(*this, values.element(), values.shape(), offset);
  upload_rows(*state_, box, HostRows::of(values.bytes()));
}

void Array::upload_async(HostArray values, const Axes& offset) {
  const Slice box = box_for_block(*this, values.element(), values.shape(), offset);
  state_->get()->whole_bits() = 0;
  post_write(*state_, [box, values = std::move(values)](Engine& engine, DeviceArray& storage) {
    runtime::upload(engine, storage, box, HostRows::of(values.bytes()));
  });
}

void Array::upload_image(std::span<const std::uint8_t> pixels, const ImageLayout& layout) {
  const HostRows rows = image_rows(*this, pixels, layout);
  upload_rows(*state_, state_->get()->whole(), rows);
}

void Array::fill(double value) {
  std::uint64_t pattern = 0;
  HostArray repeated(element(), {static_cast<std::int64_t>(sizeof pattern / info(element()).bytes)});
  for (std::size_t i = 0; i < repeated.size(); ++i) repeated.set(i, value);
  std::memcpy(&pattern, repeated.bytes().data(), sizeof pattern);
  state_->get()->whole_bits() = 0;
  post_write(*state_, [pattern](Engine& engine, DeviceArray& storage) { runtime::fill(engine, storage, pattern); });
}

Array Array::copy(const Region& region) const {
  Shape sizes = resolve(shape(), region).shape;
  Array result = Access::new_array(state_->device, element(), std::move(sizes));
  result.copy_from(*this, region);
  result.state_->get()->whole_bits() = state_->get()->whole_bits().load();
  return result;
}

void Array::copy_from(const Array& source, const Region& region, const Axes& offset) {
  DeviceArray* from = &Access::storage(source, *Access::state(*this)->device, "source");
  const Part part = resolve(source.shape(), region);
  const Slice target = box_for_block(*this, source.element(), part.shape, offset);
  state_->get()->whole_bits() = 0;
  post_write(*state_, [from, box = part.box, target](Engine& engine, DeviceArray& to) {
    copy_slice(engine, *from, box, to, target.offset);
  });
}

void Array::set_sample_format(SampleFormat format) {
  post_write(*Access::state(*this), [format](Engine&, DeviceArray& storage) {
    if (std::exchange(storage.sample_format, format) != format) storage.sampled.reset();
  });
}

void Array::wait() const {
  const ArrayState& array = *Access::state(*this);
  array.device->call([&](Engine& engine) {
    engine.faults.check(array.get()->taint);
    engine.buffer_of(*array.get());
    engine.driver->finish();
  });
}

}  // namespace kernelc
