// The methods that ../instance.ts calls. Arrays go to and from the driver in JavaScript, and never through this
// module's memory, which cannot shrink. So these only lend JavaScript an array's buffer.
#include <emscripten/emscripten.h>

#include "device/device_state.hpp"
#include "methods.hpp"
#include "retrying_executor.hpp"

namespace kernelc::page {
namespace {

using binding::BoundDevice;
using binding::Invocation;
using js::Value;

std::string page_wording(const Remedy& remedy) {
  if (remedy.setting == Setting::compute_backend) return "mode: 'async', in a browser that has WebGPU";
  if (remedy.setting == Setting::double_precision || remedy.setting == Setting::double_data)
    return "doubles: true (which a page has only in mode 'cpu')";
  return binding::js_wording(remedy);
}

/// They last as long as the instance does.
runtime::DeviceState* state = nullptr;
RetryingExecutor* executor = nullptr;

BoundDevice& the_device() {
  static BoundDevice& device = *[] {
    auto owned = std::make_unique<RetryingExecutor>();
    executor = owned.get();
    const auto open = [](const DeviceOptions& options) {
      auto unopened = std::make_shared<runtime::DeviceState>(options, [] { return nullptr; });
      state = unopened.get();
      return runtime::Access::device(std::move(unopened));
    };
    return new BoundDevice({}, open, std::move(owned));
  }();
  return device;
}

/// Calls a function that JavaScript gave, later.
auto callback_from(Value function) {
  return [kept = std::make_shared<Kept>(function)](Value argument) {
    call(kept->get(), "call", {engine.undefined(), argument});
  };
}

binding::Stream::Done done_from(Value function) {
  if (!function.is_truthy()) return {};
  return [done = callback_from(function)](const std::exception_ptr& error) {
    done(error ? binding::to_js(engine, error) : engine.undefined());
  };
}

/// Throws the fault of any run that the array comes from.
Value checked_buffer(const Array& array) {
  runtime::DeviceArray& object = *runtime::Access::state(array)->object;
  return state->call([&](runtime::Engine& device) {
    device.faults.check(object.taint);
    return buffer_to_js(device.buffer_of(object));
  });
}

Value attach(BoundDevice& /*device*/, const Invocation& call) {
  state->open_later(make_driver(call[0]));
  return engine.undefined();
}

Value resume(BoundDevice& /*device*/, const Invocation& /*call*/) {
  executor->resume();
  return engine.undefined();
}

Value rest(BoundDevice& /*device*/, const Invocation& /*call*/) {
  state->post([](runtime::Engine& device) { device.pool.rest(); });
  return engine.undefined();
}

Value allocate(BoundDevice& device, const Invocation& call) {
  return binding::to_js(engine, device.handles.add(device.stream.allocate(binding::form_from(call[0]))));
}

/// Of an array from allocate(), at once.
Value new_buffer(BoundDevice& device, const Invocation& call) { return checked_buffer(device.array(call[0])->get()); }

/// Of any array, after the operations before this.
Value use_buffer(BoundDevice& device, const Invocation& call) {
  device.stream.consume(
      [array = device.array(call[0]), use = callback_from(call[1])] { use(checked_buffer(array->get())); },
      done_from(call[2]));
  return engine.undefined();
}

Value settle(BoundDevice& device, const Invocation& call) {
  device.stream.settle(device.array(call[0]), done_from(call[1]));
  return engine.undefined();
}

Value release(BoundDevice& device, const Invocation& call) {
  device.handles.release(binding::handle_from(call[0]));
  return engine.undefined();
}

const std::vector<BoundDevice::Method> methods = [] {
  set_wording(page_wording);
  std::vector<BoundDevice::Method> all{{"attach", attach},     {"resume", resume},        {"rest", rest},
                                       {"allocate", allocate}, {"newBuffer", new_buffer}, {"useBuffer", use_buffer},
                                       {"settle", settle},     {"release", release}};
  all.insert(all.end(), BoundDevice::methods().begin(), BoundDevice::methods().end());
  return all;
}();

}  // namespace

/// Null past the last.
extern "C" EMSCRIPTEN_KEEPALIVE const char* method_name(std::size_t method) {
  return method < methods.size() ? methods[method].name : nullptr;
}

/// Takes values by their places in the table. Sets the `result` or the `error` of `outcome`.
extern "C" EMSCRIPTEN_KEEPALIVE void invoke(std::size_t method, void* outcome, void* a, void* b, void* c, void* d) {
  const auto value = [](void* handle) { return Value{.handle = handle}; };
  try {
    value(outcome).set("result",
                       methods[method].call(the_device(), {engine, {value(a), value(b), value(c), value(d)}}));
  } catch (...) {
    value(outcome).set("error", binding::to_js(engine, std::current_exception()));
  }
}

}  // namespace kernelc::page
