#include "kernelc/host_array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>

#include "kernelc/diagnostic.hpp"
#include "kernelc/reflection.hpp"

namespace kernelc {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are stored in the host's byte order");

std::size_t count_elements(const Shape& shape) {
  double count = 1;
  for (const std::int64_t length : shape) {
    if (length < 0 || length > max_axis) {
      throw Error(fmt::format("an array's axis has length {}, and the limit is 0 to {}", length, max_axis));
    }
    count *= static_cast<double>(length);
  }
  if (!(count <= static_cast<double>(max_elements))) {
    throw Error(
        fmt::format("an array of {} is too large: the limit is {} elements", fmt::join(shape, " x "), max_elements));
  }
  return static_cast<std::size_t>(count);
}

// Filling a large array costs more in page faults than in copying, unless its pages are huge.
std::shared_ptr<std::byte> allocate(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= 4 * huge_page ? huge_page : alignof(std::max_align_t);
  const std::size_t rounded = (bytes / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) throw Error(fmt::format("out of memory for an array of {} bytes", bytes));
  if (alignment == huge_page) madvise(memory, rounded, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [](std::byte* bytes) { std::free(bytes); }};
}

double from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

std::uint16_t to_half(double value) {
  if (std::isnan(value)) return 0x7e00;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::min(std::abs(value), 65536.0);  // Which is spelt as infinity.
  const int exponent = std::max(std::ilogb(magnitude), -14);
  // The leading 1 of a normal number, and a carry from rounding, each add to the exponent's field.
  const auto significand = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return static_cast<std::uint16_t>(sign | (((exponent + 14) << 10) + significand));
}

/// Calls `use` with a value of the C++ type that an element is stored as.
template <class Use>
auto with_stored_type(Element element, const Use& use) {
  switch (element) {
    case Element::unorm8:
    case Element::u8: return use(std::uint8_t{});
    case Element::i8: return use(std::int8_t{});
    case Element::f16:
    case Element::u16: return use(std::uint16_t{});
    case Element::i16: return use(std::int16_t{});
    case Element::u32: return use(std::uint32_t{});
    case Element::i32: return use(std::int32_t{});
    case Element::f32: return use(float{});
    default: return use(double{});
  }
}

Constant nest(const HostArray& array, std::span<const std::int64_t> shape, std::size_t& next) {
  if (shape.empty()) {
    const std::size_t index = next++;
    return array.is_boolean(index) ? Constant::of(array.get(index) != 0) : Constant::of(array.get(index));
  }
  Constant list{.kind = Constant::Kind::array};
  for (std::int64_t i = 0; i < shape.front(); ++i) list.items.push_back(nest(array, shape.subspan(1), next));
  // JavaScript has no typed array of the other two.
  const bool is_typed = array.element() != Element::unorm8 && array.element() != Element::f16;
  const auto is_number = [](const Constant& item) { return item.kind == Constant::Kind::number; };
  if (shape.size() == 1 && is_typed && std::ranges::all_of(list.items, is_number)) list.element = array.element();
  return list;
}

}  // namespace

HostArray::HostArray(Element element, Shape shape)
    : element_(element),
      shape_(std::move(shape)),
      size_(count_elements(shape_)),
      bytes_(allocate(size_ * info(element).bytes)) {}

double HostArray::get(std::size_t index) const {
  const double value = with_stored_type(element_, [&](auto stored) -> double {
    std::memcpy(&stored, bytes_.get() + index * sizeof stored, sizeof stored);
    return stored;
  });
  if (element_ == Element::f16) return from_half(static_cast<std::uint16_t>(value));
  return element_ == Element::unorm8 ? value / 255 : value;
}

void HostArray::set(std::size_t index, double value) {
  if (marks_) (*marks_)[index] = false;
  if (element_ == Element::f16) value = to_half(value);
  if (element_ == Element::unorm8) value *= 255;
  if (element_ == Element::i53) value = std::round(value);
  with_stored_type(element_, [&]<class T>(T stored) {
    using Range = std::numeric_limits<T>;
    if (Range::is_integer)
      value = std::isnan(value) ? 0 : std::clamp<double>(std::round(value), Range::min(), Range::max());
    stored = static_cast<T>(value);
    std::memcpy(bytes_.get() + index * sizeof stored, &stored, sizeof stored);
  });
}

void HostArray::mark_booleans(std::vector<bool> marks) {
  if (marks.size() != size_) throw Error(fmt::format("{} marks are given for {} elements", marks.size(), size_));
  const bool has_booleans = std::find(marks.begin(), marks.end(), true) != marks.end();
  marks_ = has_booleans ? std::make_shared<std::vector<bool>>(std::move(marks)) : nullptr;
}

Booleans HostArray::booleans() const {
  const std::size_t count = marks_ ? std::count(marks_->begin(), marks_->end(), true) : 0;
  return count == 0 ? Booleans::none : count == size_ ? Booleans::all : Booleans::some;
}

bool holds(Element element, double value) {
  if (element == Element::unorm8) return value >= 0 && value <= 1;
  if (element == Element::i53) return std::isnan(value) || value == std::trunc(value);
  const ElementInfo& type = info(element);
  return !type.is_integer || (value == std::trunc(value) && value >= type.low && value <= type.high);
}

Constant constant_of(const HostArray& array) {
  std::size_t next = 0;
  return nest(array, array.shape(), next);
}

}  // namespace kernelc
