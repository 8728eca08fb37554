#include "kernelc/array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "arrays/queued.hpp"
#include "arrays/transfer.hpp"
#include "kernelc/wording.hpp"

namespace kernelc {

using namespace runtime;

namespace {

Slice resolve(const Shape& whole, const Region& region) {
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
  return {dims_of(offset, 0), dims_of(shape)};
}

void check_element(Element held, Element given) {
  const bool same_bits =
      (held == Element::unorm8 && given == Element::u8) || (held == Element::f16 && given == Element::u16);
  if (held == given || same_bits) return;
  throw ArgumentError(fmt::format("the array holds {}, not {}", info(held).name, info(given).name));
}

Slice slice_for_values(const Array& array, std::size_t count, Element type, const Region& region) {
  check_element(array.element(), type);
  const Slice part = resolve(array.shape(), region);
  if (static_cast<std::int64_t>(count) != product(part.size)) {
    throw ArgumentError(fmt::format("the shape [{}] has {} elements, but the host's values number {}",
                                    fmt::join(part.shape(array.shape().size()), ", "), product(part.size), count));
  }
  return part;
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
Slice slice_for_block(const Array& array, Element type, const Shape& shape, const Axes& offset) {
  check_element(array.element(), type);
  if (shape.size() != array.shape().size()) {
    throw ArgumentError(fmt::format("the array has {} axes, not {}", array.shape().size(), shape.size()));
  }
  return resolve(array.shape(), {offset, shape});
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

void upload_rows(const ArrayState& array, const Slice& slice, const HostRows& rows,
                 std::size_t most_copied = max_copied_upload) {
  array.object->hold_numbers();
  queue_upload(*array.device, *array.object, slice, rows, most_copied);
}

void download_rows(const ArrayState& array, const Slice& slice, const HostRows& rows) {
  wait_for_download(*array.device, *array.object, slice, rows);
}

/// Visits the rows that this process holds, with the region of each block of them.
void for_each_block(const ArrayState& state, const std::function<void(Rows, const Region&)>& visit) {
  constexpr std::int64_t block_bytes = std::int64_t{16} << 20;
  const DeviceArray& array = *state.object;
  if (array.count() == 0) return;
  const std::int64_t rows = array.shape.empty() ? 1 : array.shape.front();
  const Rows own = array.split != nullptr ? state.device->splitter->own_rows(array) : Rows{0, rows};
  // Four rows of any length are whole words.
  const std::int64_t each = round_up(divide_up(block_bytes, array.row_bytes()), std::int64_t{4});
  for (std::int64_t first = own.first; first < own.end; first += each) {
    const Rows block{first, std::min(own.end, first + each)};
    visit(block, array.shape.empty() ? Region{} : Region{block.first, block.count()});
  }
}

}  // namespace

Array Device::upload(const HostArray& values) const {
  Array array = empty(values.element(), values.shape());
  Access::state(array)->object->is_plain = values.is_plain();
  array.upload(values);
  array.declare_booleans(values.booleans());
  return array;
}

Array Device::upload_image(std::span<const std::uint8_t> pixels, std::int64_t width, std::int64_t height,
                           const ImageLayout& layout) const {
  Array image = empty(Element::unorm8, {height, width, 4});
  image.upload_image(pixels, layout);
  return image;
}

Array Device::empty(Element element, const Axes& shape) const {
  return Access::new_array(state_, element, Shape(shape.begin(), shape.end()), "an array");
}

Array Device::filled(Element element, const Axes& shape, double value) const {
  Array array = empty(element, shape);
  array.fill(value);
  return array;
}

Element Array::element() const { return Access::state(*this)->object->element; }

const Shape& Array::shape() const { return Access::state(*this)->object->shape; }

std::size_t Array::size() const { return static_cast<std::size_t>(product(shape())); }

bool Array::is_split() const { return Access::state(*this)->object->split != nullptr; }

std::size_t Array::size_of(const Region& region) const {
  return static_cast<std::size_t>(product(resolve(shape(), region).size));
}

void Array::read(std::span<std::byte> bytes, Element type, const Region& region) const {
  const bool converts =
      type != element() && (type == Element::f32 || type == Element::f64) && info(element()).bytes >= 4;
  const Slice slice = slice_for_values(*this, bytes.size() / info(type).bytes, converts ? element() : type, region);
  if (!converts || (type == Element::f64 && element() == Element::i53))
    return download_rows(*state_, slice, HostRows::of(bytes));
  const HostArray values = converted(download(region), type);
  std::ranges::copy(values.bytes(), bytes.begin());
}

HostArray Array::download(const Region& region) const {
  const Slice part = resolve(shape(), region);
  HostArray values(element(), part.shape(shape().size()));
  download_rows(*state_, part, HostRows::of(values.bytes()));
  return values;
}

std::future<HostArray> Array::download_async(const Region& region) const {
  const Slice part = resolve(shape(), region);
  return queue_download(*state_->device, *state_->object, part);
}

void Array::download_image(std::span<std::uint8_t> pixels, const ImageLayout& layout) const {
  const HostRows rows = image_rows(*this, pixels, layout);
  download_rows(*state_, state_->object->whole(), rows);
}

void Array::write(std::span<const std::byte> bytes, Element type, const Region& region) {
  const Slice slice = slice_for_values(*this, bytes.size() / info(type).bytes, type, region);
  upload_rows(*state_, slice, HostRows::of(bytes));
}

void Array::upload(const HostArray& values, const Axes& offset) {
  const Slice slice = slice_for_block(*this, values.element(), values.shape(), offset);
  upload_rows(*state_, slice, HostRows::of(values.bytes()));
}

void Array::upload_async(HostArray values, const Axes& offset) {
  const Slice slice = slice_for_block(*this, values.element(), values.shape(), offset);
  if (is_split()) return upload(values, offset);
  state_->object->hold_numbers();
  queue_write(*state_->device, *state_->object, [slice, values = std::move(values)](Engine& engine, DeviceArray& to) {
    runtime::upload(engine, to, slice, HostRows::of(values.bytes()));
  });
}

void Array::upload_pieces(std::span<const std::span<const std::byte>> pieces) {
  constexpr std::size_t most_copied = std::size_t{256} << 10;
  DeviceArray& array = *Access::state(*this)->object;
  const std::size_t each = pieces.empty() ? 0 : pieces.front().size();
  const auto is_alike = [&](std::span<const std::byte> piece) { return piece.size() == each; };
  if (each * pieces.size() != array.bytes() || !std::ranges::all_of(pieces, is_alike))
    throw ArgumentError(
        fmt::format("the pieces must be of one length, and come to the array's {} bytes", array.bytes()));
  std::vector<std::byte*> starts(pieces.size());
  std::ranges::transform(pieces, starts.begin(), [](auto piece) { return HostRows::of(piece).first; });
  upload_rows(*state_, array.whole(), {.row_bytes = each, .rows = pieces.size(), .starts = starts}, most_copied);
}

void Array::upload_image(std::span<const std::uint8_t> pixels, const ImageLayout& layout) {
  const HostRows rows = image_rows(*this, pixels, layout);
  upload_rows(*state_, state_->object->whole(), rows);
}

void Array::upload_blocks(const std::function<HostArray(Rows)>& make) {
  const ArrayState& state = *Access::state(*this);
  // A rank with no rows writes no block. This empty upload tells it too that what it knew of the array is stale.
  upload_rows(state, Slice::flat(0, 0), {});
  for_each_block(state, [&](Rows rows, const Region& region) {
    const HostArray block = make(rows);
    write(block.bytes(), block.element(), region);
  });
}

void Array::download_blocks(const std::function<void(Rows, const HostArray&)>& take) const {
  const ArrayState& state = *Access::state(*this);
  for_each_block(state, [&](Rows rows, const Region& region) {
    if (!is_split()) return take(rows, download(region));
    const Slice slice = resolve(shape(), region);
    HostArray block(element(), slice.shape(shape().size()));
    state.device->splitter->download(*state.object, slice, HostRows::of(block.bytes()), /*is_own=*/true);
    take(rows, block);
  });
}

void Array::fill(double value) {
  std::uint64_t pattern = 0;
  HostArray repeated(element(), {static_cast<std::int64_t>(sizeof pattern / info(element()).bytes)});
  for (std::size_t i = 0; i < repeated.size(); ++i) repeated.set(i, value);
  std::memcpy(&pattern, repeated.bytes().data(), sizeof pattern);
  state_->object->hold_numbers();
  if (is_split()) return state_->device->splitter->fill(*state_->object, pattern);
  queue_write(*state_->device, *state_->object,
              [pattern](Engine& engine, DeviceArray& to) { runtime::fill(engine, to, pattern); });
}

Array Array::copy(const Region& region) const {
  const Shape sizes = resolve(shape(), region).shape(shape().size());
  Array result = Access::new_array(state_->device, element(), sizes, "an array");
  result.copy_from(*this, region);
  result.state_->object->inherit_from(*state_->object);
  return result;
}

void Array::copy_from(const Array& source, const Region& region, const Axes& offset) {
  DeviceArray* from = &Access::on_device(source, *Access::state(*this)->device, "source");
  const Slice part = resolve(source.shape(), region);
  const Slice target = slice_for_block(*this, source.element(), part.shape(source.shape().size()), offset);
  state_->object->hold_numbers();
  queue_copy(*state_->device, *from, part, *state_->object, target.offset);
}

void Array::declare_whole(int bits) {
  check_element(element(), Element::f32);
  if (bits < 1 || bits > FLT_MANT_DIG)
    throw ArgumentError(fmt::format("floats hold whole numbers of 1 to 24 bits, not {}", bits));
  state_->object->whole_bits() = bits;
}

void Array::declare_booleans(Booleans booleans) { Access::state(*this)->object->booleans() = booleans; }

ArrayFacts Array::facts() const {
  DeviceArray& array = *Access::state(*this)->object;
  return {array.whole_bits(), array.booleans(), array.is_plain};
}

void Array::declare(const ArrayFacts& facts) {
  DeviceArray& array = *Access::state(*this)->object;
  array.whole_bits() = facts.whole_bits;
  array.booleans() = facts.booleans;
  array.is_plain = facts.is_plain;
}

void Array::set_sample_format(SampleFormat format) {
  DeviceArray* array = Access::state(*this)->object;
  const Element texel =
      format == SampleFormat::f16 ? Element::f16 : (format == SampleFormat::unorm8 ? Element::unorm8 : Element::f32);
  if (is_split()) return state_->device->splitter->set_texel(*array, texel);
  state_->device->post([array, texel](Engine&) {
    if (std::exchange(array->texel, texel) != texel) array->sampled.reset();
  });
}

void Array::wait() const {
  const ArrayState& array = *Access::state(*this);
  wait_for_contents(*array.device, *array.object);
}

}  // namespace kernelc
