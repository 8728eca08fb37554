// Tiered compilation. The plain shader serves any sizes. Once the runs of one set of sizes have cost about as much as
// a compile would, a shader tuned for them is made in the background, and takes over when it is ready. The choice is
// made on the device's thread, so runs that were queued long before still gain.
#pragma once

#include <future>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "shaders/compiled.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

class Tuner {
 public:
  explicit Tuner(Variant& variant);

  /// The best shader for the run that is ready, or worth waiting for.
  Compiled& choose(Engine& engine, const Run& run);

  /// A rough count of a run's operations.
  [[nodiscard]] double operations(const Call& call) const;

 private:
  /// The runs of one set of sizes.
  struct Workload {
    Call latest;
    std::vector<int> varying;  ///< The arguments whose values have changed.
    double debt = 0;           ///< Seconds spent in the plain shader since the last attempt.
    int attempts = 0;
    bool declined = false;
    std::future<std::unique_ptr<Compiled>> transpiling;
    std::list<std::unique_ptr<Compiled>> tuned;  ///< Newest first.
  };

  void refresh_estimate(Engine& engine, const Call& call);
  Workload& workload_for(const Call& call);
  void start(Engine& engine, Workload& workload, const Run& run);
  void collect(Engine& engine, Workload& workload);
  void give_up(Workload& workload, const Error& error);

  Variant& variant_;
  double work_per_cell_;
  std::optional<Call> estimated_for_;
  std::list<Workload> workloads_;  ///< Most recently run first.
};

}  // namespace kernelc::runtime
