// An array as its device's thread sees it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "device/buffer_pool.hpp"
#include "device/faults.hpp"
#include "kernelc/signature.hpp"

namespace kernelc::runtime {

inline constexpr std::size_t max_rank = 4;

/// Sizes or offsets, outermost first, with axes added in front to make four.
using Dims = std::array<std::int64_t, max_rank>;

inline Dims dims_of(const Shape& shape, std::int64_t padding = 1) {
  Dims dims{padding, padding, padding, padding};
  std::copy(shape.rbegin(), shape.rend(), dims.rbegin());
  return dims;
}

inline std::int64_t product(std::span<const std::int64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies<>());
}

/// A part of an array, in elements.
struct Slice {
  /// Consecutive elements of an array of any shape, which is taken to be one long row.
  static Slice flat(std::int64_t first, std::int64_t count) { return {{0, 0, 0, first}, {1, 1, 1, count}}; }

  /// Its sizes, as the shape of an array of so many axes.
  [[nodiscard]] Shape shape(std::size_t rank = max_rank) const { return {size.end() - rank, size.end()}; }

  Dims offset{0, 0, 0, 0};
  Dims size{1, 1, 1, 1};
};

/// The filtered copy of an array that `this.sample` reads.
struct Sampled {
  std::unique_ptr<Texture> texture;
  double scale = 1;  ///< An element is its texel × scale + bias.
  double bias = 0;
  std::vector<Slice> stale;  ///< What has been written since the texture was.
};

struct DeviceArray;
struct SplitArray;

/// What the Pager knows of a slab.
struct Page {
  DeviceArray* slab = nullptr;
  std::optional<HostArray> copy{};  ///< Of its contents, if it has been paged out since they were last written.
  std::uint64_t last_task = 0;
  bool is_resident = false;
};

/// Other threads may read `element`, `shape`, `is_plain` and `split`, which never change once the array is in use.
struct DeviceArray {
  DeviceArray(Element element_type, Shape sizes) : element(element_type), shape(std::move(sizes)) {}

  [[nodiscard]] std::int64_t count() const { return product(shape); }
  /// The elements, and the bytes, for each index of its first axis.
  [[nodiscard]] std::int64_t row_size() const { return shape.empty() ? 1 : product(std::span(shape).subspan(1)); }
  [[nodiscard]] std::int64_t row_bytes() const { return row_size() * static_cast<std::int64_t>(info(element).bytes); }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(count()) * info(element).bytes; }
  [[nodiscard]] Slice whole() const { return {.size = dims_of(shape)}; }

  /// The sizes that a slice's axes count in: the array's own, or for Slice::flat() those of one long row.
  [[nodiscard]] Dims frame_of(const Slice& slice) const {
    const Dims own = dims_of(shape);
    return slice.offset.back() + slice.size.back() > own.back() ? Dims{1, 1, 1, count()} : own;
  }

  /// Call after each write.
  void mark_written(const Slice& slice) {
    constexpr std::size_t max_stale = 256;
    if (page) page->copy.reset();
    if (!sampled) return;
    if (slice.size == whole().size || frame_of(slice) != whole().size || sampled->stale.size() == max_stale) {
      sampled->stale = {whole()};
    } else if (sampled->stale.empty() || sampled->stale.front().size != whole().size) {
      sampled->stale.push_back(slice);
    }
  }

  /// Takes the contents of an array of as many bytes.
  void replace_with(DeviceArray&& other) {
    buffer = std::move(other.buffer);
    taint = std::move(other.taint);
    mark_written(whole());
  }

  /// What is known of the contents, until they are next written; see ParameterType. The callers' threads update both
  /// as they queue work, and not the device's thread.
  [[nodiscard]] std::atomic_ref<int> whole_bits() { return std::atomic_ref(whole_bits_); }
  [[nodiscard]] std::atomic_ref<Booleans> booleans() { return std::atomic_ref(booleans_); }

  /// Call this when the array is written: it now holds plain numbers. `bits` is their Output::whole_bits, if known.
  void hold_numbers(int bits = 0) {
    whole_bits() = bits;
    booleans() = Booleans::none;
  }

  /// For a new array that has a copy of the other's elements: what is known of those holds here too.
  void inherit_from(DeviceArray& original) {
    whole_bits() = original.whole_bits().load();
    booleans() = original.booleans().load();
    is_plain = original.is_plain;
  }

  /// The type, with what is known of these contents.
  [[nodiscard]] ParameterType refine(ParameterType type) {
    type.whole_bits = whole_bits();
    type.booleans = booleans();
    return type;
  }

  Element element;
  Shape shape;
  bool is_plain = false;  ///< Its element type was chosen to suit its numbers, and no user asked for it.
  BufferPool::Lease buffer{nullptr, {}};  ///< Null until its first use.
  Taint taint;
  Element texel = Element::f32;  ///< Of the texture that `this.sample` reads.
  std::unique_ptr<Sampled> sampled;
  SplitArray* split = nullptr;  ///< If set, its elements are in slabs; see Splitter. Its ArrayState owns them.
  std::shared_ptr<Page> page;   ///< If set, it is a slab.

 private:
  int whole_bits_ = 0;
  Booleans booleans_ = Booleans::none;
};

}  // namespace kernelc::runtime
