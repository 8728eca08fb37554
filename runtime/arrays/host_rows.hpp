// The host's side of a transfer. One core copies at a fraction of the bus's speed, so large copies use several.
#pragma once

#include <barrier>
#include <cstddef>
#include <span>
#include <thread>
#include <vector>

namespace kernelc::runtime {

/// Rows in the host's memory, which are end to end on the device. The stride may be negative.
struct HostRows {
  static HostRows of(std::span<std::byte> bytes) { return {bytes.data(), bytes.size(), 1, 0}; }
  /// For rows that are only read.
  static HostRows of(std::span<const std::byte> bytes) {
    return of(std::span(const_cast<std::byte*>(bytes.data()), bytes.size()));
  }

  [[nodiscard]] std::size_t bytes() const { return row_bytes * rows; }

  /// Copies between `packed` and the bytes that start at `offset` when the rows are laid end to end.
  void gather(std::size_t offset, std::span<std::byte> packed) const;
  void scatter(std::size_t offset, std::span<const std::byte> packed) const;

  std::byte* first = nullptr;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
  std::ptrdiff_t stride = 0;
};

/// The threads that share the copies of one transfer.
class CopyTeam {
 public:
  explicit CopyTeam(const HostRows& rows);
  CopyTeam(const CopyTeam&) = delete;
  CopyTeam& operator=(const CopyTeam&) = delete;
  ~CopyTeam();

  void gather(std::size_t offset, std::span<std::byte> packed);
  void scatter(std::size_t offset, std::span<const std::byte> packed);

 private:
  struct Order {
    enum class Kind { gather, scatter, leave };

    Kind kind = Kind::leave;
    std::size_t offset = 0;
    std::span<std::byte> packed;
  };

  void carry_out(const Order& order);
  void copy_share(std::size_t member) const;

  HostRows rows_;
  Order order_;
  std::size_t members_;
  std::barrier<> barrier_;
  std::vector<std::thread> helpers_;
};

}  // namespace kernelc::runtime
