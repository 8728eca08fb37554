// The runtime's exceptions. CompileError, InternalError and their base, Error, are in diagnostic.hpp.
#pragma once

#include "kernelc/diagnostic.hpp"

namespace kernelc {

/// A call that cannot be right: a missing argument, a wrong shape, an array of another device.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// A grid or an array is larger than kernelc or the device allows. The message names the limit.
class LimitError : public Error {
 public:
  using Error::Error;
};

/// There is no such device or driver, or the device is lost.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The device stays usable.
class OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// A thread failed at a place in the kernel. Thrown by every wait on its result, or on anything made from that.
class RunError : public SourceError {
 public:
  using SourceError::SourceError;
};

/// Device::cancel() stopped the run.
class Cancelled : public Error {
 public:
  Cancelled() : Error("the run was cancelled") {}
};

}  // namespace kernelc
