// Copies between the host's memory and consecutive bytes of a buffer.
#pragma once

#include <cstddef>
#include <span>

#include "device/engine.hpp"

namespace kernelc::runtime {

/// Rows in the host's memory, which are end to end on the device. The stride may be negative.
struct HostRows {
  /// One row. Only a download writes to it.
  static HostRows of(std::span<const std::byte> bytes) {
    return {const_cast<std::byte*>(bytes.data()), bytes.size(), 1};
  }

  [[nodiscard]] std::size_t bytes() const { return row_bytes * rows - cut_before - cut_after; }

  /// Some of the bytes, counted with the rows end to end.
  [[nodiscard]] HostRows part(std::size_t offset, std::size_t count) const {
    HostRows part = *this;
    part.cut_before += offset;
    part.cut_after += bytes() - offset - count;
    return part;
  }

  enum class Direction { to_packed, from_packed };
  /// Copies between `packed` and the bytes that start at `offset` when the rows are laid end to end.
  void copy(Direction direction, std::size_t offset, std::span<std::byte> packed) const;

  std::byte* first = nullptr;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
  std::ptrdiff_t stride = 0;
  std::span<std::byte* const> starts{};  ///< Of rows that lie anywhere, in place of `first` and `stride`.
  std::size_t cut_before = 0;
  std::size_t cut_after = 0;
};

/// `start` is a multiple of four. The rest of the last word that is written gets any bytes.
void write_bytes(Engine& engine, Buffer& to, std::size_t start, const HostRows& rows);
void read_bytes(Engine& engine, Buffer& from, std::size_t start, const HostRows& rows);

}  // namespace kernelc::runtime
