// Times shaders on a run's own arguments, and leaves those as they were.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "shaders/launch.hpp"

namespace kernelc::runtime {

class Trial {
 public:
  /// Whether the run's arguments hold real data. On any other, a kernel might never end.
  static bool is_possible(const Run& run);
  /// About how long one timing takes, for a shader whose whole run takes `seconds`.
  static double expected_cost(const Engine& engine, const Compiled& shader, const Run& run, double seconds);

  /// Throws OutOfMemory.
  Trial(Engine& engine, const Run& run, double operations);

  /// Finds how much of the shader to time: a short run is repeated, and a long one is tuning from a sample of its
  /// workgroups. Gives a rough time for one run. Throws OutOfMemory or Cancelled.
  double prepare(Compiled& shader);
  /// The seconds that one run of a prepared shader takes.
  double time(Compiled& shader) { return time(shader, portions_.at(&shader)); }

 private:
  void stand_in_for(DeviceArray& array);
  double time(Compiled& shader, std::int64_t portion);

  Engine& engine_;
  Run run_;
  double operations_;
  std::deque<std::pair<DeviceArray*, DeviceArray>> stand_ins_;
  /// The workgroups of one timing: fewer than the run has, or a multiple of that.
  std::map<const Compiled*, std::int64_t> portions_;
};

/// The least time of each of `count` shaders. They take turns, so that a slow spell hits them alike, and go on while
/// any of them still improves, as they all do while a GPU raises its clocks.
std::vector<double> time_interleaved(std::size_t count, int least_rounds,
                                     const std::function<double(std::size_t)>& time,
                                     const std::function<bool()>& is_out_of_time);

}  // namespace kernelc::runtime
