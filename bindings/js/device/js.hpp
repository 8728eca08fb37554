// JavaScript's values, as the binding sees them. Node-API implements this in Node, and WebAssembly's imports in a page.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kernelc::binding::js {

enum class Type { undefined, null, boolean, number, string, object, function };

/// It is valid until the call from JavaScript returns.
struct Value {
  [[nodiscard]] Type type() const;
  [[nodiscard]] bool is_truthy() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::string text() const;
  /// A copy of a Float64Array.
  [[nodiscard]] std::vector<double> doubles() const;

  [[nodiscard]] Value operator[](const char* key) const;
  [[nodiscard]] Value at(std::size_t index) const;
  [[nodiscard]] std::size_t length() const { return static_cast<std::size_t>((*this)["length"].number()); }
  void set(const char* key, Value value) const;
  void set_at(std::size_t index, Value value) const;

  void* engine = nullptr;
  void* handle = nullptr;
};

/// Makes values.
struct Engine {
  [[nodiscard]] Value undefined() const;
  [[nodiscard]] Value boolean(bool value) const;
  [[nodiscard]] Value number(double value) const;
  [[nodiscard]] Value text(std::string_view value) const;
  [[nodiscard]] Value object() const;
  [[nodiscard]] Value array() const;
  [[nodiscard]] Value error(std::string_view message) const;

  void* handle = nullptr;
};

}  // namespace kernelc::binding::js
