// A device as its callers see it: a queue to the thread that owns the driver, and handles to what lives there.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <type_traits>

#include "device/engine.hpp"
#include "device/fork.hpp"
#include "device/queue.hpp"
#include "kernelc/device.hpp"

namespace kernelc::runtime {

/// Tasks must hold no handle to the device, so that its thread never has to join itself.
class DeviceState {
 public:
  using Opener = std::function<std::unique_ptr<Driver>()>;

  /// Calls `open` on the new thread, and waits for it.
  DeviceState(const DeviceOptions& options, const Opener& open);
  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;
  ~DeviceState();

  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

  /// The task must not throw. Throws DeviceError in a forked child.
  void post(Task task);

  /// Destroys an object on the device's thread, after every task queued so far.
  template <class T>
  void dispose(std::unique_ptr<T> object) {
    if (is_forked_child()) return abandon(std::move(object));
    post([object = std::move(object)](Engine&) {});
  }

  /// Runs `work` on the device's thread, after all that is queued, and gives its result or its exception.
  template <class Work>
  auto call(Work work) {
    std::packaged_task<std::invoke_result_t<Work, Engine&>(Engine&)> task(std::move(work));
    auto result = task.get_future();
    post(std::move(task));
    spin_until(caller_spin_, [&] { return result.wait_for(Clock::duration(0)) == std::future_status::ready; });
    return result.get();
  }

  /// Throws LimitError or ArgumentError unless an array may have this shape. `what` names it in the message.
  void check_shape(Element element, const Shape& shape, std::string_view what) const;

  Shared shared;
  std::atomic<std::size_t> queued_upload_bytes = 0;
  std::atomic<int> queued_downloads = 0;

 private:
  struct Worker {
    Queue queue;
    std::thread thread;
  };

  void serve(Engine& engine);

  std::unique_ptr<Worker> worker_ = std::make_unique<Worker>();
  Capabilities capabilities_;
  Clock::duration caller_spin_{0};
};

/// Owns an object that only the device's thread may destroy. That happens after every task queued so far.
template <class T>
class Remote {
 public:
  Remote(std::shared_ptr<DeviceState> owner, std::unique_ptr<T> object)
      : device(std::move(owner)), object_(std::move(object)) {}
  Remote(const Remote&) = delete;
  Remote& operator=(const Remote&) = delete;
  ~Remote() { device->dispose(std::move(object_)); }

  [[nodiscard]] T* get() const { return object_.get(); }

  const std::shared_ptr<DeviceState> device;

 private:
  std::unique_ptr<T> object_;
};

struct ArrayState : Remote<DeviceArray> {
  using Remote::Remote;
};

/// The runtime's way into the public handles.
struct Access {
  /// Throws ArgumentError for an empty handle.
  static const std::shared_ptr<ArrayState>& state(const Array& array);
  /// The array's storage. Throws ArgumentError, with `what` for its name, if it is on another device.
  static DeviceArray& storage(const Array& array, const DeviceState& device, std::string_view what);

  static Array array(std::shared_ptr<ArrayState> state);
  /// The shape must have passed check_shape().
  static Array new_array(const std::shared_ptr<DeviceState>& device, Element element, Shape shape);
  static Kernel kernel(std::shared_ptr<KernelState> state);
  static Device device(std::shared_ptr<DeviceState> state);
};

}  // namespace kernelc::runtime
