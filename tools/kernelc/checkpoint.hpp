// --checkpoint: a snapshot of all that a stepped run needs to go on. docs/scaling.md describes the folder.
//
// The files of -o would not do. They may hold a converted or a partial state, and they lack the counts that
// Math.random() depends on, what is known of each array's numbers, and the time series so far.
#pragma once

#include "inputs.hpp"

namespace kernelc::command {

class Checkpoints {
 public:
  /// Throws Error if the folder cannot be written, or if it has the checkpoint of another run.
  Checkpoints(const Options& options, const Sources& sources);

  /// The steps that the folder's checkpoint has done; 0 if there is none.
  [[nodiscard]] std::int64_t steps_done() const { return steps_done_; }
  [[nodiscard]] bool is_due(std::int64_t steps_done) const;

  /// Brings the kernel and its first arguments to the state of that checkpoint, and gives the time series so far.
  NamedArrays restore(const Kernel& kernel, Arguments& arguments) const;

  /// `next` has the arguments of the next step. It leaves out those that are still the `first` ones, and that no run
  /// `may_change`. The last checkpoint stays until this one is whole.
  void save(std::int64_t steps_done, const Kernel& kernel, const Arguments& first, const Arguments& next,
            const std::function<bool(const std::string&)>& may_change, const NamedArrays& series) const;

 private:
  const Options& options_;
  std::filesystem::path folder_;
  std::string identity_;  ///< As JSON: all that decides the results.
  std::string saved_;     ///< The text of the folder's index, if it has one.
  std::int64_t steps_done_ = 0;
};

}  // namespace kernelc::command
