// The shaders that each perform several of a pipeline's runs, and the choice of when one is worth compiling.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "device/device_state.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

/// Any thread may use it; the device's thread must destroy it.
class FusedShaders {
 public:
  /// One run that does the work of all these and writes only the `stored` arrays, or nothing if they are to run one by
  /// one. run/fuser.cpp says which runs can be fused.
  std::optional<Run> fuse(DeviceState& device, std::span<const Run> runs, const std::vector<DeviceArray*>& stored);

 private:
  /// Runs can share a fused shader if they have the same plain ones, and pass their arrays on in the same way.
  struct Wiring {
    std::vector<const Variant*> variants;
    std::vector<int> positions;  ///< Of each run's arguments and outputs in turn, among the fused run's arguments.
    std::vector<int> stored;

    auto operator<=>(const Wiring&) const = default;
  };

  struct Candidate {
    double lost_seconds = 0;  ///< What fusing would have saved so far.
    bool is_tried = false;
    Variant* variant = nullptr;
  };

  static Wiring wiring_of(std::span<const Run> runs, const std::vector<DeviceArray*>& stored);
  static Run joined(std::span<const Run> runs, const Wiring& wiring);
  static Fusion fusion_of(std::span<const Run> runs, const Wiring& wiring);
  bool is_earned(const DeviceState& device, std::span<const Run> runs, Candidate& candidate) const;
  Variant* compile(DeviceState& device, std::span<const Run> runs, const Wiring& wiring);

  std::mutex mutex_;
  std::map<Wiring, Candidate> candidates_;
  std::list<Variant> variants_;
};

}  // namespace kernelc::runtime
