// What the files of this folder share. One instance of the WebAssembly module serves one device, on one thread.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>

#include "driver/driver.hpp"
#include "js.hpp"

namespace kernelc::page {

namespace js = binding::js;

inline constexpr js::Engine engine;

/// A value that outlives the call from JavaScript.
class Kept : runtime::NonCopyable {
 public:
  explicit Kept(js::Value value);
  ~Kept() override;

  [[nodiscard]] js::Value get() const { return value_; }

 private:
  js::Value value_;
};

/// The values that are made while it lives end with it.
class ValueScope : runtime::NonCopyable {
 public:
  ValueScope();
  ~ValueScope() override;

 private:
  int count_;
};

/// Calls a method. What that throws becomes a DeviceError.
js::Value call(js::Value object, const char* method, std::initializer_list<js::Value> arguments = {});

/// The `Host` of ../instance.ts.
js::Value host();

/// A Uint8Array over these bytes. It is valid only until the next allocation, which may move the module's memory.
js::Value view_of(std::span<const std::byte> bytes);
js::Value new_bytes(std::size_t count);

/// False while a deferred operation is under way.
inline bool may_block = true;

/// Over a `Driver` of transpiler/emit/hosts/driver.ts.
std::unique_ptr<runtime::Driver> make_driver(js::Value driver);
/// The `DriverBuffer` behind one of its buffers.
js::Value buffer_to_js(runtime::Buffer& buffer);

}  // namespace kernelc::page
