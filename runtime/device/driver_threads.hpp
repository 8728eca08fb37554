// A software renderer gives each core's thread an equal share of a run, and wakes them all at once. Linux often queues
// two of them on one core, and a run of a few milliseconds is over before it moves one. So each gets a core of its own.
#pragma once

#include <string>

namespace kernelc::runtime {

/// Make one before opening a driver on this thread. A new thread takes its parent's name, so this thread has a name of
/// its own meanwhile, by which the driver's threads are found.
class DriverThreads {
 public:
  DriverThreads();
  DriverThreads(const DriverThreads&) = delete;
  DriverThreads& operator=(const DriverThreads&) = delete;
  ~DriverThreads();

  /// Does nothing unless there is exactly one such thread for each core that the process may use.
  void spread_over_cores() const;

 private:
  std::string name_;
};

}  // namespace kernelc::runtime
