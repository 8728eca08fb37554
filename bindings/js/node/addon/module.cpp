// The addon's one class, which ../addon.ts describes.
#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <set>

#include "values.hpp"

namespace kernelc::addon {
namespace {

using Info = Napi::CallbackInfo;

When when_from(const Napi::Value& is_deferred) { return is_deferred.ToBoolean() ? When::deferred : When::now; }

/// Calls a JavaScript callback from the executor. The event loop stays alive until then, and so does what the callback
/// refers to.
Stream::Done done_from(const Napi::Value& callback) {
  if (!callback.IsFunction()) return {};
  const auto caller = Napi::ThreadSafeFunction::New(callback.Env(), callback.As<Napi::Function>(), "kernelc", 0, 1);
  return [caller](const std::exception_ptr& error) {
    const napi_status status = caller.NonBlockingCall([error](Napi::Env env, const Napi::Function& function) {
      try {
        function.Call({error ? to_js(env, error) : env.Undefined()});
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
    return DefineClass(env, "Device",
                       {method<&NodeDevice::info>("info"),
                        method<&NodeDevice::compile>("compile"),
                        method<&NodeDevice::describe>("describe"),
                        method<&NodeDevice::run>("run"),
                        method<&NodeDevice::upload>("upload"),
                        method<&NodeDevice::zeros_like>("zerosLike"),
                        method<&NodeDevice::zeros>("zeros"),
                        method<&NodeDevice::operate>("operate"),
                        method<&NodeDevice::row>("row"),
                        method<&NodeDevice::with_row>("withRow"),
                        method<&NodeDevice::with_number>("withNumber"),
                        method<&NodeDevice::share>("share"),
                        method<&NodeDevice::submit>("submit"),
                        method<&NodeDevice::settle>("settle"),
                        method<&NodeDevice::wait>("wait"),
                        method<&NodeDevice::layout>("layout"),
                        method<&NodeDevice::download>("download"),
                        method<&NodeDevice::watch>("watch"),
                        method<&NodeDevice::release>("release"),
                        method<&NodeDevice::release_group>("releaseGroup"),
                        method<&NodeDevice::release_collected>("releaseCollected"),
                        method<&NodeDevice::take_warnings>("takeWarnings"),
                        method<&NodeDevice::take_log>("takeLog"),
                        method<&NodeDevice::upload_data>("uploadData"),
                        method<&NodeDevice::make_object>("makeObject")});
  }

  explicit NodeDevice(const Info& call) try : ObjectWrap(call) {
    DeviceOptions options = device_options_from(call[0].As<Napi::Object>());
    options.on_diagnostic = [this](const Diagnostic& diagnostic) {
      const std::lock_guard lock(messages_mutex_);
      if (diagnostic.severity != Severity::remark) warnings_.push_back(diagnostic);
    };
    options.on_log = [this](const std::string& line) {
      const std::lock_guard lock(messages_mutex_);
      log_.push_back(line);
    };
    handles_.emplace(call.Env(), stream_.emplace(options));
    // It lives as long as its thread does. Its own threads must end before Node frees what they write to and call.
    Ref();
    open_devices().insert(this);
    call.Env().AddCleanupHook([this] {
      open_devices().erase(this);
      stop();
      handles_.reset();
    });
  } catch (...) {
    throw Napi::Error(call.Env(), to_js(call.Env(), std::current_exception()));
  }

 private:
  template <auto body>
  static PropertyDescriptor method(const char* name) {
    return InstanceMethod<&NodeDevice::guarded<body>>(name);
  }

  template <auto body>
  Napi::Value guarded(const Info& call) try {
    if (!stream_) throw DeviceError("the device is closed, since its thread is ending");
    if constexpr (std::is_void_v<decltype((this->*body)(call))>) {
      (this->*body)(call);
      return call.Env().Undefined();
    } else {
      return Napi::Value::From(call.Env(), (this->*body)(call));
    }
  } catch (const Napi::Error&) {
    throw;
  } catch (...) {
    throw Napi::Error(call.Env(), to_js(call.Env(), std::current_exception()));
  }

  [[nodiscard]] Future array(const Napi::Value& handle) const {
    return handles_->get<FutureArray>(handle.As<Napi::Number>());
  }
  [[nodiscard]] std::shared_ptr<const Program> program(const Napi::Value& handle) const {
    return handles_->get<const Program>(handle.As<Napi::Number>());
  }

  Napi::Value info(const Info& call) {
    const DeviceInfo& device = stream_->device().info();
    auto object = Napi::Object::New(call.Env());
    object["name"] = device.name;
    object["driver"] = device.driver;
    object["software"] = device.software;
    object["backend"] = std::string(name_of(device.backend));
    return object;
  }

  Napi::Value compile(const Info& call) {
    const auto definition = call[0].As<Napi::Object>();
    const Script script(live_kernel_from(definition));
    Kernel kernel = stream_->device().compile(script, kernel_options_from(definition));
    auto object = Napi::Object::New(call.Env());
    object["parameters"] = to_js(call.Env(), kernel.entry().parameters);
    object["handle"] = handles_->add(
        std::make_shared<const Program>(Program{script, std::move(kernel), texts_from(definition.Get("boundConstants")),
                                                definition.Get("tellsArraysApart").ToBoolean()}));
    return object;
  }

  Napi::Value describe(const Info& call) {
    const auto earlier = program(call[0]);
    const auto later = std::make_shared<const Program>(described(*earlier, call_from(call[1], *earlier, *handles_)));
    handles_->replace(call[0].As<Napi::Number>(), later);
    auto object = Napi::Object::New(call.Env());
    object["outputs"] = to_js(call.Env(), later->usage.outputs);
    object["changed"] = to_js(call.Env(), later->usage.changed);
    return object;
  }

  /// Gives the first of consecutive handles.
  Handle run(const Info& call) {
    const auto kernel = program(call[0]);
    std::vector<Future> outputs = stream_->run(kernel, call_from(call[1], *kernel, *handles_), when_from(call[2]));
    const Handle first = handles_->add(std::move(outputs.front()));
    for (Future& output : std::span(outputs).subspan(1)) handles_->add(std::move(output));
    return first;
  }

  Handle upload(const Info& call) {
    return handles_->add(stream_->upload(upload_from(call[0].As<Napi::Object>()), when_from(call[1])));
  }

  Handle upload_data(const Info& call) {
    auto future = std::make_shared<FutureArray>();
    future->data = stream_->device().upload_data(constant_from(call[0]),
                                                 call[1].ToBoolean() ? Precision::double_ : Precision::single);
    return handles_->add(std::move(future));
  }

  Handle make_object(const Info& call) { return handles_->add(object_from(call[0], call[1], *handles_)); }

  Handle zeros(const Info& call) {
    return handles_->add(stream_->zeros(element_from(call[0]), shape_from(call[1]), when_from(call[2])));
  }

  Handle operate(const Info& call) {
    return handles_->add(
        stream_->operate(operation_from(call[0].As<Napi::Object>()), array(call[1]), when_from(call[2])));
  }

  Handle row(const Info& call) {
    return handles_->add(stream_->row(array(call[0]), shape_from(call[1]), when_from(call[2])));
  }

  Handle with_row(const Info& call) {
    return handles_->add(stream_->with_row(array(call[0]), shape_from(call[1]), array(call[2]), when_from(call[3])));
  }

  Handle with_number(const Info& call) {
    const double number = call[2].As<Napi::Number>();
    return handles_->add(stream_->with_row(array(call[0]), shape_from(call[1]), number, when_from(call[3])));
  }

  Handle zeros_like(const Info& call) { return handles_->add(stream_->zeros_like(array(call[0]), when_from(call[1]))); }
  Handle share(const Info& call) { return handles_->add(array(call[0])); }
  void submit(const Info& /*call*/) { stream_->submit(); }

  void settle(const Info& call) {
    Future awaited = array(call[0]);
    stream_->settle(std::move(awaited), done_from(call[1]));
  }

  void wait(const Info& call) {
    Future awaited = array(call[0]);
    stream_->wait(std::move(awaited), done_from(call[1]));
  }

  Napi::Value layout(const Info& call) {
    const Future future = array(call[0]);
    if (!future->is_ready) return call.Env().Undefined();
    auto object = Napi::Object::New(call.Env());
    object["element"] = std::string(kernelc::info(future->get().element()).name);
    object["shape"] = to_js(call.Env(), future->get().shape());
    return object;
  }

  void download(const Info& call) {
    Future from = array(call[0]);
    const std::span<std::byte> bytes = bytes_from(call[1]);
    ask_for_huge_pages(bytes);
    stream_->download(std::move(from), bytes, done_from(call[2]));
  }

  std::int64_t watch(const Info& call) {
    handles_->watch(call[0].As<Napi::Number>(), call[1].As<Napi::Object>(), call[2].As<Napi::Number>(),
                    call[3].As<Napi::Number>());
    return handles_->bytes();
  }

  void release(const Info& call) { handles_->release(call[0].As<Napi::Number>()); }
  void release_group(const Info& call) { handles_->release_group(call[0].As<Napi::Number>()); }

  std::int64_t release_collected(const Info& /*call*/) {
    handles_->release_collected();
    return handles_->bytes();
  }

  Napi::Value take_warnings(const Info& call) {
    const std::lock_guard lock(messages_mutex_);
    return warnings_.empty() ? call.Env().Undefined() : to_js(call.Env(), std::exchange(warnings_, {}));
  }

  Napi::Value take_log(const Info& call) {
    const std::lock_guard lock(messages_mutex_);
    return to_js(call.Env(), std::exchange(log_, {}));
  }

  /// Ends the device's threads.
  void stop() {
    stream_->device().cancel();  // Dropping the handles needs room in the device's queue.
    handles_->drop_objects();
    stream_.reset();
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

  std::mutex messages_mutex_;
  std::vector<Diagnostic> warnings_;
  std::vector<std::string> log_;
  std::optional<Stream> stream_;
  std::optional<Handles> handles_;
};

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  set_wording(js_wording);
  exports["Device"] = NodeDevice::define(env);
  return exports;
}

}  // namespace

NODE_API_MODULE(kernelc, initialise)

}  // namespace kernelc::addon
