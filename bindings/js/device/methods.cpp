#include "methods.hpp"

#include <fmt/format.h>

namespace kernelc::binding {
namespace {

using js::Value;

Value add(BoundDevice& device, const Invocation& call, Handles::Object object) {
  return to_js(call.engine, device.handles.add(std::move(object)));
}

Value device_info(BoundDevice& device, const Invocation& call) {
  const DeviceInfo& info = device.stream.device().info();
  const Value object = call.engine.object();
  object.set("name", call.engine.text(info.name));
  object.set("driver", call.engine.text(info.driver));
  object.set("software", call.engine.boolean(info.software));
  object.set("backend", call.engine.text(name_of(info.backend)));
  return object;
}

Value compile_kernel(BoundDevice& device, const Invocation& call) {
  const Value definition = call[0];
  const Script script = script_from(definition);
  Kernel kernel = device.stream.device().compile(script, kernel_options_from(definition));
  const Entry& entry = kernel.entry();
  if (entry.kind == Entry::Kind::pipeline) {
    throw CompileError({{.location = entry.location,
                         .message = fmt::format("{} is a pipeline, and not a kernel", call_form(entry)),
                         .help = fmt::format("choose one of its kernels with {}", spell(Setting::kernel))}});
  }
  const Value object = call.engine.object();
  object.set("parameters", to_js(call.engine, entry.parameters));
  object.set("output", to_js(call.engine, entry.output));
  Program program{script, std::move(kernel), texts_from(definition["boundConstants"]),
                  definition["tellsArraysApart"].is_truthy(), is_file(definition)};
  object.set("handle", add(device, call, std::make_shared<const Program>(std::move(program))));
  return object;
}

Value describe_kernel(BoundDevice& device, const Invocation& call) {
  const auto earlier = device.program(call[0]);
  const auto later = std::make_shared<const Program>(described(*earlier, call_from(call[1], *earlier, device.handles)));
  device.handles.replace(handle_from(call[0]), later);
  const Value object = call.engine.object();
  object.set("outputs", to_js(call.engine, later->usage.outputs));
  object.set("changed", to_js(call.engine, later->usage.changed));
  return object;
}

Value list_builds(BoundDevice& device, const Invocation& call) {
  return to_js(call.engine, device.program(call[0])->kernel.builds());
}

/// Gives the first of consecutive handles.
Value run(BoundDevice& device, const Invocation& call) {
  const auto kernel = device.program(call[0]);
  std::vector<Future> outputs =
      device.stream.run(kernel, call_from(call[1], *kernel, device.handles), when_from(call[2]));
  const Value first = add(device, call, std::move(outputs.front()));
  for (Future& output : std::span(outputs).subspan(1)) device.handles.add(std::move(output));
  return first;
}

Value submit(BoundDevice& device, const Invocation& call) {
  device.stream.submit();
  return call.engine.undefined();
}

Value upload_data(BoundDevice& device, const Invocation& call) {
  auto future = std::make_shared<FutureArray>();
  future->data = device.stream.device().upload_data(constant_from(call[0]), precision_from(call[1]));
  return add(device, call, std::move(future));
}

Value make_object(BoundDevice& device, const Invocation& call) {
  return add(device, call, object_from(call[0], call[1], device.handles));
}

Value zeros(BoundDevice& device, const Invocation& call) {
  return add(device, call, device.stream.zeros(element_from(call[0]), shape_from(call[1]), when_from(call[2])));
}

Value zeros_like(BoundDevice& device, const Invocation& call) {
  return add(device, call, device.stream.zeros_like(device.array(call[0]), when_from(call[1])));
}

Value operate(BoundDevice& device, const Invocation& call) {
  return add(device, call, device.stream.operate(operation_from(call[0]), device.array(call[1]), when_from(call[2])));
}

Value row(BoundDevice& device, const Invocation& call) {
  return add(device, call, device.stream.row(device.array(call[0]), shape_from(call[1]), when_from(call[2])));
}

Value with_row(BoundDevice& device, const Invocation& call) {
  return add(
      device, call,
      device.stream.with_row(device.array(call[0]), shape_from(call[1]), device.array(call[2]), when_from(call[3])));
}

Value with_number(BoundDevice& device, const Invocation& call) {
  return add(device, call,
             device.stream.with_row(device.array(call[0]), shape_from(call[1]), call[2].number(), when_from(call[3])));
}

Value share(BoundDevice& device, const Invocation& call) { return add(device, call, device.array(call[0])); }

Value layout(BoundDevice& device, const Invocation& call) {
  const Future future = device.array(call[0]);
  if (!future->is_ready) return call.engine.undefined();
  const Value object = call.engine.object();
  object.set("element", call.engine.text(info(future->get().element()).name));
  object.set("shape", to_js(call.engine, future->get().shape()));
  return object;
}

Value take_warnings(BoundDevice& device, const Invocation& call) {
  auto& [mutex, warnings, log] = device.messages;
  const std::lock_guard lock(mutex);
  return warnings.empty() ? call.engine.undefined() : to_js(call.engine, std::exchange(warnings, {}));
}

Value take_log(BoundDevice& device, const Invocation& call) {
  const std::lock_guard lock(device.messages.mutex);
  return to_js(call.engine, std::exchange(device.messages.log, {}));
}

DeviceOptions reporting_to(BoundDevice::Messages& messages, DeviceOptions options) {
  options.on_diagnostic = [&messages](const Diagnostic& diagnostic) {
    const std::lock_guard lock(messages.mutex);
    if (diagnostic.severity != Severity::remark) messages.warnings.push_back(diagnostic);
  };
  options.on_log = [&messages](const std::string& line) {
    const std::lock_guard lock(messages.mutex);
    messages.log.push_back(line);
  };
  return options;
}

}  // namespace

std::span<const BoundDevice::Method> BoundDevice::methods() {
  static constexpr auto all = std::to_array<Method>({
      {"info", device_info},
      {"compile", compile_kernel},
      {"describe", describe_kernel},
      {"builds", list_builds},
      {"run", run},
      {"submit", submit},
      {"uploadData", upload_data},
      {"makeObject", make_object},
      {"zeros", zeros},
      {"zerosLike", zeros_like},
      {"operate", operate},
      {"row", row},
      {"withRow", with_row},
      {"withNumber", with_number},
      {"share", share},
      {"layout", layout},
      {"takeWarnings", take_warnings},
      {"takeLog", take_log},
  });
  return all;
}

BoundDevice::BoundDevice(DeviceOptions options, const std::function<Device(const DeviceOptions&)>& open,
                         std::unique_ptr<Executor> executor)
    : stream(open(reporting_to(messages, std::move(options))), std::move(executor)) {}

}  // namespace kernelc::binding
