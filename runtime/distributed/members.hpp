// The devices or the ranks that share a program's arrays and runs, and how rows are divided among them.
#pragma once

#include <memory>
#include <vector>

#include "device/device_state.hpp"

namespace kernelc::runtime {

/// Consecutive elements of an array, in a buffer of their own on one member.
struct Slab {
  int member = 0;
  std::int64_t first = 0;  ///< The position of its first element in the whole array.
  std::int64_t count = 0;
  DeviceArray* array = nullptr;  ///< Null on every rank but its member's.
  std::shared_ptr<ArrayState> owner{};
};

/// All of an array, in order.
using Slabs = std::vector<Slab>;

/// A member's part of some rows.
struct Share {
  int member = 0;
  Rows rows;
};

class Members {
 public:
  /// With ranks, there are no `peers`.
  Members(const std::shared_ptr<DeviceState>& first, std::vector<std::shared_ptr<DeviceState>> peers);

  [[nodiscard]] int count() const { return ranks() != nullptr ? ranks()->size() : 1 + static_cast<int>(peers_.size()); }
  [[nodiscard]] Ranks* ranks() const { return first_.shared.options.ranks.get(); }
  [[nodiscard]] bool is_here(int member) const { return ranks() == nullptr || ranks()->rank() == member; }
  /// Whether a member of this process is on the Device that the caller opened, rather than on one of its peers.
  [[nodiscard]] bool is_first(int member) const { return ranks() != nullptr || member == 0; }
  /// Of a member that is here.
  [[nodiscard]] std::shared_ptr<DeviceState> device(int member) const;
  [[nodiscard]] std::span<const std::shared_ptr<DeviceState>> peers() const { return peers_; }

  /// The largest buffer that every member can make.
  [[nodiscard]] std::int64_t buffer_bytes() const { return buffer_bytes_; }
  /// What this process's devices and its host can hold together.
  [[nodiscard]] double room_bytes() const;

  /// Into how many slabs each member's share of such an array is cut. It is a power of two, so that of two arrays with
  /// as many rows, each slab of the one with wider rows lies within a slab of the other.
  [[nodiscard]] std::int64_t slabs_each(std::int64_t rows, double row_bytes) const;
  /// Cuts rows into so many equal parts for each member, and leaves out the empty ones.
  [[nodiscard]] std::vector<Share> cut(std::int64_t rows, std::int64_t parts_each) const;

  /// It takes no memory until it is used.
  [[nodiscard]] Slab make_slab(int member, Element element, const Shape& shape, std::int64_t first = 0) const;

 private:
  DeviceState& first_;
  std::weak_ptr<DeviceState> first_handle_;  ///< Weak, since that device owns this object.
  std::vector<std::shared_ptr<DeviceState>> peers_;
  std::int64_t buffer_bytes_ = 0;
  std::int64_t slab_bytes_ = 0;  ///< The size of slab that suits every member.
};

}  // namespace kernelc::runtime
