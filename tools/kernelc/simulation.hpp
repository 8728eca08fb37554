// A kernel on a device with its arguments resident: what `run` runs and `bench` times.
#pragma once

#include "checkpoint.hpp"
#include "inputs.hpp"
#include "reducer.hpp"
#include "results.hpp"

namespace kernelc::command {

class Simulation {
 public:
  /// Every file is read before the device is opened, so that a mistake is reported at once.
  Simulation(const Options& options, const Sources& sources, Results& results);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  /// After an error, work may be queued that nobody wants.
  ~Simulation() { kernel_.device().cancel(); }

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  /// For every rank's steps.
  void wait() const;
  void prepare() const { prepare_steps(kernel_, first_arguments(0), stepping_, run_options_); }

  /// Queues all the steps, and their snapshots, for one value of the sweep.
  [[nodiscard]] Answer run(std::int64_t sweep_index = 0);

 private:
  [[nodiscard]] bool is_pipeline() const { return kernel_.entry().kind == Entry::Kind::pipeline; }
  [[nodiscard]] bool may_change(const std::string& parameter) const;
  [[nodiscard]] Arguments first_arguments(std::int64_t sweep_index) const;
  [[nodiscard]] Shape grid(const Arguments& arguments) const;
  [[nodiscard]] std::optional<int> grid_rank(const Arguments& arguments) const;
  void save_checkpoint(std::int64_t steps_done, const Arguments& next) const;
  void check_first_step(const Outputs& outputs, const Arguments& arguments) const;
  [[nodiscard]] Answer answer(const Outputs& outputs, const Arguments& arguments) const;

  const Options& options_;
  Results& results_;
  Kernel kernel_;
  Arguments arguments_;
  Arguments resumed_;  ///< The same, at the step that the run starts from.
  Stepping stepping_;
  std::optional<Checkpoints> checkpoints_;
  RunOptions run_options_;
  std::optional<Usage> usage_;      ///< Of a kernel, if a sweep or a reduction needs it.
  std::optional<Reducer> reducer_;  ///< For reductions that the kernel's own shader does not do.
  bool has_run_ = false;
};

}  // namespace kernelc::command
