#include "device/fork.hpp"

#include <pthread.h>

#include <atomic>

#include "kernelc/errors.hpp"

namespace kernelc::runtime {

namespace {

std::atomic<bool> forked = false;

}  // namespace

bool is_forked_child() { return forked; }

void refuse_forked_child() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { forked = true; });
  if (!forked) return;
  throw DeviceError(
      "this process was forked after a device had been opened, so it can use no device; fork before opening the first "
      "one, or have the child exec");
}

}  // namespace kernelc::runtime
