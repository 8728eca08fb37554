// Which arrays come from a failed run. Asking the device would stall it, so each run that can fail gets a slot in a
// page of status words, and the page is read only when it is full or somebody waits for a result.
#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <vector>

#include "driver/driver.hpp"

namespace kernelc::runtime {

struct Fault {
  std::exception_ptr error;
  bool reported = false;
  std::uint64_t number = 0;  ///< An earlier fault has a lower one.
};

/// Whether some contents are sound. It may not be known yet.
struct Verdict {
  bool known = false;
  std::shared_ptr<Fault> fault;
};

/// Null for contents that are known to be sound.
using Taint = std::shared_ptr<Verdict>;

class Faults {
 public:
  using Sites = std::shared_ptr<const std::vector<FaultSite>>;

  explicit Faults(Driver& driver) : driver_(driver) {}

  [[nodiscard]] static bool has_failed(const Taint& taint) { return taint && taint->fault; }

  /// The taint of what is made from both.
  Taint merge(const Taint& first, const Taint& second);

  /// Gives `dispatch` a status slot, and returns the taint of its results. Device::wait() ignores a `quiet` run.
  Taint watch(Dispatch& dispatch, const Taint& inherited, Sites sites, bool quiet);

  /// The taint of a failure on the host. `reported` says that the caller gets the error directly.
  Taint fail(std::exception_ptr error, bool reported = false);

  /// Throws the fault, if there is one. Waits for the device if that is not known yet.
  void check(const Taint& taint);

  /// Throws the oldest fault that nothing has thrown, and forgets the others.
  void check_all();

 private:
  struct Open {
    Taint verdict;
    Taint first, second;  ///< What it inherits, which takes precedence.
    Sites sites;          ///< Null if it has no slot.
    int grid_rank = 1;
    bool quiet = false;
  };

  Taint open(Open entry);
  void settle();
  std::shared_ptr<Fault> record(std::exception_ptr error, bool reported);

  Driver& driver_;
  std::unique_ptr<Buffer> page_;
  std::vector<Open> open_;  ///< Entry i has slot i.
  /// The read of the open entries' slots. It outlives a settle() that threw NotReady, so that the next one finds it.
  std::shared_ptr<Readback> slots_;
  std::deque<std::shared_ptr<Fault>> unreported_;
  std::uint64_t recorded_ = 0;
};

}  // namespace kernelc::runtime
