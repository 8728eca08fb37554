// --stop-on-nan.
#pragma once

#include <deque>
#include <future>

#include "command_line.hpp"

namespace kernelc::command {

class NanFound : public Error {
 public:
  using Error::Error;
};

/// Queues a test of each step's outputs, and reads the verdicts once they have arrived. So the device never waits, and
/// may be a few steps ahead when the run stops.
class NanWatch {
 public:
  /// `run` tells the run from the others of a sweep, as in " with gain = 2".
  explicit NanWatch(std::string run) : run_(std::move(run)) {}

  /// Throws NanFound for an earlier step.
  void add(std::int64_t step, const Outputs& outputs);

  /// A function for any thread, which waits for the tests so far, and throws NanFound for the first that failed.
  [[nodiscard]] std::function<void()> verdict() const;

 private:
  struct Test {
    std::int64_t step;
    std::string output;
    std::shared_future<HostArray> greatest;  ///< NaN, if any element is.

    void check(const std::string& run) const;
  };

  std::string run_;
  std::deque<Test> pending_;
};

}  // namespace kernelc::command
