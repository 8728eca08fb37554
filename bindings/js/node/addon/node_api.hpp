// The binding's values are Node-API's own handles.
#pragma once

#include <napi.h>

#include "js.hpp"

namespace kernelc::binding {

inline js::Value from_node(const Napi::Value& value) {
  return {static_cast<napi_env>(value.Env()), static_cast<napi_value>(value)};
}

inline js::Engine from_node(Napi::Env env) { return {static_cast<napi_env>(env)}; }

inline Napi::Value to_node(js::Value value) {
  return {static_cast<napi_env>(value.engine), static_cast<napi_value>(value.handle)};
}

inline Napi::Env to_node(js::Engine engine) { return static_cast<napi_env>(engine.handle); }

}  // namespace kernelc::binding
