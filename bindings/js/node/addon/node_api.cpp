#include "node_api.hpp"

namespace kernelc::binding::js {

Type Value::type() const {
  switch (to_node(*this).Type()) {
    case napi_undefined: return Type::undefined;
    case napi_null: return Type::null;
    case napi_boolean: return Type::boolean;
    case napi_number: return Type::number;
    case napi_string: return Type::string;
    case napi_function: return Type::function;
    default: return Type::object;
  }
}

bool Value::is_truthy() const { return to_node(*this).ToBoolean(); }
double Value::number() const { return to_node(*this).As<Napi::Number>(); }
std::string Value::text() const { return to_node(*this).As<Napi::String>(); }

std::vector<double> Value::doubles() const {
  const auto numbers = to_node(*this).As<Napi::Float64Array>();
  return {numbers.Data(), numbers.Data() + numbers.ElementLength()};
}

Value Value::operator[](const char* key) const { return from_node(to_node(*this).As<Napi::Object>().Get(key)); }

Value Value::at(std::size_t index) const {
  return from_node(to_node(*this).As<Napi::Object>().Get(static_cast<std::uint32_t>(index)));
}

void Value::set(const char* key, Value value) const { to_node(*this).As<Napi::Object>().Set(key, to_node(value)); }

void Value::set_at(std::size_t index, Value value) const {
  to_node(*this).As<Napi::Object>().Set(static_cast<std::uint32_t>(index), to_node(value));
}

Value Engine::undefined() const { return from_node(to_node(*this).Undefined()); }
Value Engine::boolean(bool value) const { return from_node(Napi::Boolean::New(to_node(*this), value)); }
Value Engine::number(double value) const { return from_node(Napi::Number::New(to_node(*this), value)); }
Value Engine::text(std::string_view value) const {
  return from_node(Napi::String::New(to_node(*this), std::string(value)));
}
Value Engine::object() const { return from_node(Napi::Object::New(to_node(*this))); }
Value Engine::array() const { return from_node(Napi::Array::New(to_node(*this))); }

Value Engine::error(std::string_view message) const {
  return from_node(Napi::Error::New(to_node(*this), std::string(message)).Value());
}

}  // namespace kernelc::binding::js
