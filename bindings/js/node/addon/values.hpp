// Between JavaScript's values and the library's. ../../src/device.ts has the type of each.
#pragma once

#include <napi.h>

#include <exception>
#include <span>

#include "handles.hpp"
#include "kernelc/wording.hpp"

namespace kernelc::addon {

DeviceOptions device_options_from(const Napi::Object& settings);
KernelOptions kernel_options_from(const Napi::Object& definition);
LiveKernel live_kernel_from(const Napi::Object& definition);
std::vector<std::string> texts_from(const Napi::Value& list);
/// From the numbers of a Call.
Constant constant_from(const Napi::Value& value);
/// `record` is a call's, with an operand for each key.
Future object_from(const Napi::Value& keys, const Napi::Value& record, const Handles& handles);
KernelCall call_from(const Napi::Value& record, const Program& program, const Handles& handles);
Element element_from(const Napi::Value& name);
Shape shape_from(const Napi::Value& list);
runtime::Operation operation_from(const Napi::Object& operation);
Upload upload_from(const Napi::Object& array);
/// A typed array's.
std::span<std::byte> bytes_from(const Napi::Value& view);

Napi::Value to_js(Napi::Env env, const Diagnostic& diagnostic);
/// An Error with `diagnostics`, which the package places in the user's files.
Napi::Value to_js(Napi::Env env, const std::exception_ptr& error);

template <class T>
Napi::Value to_js(Napi::Env env, const std::vector<T>& items) {
  auto array = Napi::Array::New(env, items.size());
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    if constexpr (std::is_same_v<T, Diagnostic>) {
      array.Set(i, to_js(env, items[i]));
    } else {
      array.Set(i, items[i]);
    }
  }
  return array;
}

/// Words a remedy as a setting of the package.
std::string js_wording(const Remedy& remedy);

}  // namespace kernelc::addon
