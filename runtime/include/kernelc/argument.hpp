// What goes into a run, and what comes out.
#pragma once

#include <array>
#include <concepts>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernelc/array.hpp"
#include "kernelc/signature.hpp"

namespace kernelc {

/// A scalar, a small vector, an array, or an object of those. A scalar's C++ type says whether it is whole.
class Argument {
 public:
  /// Not given: the parameter takes its default.
  Argument() = default;

  Argument(Array array, Indexing indexing = Indexing::javascript);

  template <class T>
  requires std::is_arithmetic_v<T> Argument(T value)
      : Argument(ParameterType::Kind::scalar, std::array{static_cast<double>(value)}, scalar_type<T>()) {}

  /// Up to 16 numbers, which travel as uniforms and which the kernel reads as an array.
  template <class T, std::size_t N>
  requires std::is_arithmetic_v<T> Argument(const std::array<T, N>& values)
      : Argument(ParameterType::Kind::vector, std::vector<double>(values.begin(), values.end()), scalar_type<T>()) {}

  /// A number as JavaScript has it: whole if its value is.
  static Argument number(double value);
  /// A small vector of floats, whose length is known only at run time.
  static Argument vector(std::span<const double> values);

  using Fields = std::vector<std::pair<std::string, Argument>>;
  /// An object of settings: `Argument::object({{"rest", 1.5}, {"pull", std::array{8, 2}}})`.
  static Argument object(const Fields& fields);
  /// An array of objects, from an array for each field. Their first axes must be equally long. Throws ArgumentError.
  static Argument records(const Fields& columns);
  /// The text is compiled in, so each different string has a shader of its own.
  static Argument string(std::string text);

  /// The same array, with rows of this JavaScript class, such as "Uint8Array".
  [[nodiscard]] Argument as_typed_array(std::string name) const;
  /// The same array, with the column names of a table whose place it takes, as a copy or a step's result does. A name
  /// then stands for its position, or is an error where that cannot be. If `table` has no names, nothing changes.
  [[nodiscard]] Argument in_place_of(const Argument& table) const;
  /// Likewise for an array that is one of the table's rows.
  [[nodiscard]] Argument as_row_of(const Argument& table) const;

  [[nodiscard]] const ParameterType& type() const { return type_; }
  /// A scalar's one value, or a vector's.
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] const Array& array() const { return array_; }
  /// All that an object holds, at any depth. Their types' fields, and its own, count positions among these.
  [[nodiscard]] const std::vector<Argument>& parts() const { return parts_; }
  /// Itself or one of its parts, as an argument of its own.
  [[nodiscard]] Argument part(const Argument& which) const;
  /// Of an array, of an array of objects, or of the first array in an archive. Otherwise it is empty.
  [[nodiscard]] Shape shape() const;
  /// The same, with a copy of each array in it.
  [[nodiscard]] Argument copy() const;

 private:
  friend class Device;

  template <class T>
  static constexpr ScalarType scalar_type() {
    if (std::is_same_v<T, bool>) return ScalarType::boolean;
    return std::is_integral_v<T> ? ScalarType::i53 : ScalarType::real;
  }

  /// Narrows i53 to the first of i32 and u32 that holds the values.
  Argument(ParameterType::Kind kind, std::span<const double> values, ScalarType scalar);

  ParameterType type_{.kind = ParameterType::Kind::absent};
  std::vector<double> values_;
  Array array_;
  std::vector<Argument> parts_;
};

/// Arguments by position, by name, or both: `{{"image", image}, {"radius", 3}}`.
struct Arguments {
  using Named = std::pair<std::string, Argument>;

  Arguments() = default;
  Arguments(std::initializer_list<Named> by_name) : named(by_name) {}

  /// By position.
  template <class... Ts>
  static Arguments of(const Ts&... arguments) {
    Arguments result;
    result.positional = {Argument(arguments)...};
    return result;
  }

  /// Adds or replaces the argument called `name`.
  void set(std::string_view name, Argument value);

  std::vector<Argument> positional;
  std::vector<Named> named;
};

/// A run's arrays, in order. A kernel's returned value is "result"; the fields of a returned object, a kernel map's
/// parts and the inputs that atomics changed have their own names. A pipeline's list has the names "0", "1", ..., and
/// what it nests has names such as "state.u".
struct Outputs {
  using Named = std::pair<std::string, Array>;

  /// Throws ArgumentError, which lists the names.
  [[nodiscard]] const Array& operator[](std::string_view name) const;
  /// Null if there is none of that name.
  [[nodiscard]] const Array* find(std::string_view name) const;
  /// "result", or the only output. Throws ArgumentError.
  [[nodiscard]] const Array& result() const;

  [[nodiscard]] std::size_t size() const { return arrays.size(); }
  [[nodiscard]] auto begin() const { return arrays.begin(); }
  [[nodiscard]] auto end() const { return arrays.end(); }

  std::vector<Named> arrays;
};

}  // namespace kernelc
