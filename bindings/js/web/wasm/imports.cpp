// JavaScript's values stay in a table on its side, in ../values.ts, and C++ holds their positions.
#include <cstdint>

#include "page.hpp"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KERNELC_IMPORT(name) __attribute__((import_module("js"), import_name(#name))) name

namespace kernelc::page::imports {

using Id = void*;

int KERNELC_IMPORT(typeOf)(Id value);
bool KERNELC_IMPORT(isTruthy)(Id value);
double KERNELC_IMPORT(toNumber)(Id value);
/// A Uint8Array of a string's UTF-8.
Id KERNELC_IMPORT(encode)(Id text);
/// A key is a string literal, so JavaScript decodes each address once.
Id KERNELC_IMPORT(get)(Id object, const char* key);
Id KERNELC_IMPORT(getAt)(Id array, std::size_t index);
void KERNELC_IMPORT(set)(Id object, const char* key, Id value);
void KERNELC_IMPORT(setAt)(Id array, std::size_t index, Id value);
void KERNELC_IMPORT(copyBytes)(Id view, void* to);
Id KERNELC_IMPORT(number)(double value);
Id KERNELC_IMPORT(text)(const char* bytes, std::size_t count);
Id KERNELC_IMPORT(view)(const std::byte* bytes, std::size_t count);
/// `new globalThis[name](argument)`
Id KERNELC_IMPORT(construct)(const char* name, Id argument);
/// Gives whether it returned. `result` gets the value, or the error's message.
bool KERNELC_IMPORT(call)(Id object, const char* method, const binding::js::Value* arguments, std::size_t count,
                          Id* result);
Id KERNELC_IMPORT(keep)(Id value);
void KERNELC_IMPORT(drop)(Id kept);
int KERNELC_IMPORT(count)();
void KERNELC_IMPORT(truncate)(int count);

/// The table starts with these.
enum class Fixed : std::intptr_t { undefined, false_, true_, host };

js::Value value_of(Id id) { return {.handle = id}; }
js::Value value_of(Fixed fixed) { return value_of(reinterpret_cast<Id>(fixed)); }

/// A string or a vector with the bytes of a typed array.
template <class Container>
Container copy_of(js::Value view) {
  Container copy(view.length(), {});
  copyBytes(view.handle, copy.data());
  return copy;
}

}  // namespace kernelc::page::imports

namespace kernelc::binding::js {

namespace imports = page::imports;
using imports::Fixed;
using imports::value_of;

Type Value::type() const { return static_cast<Type>(imports::typeOf(handle)); }
bool Value::is_truthy() const { return imports::isTruthy(handle); }
double Value::number() const { return imports::toNumber(handle); }
std::string Value::text() const { return imports::copy_of<std::string>(value_of(imports::encode(handle))); }
std::vector<double> Value::doubles() const { return imports::copy_of<std::vector<double>>(*this); }
Value Value::operator[](const char* key) const { return value_of(imports::get(handle, key)); }
Value Value::at(std::size_t index) const { return value_of(imports::getAt(handle, index)); }
void Value::set(const char* key, Value value) const { imports::set(handle, key, value.handle); }
void Value::set_at(std::size_t index, Value value) const { imports::setAt(handle, index, value.handle); }

Value Engine::undefined() const { return value_of(Fixed::undefined); }
Value Engine::boolean(bool value) const { return value_of(value ? Fixed::true_ : Fixed::false_); }
Value Engine::number(double value) const { return value_of(imports::number(value)); }
Value Engine::text(std::string_view value) const { return value_of(imports::text(value.data(), value.size())); }
Value Engine::object() const { return value_of(imports::construct("Object", undefined().handle)); }
Value Engine::array() const { return value_of(imports::construct("Array", number(0).handle)); }
Value Engine::error(std::string_view message) const {
  return value_of(imports::construct("Error", text(message).handle));
}

}  // namespace kernelc::binding::js

namespace kernelc::page {

using imports::value_of;

Kept::Kept(js::Value value) : value_(value_of(imports::keep(value.handle))) {}
Kept::~Kept() { imports::drop(value_.handle); }

ValueScope::ValueScope() : count_(imports::count()) {}
ValueScope::~ValueScope() { imports::truncate(count_); }

js::Value call(js::Value object, const char* method, std::initializer_list<js::Value> arguments) {
  js::Value result;
  if (imports::call(object.handle, method, arguments.begin(), arguments.size(), &result.handle)) return result;
  throw DeviceError(result.text());
}

js::Value host() { return value_of(imports::Fixed::host); }

js::Value view_of(std::span<const std::byte> bytes) { return value_of(imports::view(bytes.data(), bytes.size())); }

js::Value new_bytes(std::size_t count) {
  return value_of(imports::construct("Uint8Array", engine.number(count).handle));
}

}  // namespace kernelc::page
