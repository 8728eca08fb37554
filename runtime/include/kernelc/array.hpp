// An array in a device's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

#include "kernelc/element.hpp"
#include "kernelc/grid.hpp"
#include "kernelc/host_array.hpp"
#include "kernelc/window.hpp"

namespace kernelc {

namespace runtime {
struct ArrayState;
struct Access;
}  // namespace runtime

/// The element type that a C++ type holds.
template <class T>
constexpr Element element_of() {
  static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && (sizeof(T) <= 4 || std::is_same_v<T, double>),
                "arrays hold float, double, or integers of 8, 16 or 32 bits");
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Element::f32 : Element::f64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? Element::i8 : Element::u8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? Element::i16 : Element::u16;
  return std::is_signed_v<T> ? Element::i32 : Element::u32;
}

/// Numbers that lie end to end: a std::vector, std::array or std::span.
template <class R>
concept Values = std::ranges::contiguous_range<R> && std::is_arithmetic_v<std::ranges::range_value_t<R>>;

/// How RGBA pixels of four bytes lie in the host's memory. On the device, y = 0 is the bottom row.
struct ImageLayout {
  enum class Rows { top_first, bottom_first };

  Rows rows = Rows::top_first;
  std::size_t stride = 0;  ///< Bytes from one row to the next; 0 if they are tight.
};

/// The texture that `this.sample` filters.
enum class SampleFormat {
  automatic,  ///< The same as f32.
  f32,        ///< Where the device cannot filter it, the shader interpolates the elements itself.
  f16,        ///< Scaled, so that any range of values fits.
  unorm8,     ///< 256 levels over an 8- or 16-bit type's range, or else from the array's least value to its greatest.
};

/// What is known of an array's numbers. It decides the types in which a kernel computes with them.
struct ArrayFacts {
  int whole_bits = 0;                  ///< See Array::declare_whole().
  Booleans booleans = Booleans::none;  ///< See Array::declare_booleans().
  bool is_plain = false;               ///< See HostArray::mark_plain().
};

/// A handle: copies are the same array. Calls take effect in the order in which they are made; only downloads and
/// wait() wait for the device, and they throw the fault of any run that the contents came from.
class Array {
 public:
  /// No array. Any call but the test for one throws ArgumentError.
  Array() = default;
  explicit operator bool() const { return state_ != nullptr; }
  bool operator==(const Array&) const = default;

  [[nodiscard]] Element element() const;
  [[nodiscard]] const Shape& shape() const;
  /// The number of elements.
  [[nodiscard]] std::size_t size() const;
  /// Whether it is held in slabs: because it is large, or because there are several devices or ranks.
  [[nodiscard]] bool is_split() const;

  /// T must be the element type; std::uint8_t also serves for unorm8, and std::uint16_t for the bits of f16.
  /// `double` serves for any type of 32 bits or more, and so does `float`, but it throws rather than round a value.
  template <class T>
  [[nodiscard]] std::vector<T> download(const Region& region = {}) const {
    std::vector<T> values(size_of(region));
    download_into(values, region);
    return values;
  }

  [[nodiscard]] HostArray download(const Region& region = {}) const;

  template <Values R>
  void download_into(R&& values, const Region& region = {}) const {
    read(std::as_writable_bytes(std::span(values)), element_of<std::ranges::range_value_t<R>>(), region);
  }

  /// For a caller that knows the element type only at run time. `bytes` gets the elements as they are stored.
  void download_bytes(std::span<std::byte> bytes) const { read(bytes, element(), {}); }

  /// Returns at once, unless the array is split. The future gives the contents as of this call, whatever is written
  /// later.
  [[nodiscard]] std::future<HostArray> download_async(const Region& region = {}) const;

  /// For an array of bytes with the shape {height, width, 4}.
  void download_image(std::span<std::uint8_t> pixels, const ImageLayout& layout = {}) const;

  /// `values` may be changed as soon as this returns.
  template <Values R>
  void upload(const R& values, const Region& region = {}) {
    write(std::as_bytes(std::span(values)), element_of<std::ranges::range_value_t<R>>(), region);
  }

  /// Writes a region of the shape of `values`, at `offset`.
  void upload(const HostArray& values, const Axes& offset = {});

  /// The same, but never blocks and makes no copy: leave the bytes of `values` unchanged until a later wait returns.
  void upload_async(HostArray values, const Axes& offset = {});

  /// Writes the whole array from pieces of one length that lie anywhere, such as the rows of a nested array. They hold
  /// the elements' own bytes. Large ones are read where they lie, which waits until the device has taken earlier calls.
  void upload_pieces(std::span<const std::span<const std::byte>> pieces);

  void upload_image(std::span<const std::uint8_t> pixels, const ImageLayout& layout = {});

  // These two take the rows that this process holds, in order, some megabytes at a time. So they serve for an array
  // that the host has no room for, and no rank sees another's rows. An array of no axes counts as one row.

  /// `make` gives the elements of the rows that it is asked for.
  void upload_blocks(const std::function<HostArray(Rows)>& make);
  void download_blocks(const std::function<void(Rows, const HostArray&)>& take) const;

  /// Sets every element to the nearest value that it holds.
  void fill(double value);

  /// A new array with the contents of `region`.
  [[nodiscard]] Array copy(const Region& region = {}) const;

  /// Copies `region` of `source`, which has this element type and rank, to `offset`.
  void copy_from(const Array& source, const Region& region = {}, const Axes& offset = {});

  // Each of these queues its work, and gives a new array. Axes count from the outermost, and negative ones from the
  // last. An axis that the array lacks throws ArgumentError.

  /// With no axis, of all the elements: an array of no axes. A sum of whole numbers is an i53, and is exact or fails.
  [[nodiscard]] Array sum(std::optional<int> axis = {}) const;
  [[nodiscard]] Array mean(std::optional<int> axis = {}) const;
  /// NaN, if there is one.
  [[nodiscard]] Array min(std::optional<int> axis = {}) const;
  [[nodiscard]] Array max(std::optional<int> axis = {}) const;
  /// The i32 place along the axis. The first of equal elements wins, and so does the first NaN.
  [[nodiscard]] Array argmin(int axis = -1) const;
  [[nodiscard]] Array argmax(int axis = -1) const;
  /// The running totals along the last axis.
  [[nodiscard]] Array cumsum() const;
  /// Along the last axis: stable and ascending, with NaN last. argsort() gives the i32 places that sort() takes from.
  [[nodiscard]] Array sort() const;
  [[nodiscard]] Array argsort() const;

  /// Promises that these floats are whole numbers or NaN, of at most 2^bits, until they are next written. Kernels then
  /// compute exactly with them. `bits` is 1 to 24.
  void declare_whole(int bits);
  /// Says that its 0s and 1s stand for booleans, until they are next written.
  void declare_booleans(Booleans booleans);

  [[nodiscard]] ArrayFacts facts() const;
  /// For a new array that has been given another's elements, and has had no other use.
  void declare(const ArrayFacts& facts);

  void set_sample_format(SampleFormat format);

  /// Waits until the contents are made.
  void wait() const;

 private:
  friend runtime::Access;
  explicit Array(std::shared_ptr<runtime::ArrayState> state) : state_(std::move(state)) {}

  [[nodiscard]] std::size_t size_of(const Region& region) const;
  void read(std::span<std::byte> bytes, Element type, const Region& region) const;
  void write(std::span<const std::byte> bytes, Element type, const Region& region);

  std::shared_ptr<runtime::ArrayState> state_;
};

}  // namespace kernelc
