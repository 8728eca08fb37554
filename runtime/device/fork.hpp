// fork() copies only the calling thread. A child has neither its devices' threads nor their drivers' own, so anything
// that waits for one would wait for ever. That goes for a new device too, since a driver's threads serve all of them.
#pragma once

#include <memory>
#include <tuple>

namespace kernelc::runtime {

/// Whether this process was forked after a device had been opened.
bool is_forked_child();

/// Throws DeviceError if it was. Forks are noticed from the first call on.
void refuse_forked_child();

/// Leaks an object whose destructor needs one of the missing threads.
template <class T>
void abandon(std::unique_ptr<T> object) {
  std::ignore = object.release();
}

}  // namespace kernelc::runtime
