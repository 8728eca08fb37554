// A device as its callers see it: a queue to the thread that owns the driver, and handles to what lives there.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <type_traits>

#include "device/engine.hpp"
#include "device/splitter.hpp"

namespace kernelc::runtime {

/// On the thread that is to use it. Throws ArgumentError or DeviceError.
std::unique_ptr<Driver> open_driver(const DeviceOptions& options);

/// Opens what the options ask for, and gives the first device a Splitter over them all. It is in distributed/.
std::shared_ptr<DeviceState> open_devices(DeviceOptions options);

/// Tasks must hold no handle to the device, so that its thread never has to join itself.
class DeviceState : NonCopyable {
 public:
  using Opener = std::function<std::unique_ptr<Driver>()>;

  /// Calls `open` on the new thread, and waits for it.
  DeviceState(const DeviceOptions& options, const Opener& open);
  ~DeviceState() override;

  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

  /// In a page, `open` may give no driver yet, since a browser opens WebGPU asynchronously. Tasks then wait for this.
  void open_later(std::unique_ptr<Driver> driver);
  [[nodiscard]] bool is_open() const { return is_open_; }

  /// The task must throw nothing but NotReady. Throws DeviceError in a forked child.
  void post(Task task);

  /// The same for a task that destroys an object. A forked child leaks the object instead.
  void post_destructor(Task task);

  /// Runs `work` on the device's thread, after all that is queued, and gives its result or its exception.
  template <class Work>
  auto call(Work work) {
    if (!is_open_) throw DeviceError("the device is still opening, and cannot be waited for; await a call first");
    const auto task =
        std::make_shared<std::packaged_task<std::invoke_result_t<Work, Engine&>(Engine&)>>(std::move(work));
    auto result = task->get_future();
    post([task](Engine& engine) { (*task)(engine); });
    spin_until(caller_spin_, [&] { return result.wait_for(Clock::duration(0)) == std::future_status::ready; });
    return result.get();
  }

  /// Throws LimitError or ArgumentError unless an array may have this shape. `what` names it in the message.
  /// Gives whether it must then be split.
  [[nodiscard]] bool check_shape(Element element, const Shape& shape, std::string_view what) const;

  Shared shared;
  std::unique_ptr<Splitter> splitter;  ///< Without one, an array must fit in a buffer.
  std::atomic<std::size_t> queued_upload_bytes = 0;
  std::atomic<int> queued_downloads = 0;

 private:
  /// What performs the tasks: a thread, in device_thread.cpp. A page has its own.
  struct Worker;

  std::unique_ptr<Worker> worker_;
  bool is_open_ = false;
  Capabilities capabilities_;
  Clock::duration caller_spin_{0};
};

/// Owns an object that only the device's thread may destroy. That happens after every task queued so far.
template <class T>
struct Remote : NonCopyable {
  template <class... Arguments>
  explicit Remote(std::shared_ptr<DeviceState> owner, Arguments... arguments)
      : device(std::move(owner)), object(new T(std::move(arguments)...)) {}

  ~Remote() override {
    device->post_destructor([owned = object](Engine&) { delete owned; });
  }

  const std::shared_ptr<DeviceState> device;
  T* object;  ///< Only retype() ever replaces it.
};

struct ArrayState : Remote<DeviceArray> {
  using Remote::Remote;

  std::shared_ptr<SplitArray> split;  ///< Its slabs are handles, so they cannot live on the device's thread.
};

/// The runtime's way into the public handles.
struct Access {
  /// Throws ArgumentError for an empty handle.
  static const std::shared_ptr<ArrayState>& state(const Array& array);
  /// Throws ArgumentError, with `what` for the array's name, if it is on another device.
  static DeviceArray& on_device(const Array& array, const DeviceState& device, std::string_view what);

  static Array array(std::shared_ptr<ArrayState> state) { return Array(std::move(state)); }
  /// Throws as check_shape() does.
  static Array new_array(const std::shared_ptr<DeviceState>& device, Element element, Shape shape,
                         std::string_view what);
  static Device device(std::shared_ptr<DeviceState> state) { return {std::in_place, std::move(state)}; }
};

}  // namespace kernelc::runtime
