// A workgroup's budget of shared memory, in words.
#pragma once

#include "kernelc/target.hpp"

namespace kernelc::passes::schedule {

class SharedMemory {
 public:
  explicit SharedMemory(const Target& target) : room_(target.limits.shared_bytes / 4 / granule * granule) {}

  /// The most that one more variable may take.
  [[nodiscard]] int room() const { return room_; }

  /// Makes room for a variable, or returns false if there is too little.
  bool reserve(int words) {
    if (words > room_) return false;
    room_ -= (words + granule - 1) / granule * granule;
    return true;
  }

 private:
  /// WebGPU counts each variable's size rounded up to 16 bytes.
  static constexpr int granule = 4;

  int room_;
};

}  // namespace kernelc::passes::schedule
