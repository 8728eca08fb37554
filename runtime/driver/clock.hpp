// Timing and short waits.
#pragma once

#include <chrono>
#include <thread>

#include "kernelc/device.hpp"

namespace kernelc::runtime {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Waking a thread takes longer than a small kernel does, so waits begin by polling.
template <class Condition>
bool spin_until(Clock::duration limit, const Condition& done) {
  const auto deadline = Clock::now() + limit;
  while (!done()) {
    if (Clock::now() >= deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

/// Polling would take a core from a software renderer, or from the only other thread.
inline Clock::duration spin_limit(const DeviceInfo& device) {
  static const bool has_spare_core = std::thread::hardware_concurrency() > 2;
  return std::chrono::milliseconds(!device.software && has_spare_core ? 5 : 0);
}

}  // namespace kernelc::runtime
