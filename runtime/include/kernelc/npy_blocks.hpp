// A .npy that is read or written some rows at a time, for Array::upload_blocks() and download_blocks().
#pragma once

#include "kernelc/formats.hpp"
#include "kernelc/window.hpp"

namespace kernelc {

/// All of a .npy but its elements, which follow in C order.
std::string npy_header(Element element, const Shape& shape);

/// It gives the same elements as read_array() does.
class NpyBlocks {
 public:
  /// Fills `bytes` from this place in the file, or throws.
  using Read = std::function<void(std::uint64_t offset, std::span<std::byte> bytes)>;
  /// A set of bits. Those of several parts of the file are joined with `|`.
  using Findings = std::uint32_t;

  /// Nothing for a pipe, for records and strings, and for an array with no rows. Throws Error for a damaged file.
  static std::optional<NpyBlocks> open(const std::filesystem::path& path, const ReadOptions& options = {});

  [[nodiscard]] const Shape& shape() const { return shape_; }

  // The element type of 64-bit data depends on all its values, so those are read twice. Other data takes no time here.

  [[nodiscard]] Findings survey(Rows rows, const Read& read) const;
  /// From the findings of all the rows. Nothing if only read_array() can tell, as when a value is in error.
  [[nodiscard]] std::optional<Element> element(Findings findings) const;
  /// See HostArray::mark_plain().
  [[nodiscard]] bool is_plain() const;

  [[nodiscard]] HostArray rows(Rows rows, Element element, const Read& read) const;

 private:
  [[nodiscard]] bool holds_long_integers() const { return descr_.ends_with("i8") || descr_.ends_with("u8"); }
  [[nodiscard]] HostArray decode(Rows rows, const ReadOptions& options, const Read& read) const;

  std::string name_;
  ReadOptions options_;
  std::string descr_;
  Element stored_ = Element::f32;
  bool fortran_order_ = false;
  Shape shape_;
  std::uint64_t data_offset_ = 0;
};

}  // namespace kernelc
