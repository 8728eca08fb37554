// Buffers that the host can map, through which every transfer passes. glBufferSubData and glGetBufferSubData are ten
// times slower than a copy on the device to or from one of these.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "gl/context.hpp"

namespace kernelc::runtime::gl {

class Staging {
 public:
  /// The most in one transfer.
  static constexpr std::size_t capacity = std::size_t{8} << 20;

  /// `persistent` buffers, which need GL 4.4, stay mapped.
  Staging(Context& context, bool persistent);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Has `fill` write a buffer, and then calls `consume` with that buffer bound to `target`.
  void send(GLenum target, std::size_t bytes, const Driver::Filler& fill, const std::function<void()>& consume);

  /// Calls `produce` with a buffer bound to `target`, which it is to write.
  std::unique_ptr<Readback> receive(GLenum target, std::size_t bytes, const std::function<void()>& produce);

 private:
  class Slot;
  class Arrival;
  using Slots = std::list<std::unique_ptr<Slot>>;

  std::unique_ptr<Slot> acquire(Slots& idle, std::size_t bytes, GLbitfield access);

  Context& context_;
  bool persistent_;
  Slots outgoing_;  ///< Oldest first. The device may still be reading them.
  Slots incoming_;
};

}  // namespace kernelc::runtime::gl
