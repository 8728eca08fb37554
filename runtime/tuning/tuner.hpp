// Tiered compilation. The plain shader serves any sizes. Once the runs of one set of sizes have cost about as much as
// a compile would, a shader tuned for them is made in the background, and takes over unless a Selection finds it
// slower. The choice is made on the device's thread, so runs that were queued long before still gain.
#pragma once

#include <list>
#include <optional>
#include <vector>

#include "tuning/selection.hpp"

namespace kernelc::runtime {

class Tuner {
 public:
  explicit Tuner(Variant& variant);

  /// The best shader for the run that is ready, or worth waiting for.
  Compiled& choose(Engine& engine, const Run& run);

  /// A rough count of a run's operations.
  [[nodiscard]] double operations(const Call& call) const;

 private:
  struct Estimate {
    Call call;
    double work_per_cell;
  };

  /// The runs of one set of sizes.
  struct Workload {
    Call first;       ///< With a mark on each argument that has changed since.
    double debt = 0;  ///< Seconds spent in the plain shader since the last attempt.
    int runs = 0;
    int attempts = 0;
    bool declined = false;
    Request request;  ///< Of the latest attempt.
    std::unique_ptr<Transpiling> transpiling;
    std::list<Selection> selections;  ///< One for each attempt, newest first.
  };

  [[nodiscard]] bool runs_pieces() const { return variant_.request.signature.windows.has_value(); }
  [[nodiscard]] double work_per_cell() const;
  [[nodiscard]] Tune mode_for(const Run& run) const;
  void refresh_estimate(Engine& engine, const Call& call);
  void check_guess(Engine& engine, const Run& run);
  Workload& workload_for(const Call& call);
  [[nodiscard]] double price(const Engine& engine, const Workload& workload) const;
  void start(Engine& engine, Workload& workload, const Run& run);
  void collect(Workload& workload);
  void give_up(Workload& workload, const Error& error);

  Variant& variant_;
  int attempts_ = 0;               ///< Over all sizes.
  std::list<Estimate> estimates_;  ///< Most recently used first.
  std::list<Workload> workloads_;  ///< Most recently run first.
};

}  // namespace kernelc::runtime
