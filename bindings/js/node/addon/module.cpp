// The addon's one class, which ../addon.ts describes.
#include <sys/mman.h>

#include <algorithm>
#include <optional>
#include <set>

#include "holders.hpp"
#include "methods.hpp"
#include "node_api.hpp"
#include "thread_executor.hpp"

namespace kernelc::binding {
namespace {

using Info = Napi::CallbackInfo;

Napi::Value error_to_node(Napi::Env env, const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Napi::Error& thrown) {
    return thrown.Value();
  } catch (...) {
    return to_node(to_js(from_node(env), error));
  }
}

/// A typed array's.
std::span<std::byte> bytes_from(js::Value value) {
  const Napi::Value view = to_node(value);
  // The wrapper's ArrayBuffer() would refuse a SharedArrayBuffer.
  void* data = nullptr;
  if (napi_get_typedarray_info(view.Env(), view, nullptr, nullptr, &data, nullptr, nullptr) != napi_ok)
    throw Napi::Error::New(view.Env());
  return {static_cast<std::byte*>(data), view.As<Napi::TypedArray>().ByteLength()};
}

/// Calls a JavaScript callback from the executor. The event loop stays alive until then, and so does what the callback
/// refers to.
Stream::Done done_from(const Napi::Value& callback) {
  if (!callback.IsFunction()) return {};
  const auto caller = Napi::ThreadSafeFunction::New(callback.Env(), callback.As<Napi::Function>(), "kernelc", 0, 1);
  return [caller](const std::exception_ptr& error) {
    const napi_status status = caller.NonBlockingCall([error](Napi::Env env, const Napi::Function& function) {
      try {
        function.Call({error ? error_to_node(env, error) : env.Undefined()});
      } catch (const Napi::Error&) {
        return;  // The callback throws nothing, so its worker is being terminated.
      }
    });
    if (status == napi_ok) caller.Release();
  };
}

/// A download is the first touch of a new buffer, and most of its time would go to faults on small pages.
void ask_for_huge_pages(std::span<std::byte> bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  void* first = bytes.data();
  std::size_t size = bytes.size();
  if (std::align(huge_page, huge_page, first, size) != nullptr)
    madvise(first, size / huge_page * huge_page, MADV_HUGEPAGE);
}

class NodeDevice : public Napi::ObjectWrap<NodeDevice> {
 public:
  static Napi::Function define(Napi::Env env) {
    std::vector methods{method<&NodeDevice::upload>("upload"),
                        method<&NodeDevice::settle>("settle"),
                        method<&NodeDevice::wait>("wait"),
                        method<&NodeDevice::download>("download"),
                        method<&NodeDevice::watch>("watch"),
                        method<&NodeDevice::release>("release"),
                        method<&NodeDevice::release_group>("releaseGroup"),
                        method<&NodeDevice::release_collected>("releaseCollected")};
    for (const BoundDevice::Method& common : BoundDevice::methods())
      methods.push_back(method<&NodeDevice::call_common>(common.name, const_cast<BoundDevice::Method*>(&common)));
    return DefineClass(env, "Device", methods);
  }

  explicit NodeDevice(const Info& call) try : ObjectWrap(call) {
    const auto open = [](const DeviceOptions& options) { return Device(options); };
    device_.emplace(device_options_from(from_node(call[0])), open, std::make_unique<ThreadExecutor>());
    holders_.emplace(call.Env(), device_->handles);
    // It lives as long as its thread does. Its own threads must end before Node frees what they write to and call.
    Ref();
    open_devices().insert(this);
    call.Env().AddCleanupHook([this] {
      open_devices().erase(this);
      stop();
      holders_.reset();
    });
  } catch (...) {
    throw Napi::Error(call.Env(), error_to_node(call.Env(), std::current_exception()));
  }

 private:
  template <auto body>
  static PropertyDescriptor method(const char* name, void* data = nullptr) {
    return InstanceMethod<&NodeDevice::guarded<body>>(name, napi_default, data);
  }

  template <auto body>
  Napi::Value guarded(const Info& call) try {
    if (!device_) throw DeviceError("the device is closed, since its thread is ending");
    if constexpr (std::is_void_v<decltype((this->*body)(call))>) {
      (this->*body)(call);
      return call.Env().Undefined();
    } else {
      return Napi::Value::From(call.Env(), (this->*body)(call));
    }
  } catch (const Napi::Error&) {
    throw;
  } catch (...) {
    throw Napi::Error(call.Env(), error_to_node(call.Env(), std::current_exception()));
  }

  Napi::Value call_common(const Info& call) {
    Invocation invocation{from_node(call.Env())};
    for (std::size_t i = 0; i < invocation.arguments.size(); ++i) invocation.arguments.at(i) = from_node(call[i]);
    return to_node(static_cast<const BoundDevice::Method*>(call.Data())->call(*device_, invocation));
  }

  [[nodiscard]] Future array(const Napi::Value& handle) const { return device_->array(from_node(handle)); }

  Handle upload(const Info& call) {
    const js::Value given = from_node(call[0]);
    const auto pieces =
        list_from(given["pieces"], [](js::Value view) { return std::span<const std::byte>(bytes_from(view)); });
    return device_->handles.add(device_->stream.upload(form_from(given), pieces, when_from(from_node(call[1]))));
  }

  void settle(const Info& call) {
    Future awaited = array(call[0]);
    device_->stream.settle(std::move(awaited), done_from(call[1]));
  }

  void wait(const Info& call) {
    Future awaited = array(call[0]);
    device_->stream.wait(std::move(awaited), done_from(call[1]));
  }

  void download(const Info& call) {
    Future from = array(call[0]);
    const std::span<std::byte> bytes = bytes_from(from_node(call[1]));
    ask_for_huge_pages(bytes);
    device_->stream.download(std::move(from), bytes, done_from(call[2]));
  }

  std::int64_t watch(const Info& call) {
    holders_->watch(call[0].As<Napi::Number>(), call[1].As<Napi::Object>(), call[2].As<Napi::Number>(),
                    call[3].As<Napi::Number>());
    return holders_->bytes();
  }

  void release(const Info& call) { holders_->release(call[0].As<Napi::Number>()); }
  void release_group(const Info& call) { holders_->release_group(call[0].As<Napi::Number>()); }

  std::int64_t release_collected(const Info& /*call*/) {
    holders_->release_collected();
    return holders_->bytes();
  }

  /// Ends the device's threads, without calling Node, which may be gone.
  void stop() {
    device_->stream.device().cancel();  // Dropping the handles needs room in the device's queue.
    device_.reset();
  }

  /// process.exit() runs no clean-up hook, and would take the driver apart under a device's thread. But exit() destroys
  /// the calling thread's own variables before any static one.
  struct OpenDevices : std::set<NodeDevice*> {
    ~OpenDevices() { std::ranges::for_each(*this, &NodeDevice::stop); }
  };

  static OpenDevices& open_devices() {
    thread_local OpenDevices devices;
    return devices;
  }

  std::optional<BoundDevice> device_;
  std::optional<Holders> holders_;
};

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  set_wording(js_wording);
  exports["Device"] = NodeDevice::define(env);
  return exports;
}

}  // namespace

NODE_API_MODULE(kernelc, initialise)

}  // namespace kernelc::binding
