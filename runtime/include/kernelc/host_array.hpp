// An array in the host's memory, as the file formats read and write it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "kernelc/constant.hpp"
#include "kernelc/element.hpp"

namespace kernelc {

class HostArray {
 public:
  /// The bytes are left uninitialised.
  HostArray(Element element, Shape shape);

  [[nodiscard]] Element element() const { return element_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// The number of elements.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Little-endian elements in C order. Copies of a HostArray share them.
  [[nodiscard]] std::span<std::byte> bytes() { return {bytes_.get(), size_ * info(element_).bytes}; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return {bytes_.get(), size_ * info(element_).bytes}; }

  /// An element's value as a kernel reads it: a unorm8 is in 0..1.
  [[nodiscard]] double get(std::size_t index) const;
  /// Stores the nearest value that the element type holds.
  void set(std::size_t index, double value);

  /// Says, with a mark for each element, which of them stand for booleans. set() makes one a number again.
  void mark_booleans(std::vector<bool> marks);
  [[nodiscard]] bool is_boolean(std::size_t index) const { return marks_ && (*marks_)[index]; }
  [[nodiscard]] Booleans booleans() const;

  /// Says that the element type was only chosen to hold these numbers. A kernel's write that the type would wrap or
  /// truncate then fails the run.
  void mark_plain() { is_plain_ = true; }
  [[nodiscard]] bool is_plain() const { return is_plain_; }

 private:
  Element element_;
  Shape shape_;
  std::size_t size_;
  std::shared_ptr<std::byte> bytes_;
  std::shared_ptr<std::vector<bool>> marks_;  ///< Null in an array of numbers.
  bool is_plain_ = false;
};

/// Whether an element of this type can take the value. A float takes any, and may round it.
bool holds(Element element, double value);

/// The array as a value for `this.constants`.
Constant constant_of(const HostArray& array);

}  // namespace kernelc
