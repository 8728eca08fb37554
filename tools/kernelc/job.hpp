// A kernel on a device with its arguments resident: what `run` runs and `bench` times.
#pragma once

#include <cstdint>

#include "kernelc/device.hpp"
#include "options.hpp"
#include "results.hpp"

namespace kernelc::command {

class Job {
 public:
  Job(const Options& options, const Script& script);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// After an error, work may be queued that nobody wants.
  ~Job() { device_.cancel(); }

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  /// Compiles the shaders that the first step will come to use, the tuned one included.
  void prepare() const;

  /// Queues all the steps, and their snapshots, for one value of the sweep.
  [[nodiscard]] Answer simulate(Results& results, std::int64_t sweep_index = 0) const;

  /// Simulates for every value of the sweep, and stacks what `results` wants.
  [[nodiscard]] NamedArrays sweep(Results& results) const;

 private:
  struct Loaded;
  static Loaded load(const Options& options, const Script& script);
  Job(const Options& options, Loaded&& loaded);

  [[nodiscard]] Arguments first_arguments(std::int64_t sweep_index) const;
  [[nodiscard]] RunOptions options_for_step(std::int64_t number) const;
  [[nodiscard]] Answer answer(const Outputs& outputs, const Arguments& arguments) const;
  [[nodiscard]] std::vector<Assignment> feeds(const Outputs& outputs) const;

  const Options& options_;
  Device device_;
  Kernel kernel_;
  Arguments arguments_;
};

}  // namespace kernelc::command
