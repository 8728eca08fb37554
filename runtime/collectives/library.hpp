// The runtime's own kernels. They are written in the kernel language, and so serve every back end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shaders/launch.hpp"

namespace kernelc::runtime {

/// An argument of one of them.
struct Operand {
  /// Leaves a parameter to its default.
  Operand() : type{.kind = ParameterType::Kind::absent} {}
  /// The array's bytes, seen as any element type and shape.
  Operand(DeviceArray& bytes, Element element, const Shape& shape)
      : type{.kind = ParameterType::Kind::array, .element = element, .rank = static_cast<int>(shape.size())},
        argument{.shape = shape},
        array(&bytes) {}
  /// The array's elements, on one axis.
  Operand(DeviceArray& elements) : Operand(elements, elements.element, {elements.count()}) {}

  Operand(double value, ScalarType scalar = ScalarType::real) : type{.scalar = scalar}, argument{.values = {value}} {}
  Operand(std::int64_t value) : Operand(static_cast<double>(value), ScalarType::i32) {}
  Operand(std::uint32_t value) : Operand(value, ScalarType::u32) {}
  /// It is compiled in, so the kernel can choose a function by it.
  Operand(std::string_view text) : type{.strings = {std::string(text)}}, argument{.values = {0}} {}

  template <std::size_t N>
  Operand(const std::array<std::int64_t, N>& values)
      : type{.kind = ParameterType::Kind::vector, .scalar = ScalarType::i32, .last_axis = N},
        argument{.values = {values.begin(), values.end()}} {}

  ParameterType type;
  Call::Argument argument;
  DeviceArray* array = nullptr;
};

struct LibraryOptions {
  std::int64_t threads = 1;
  Element result = Element::f32;
  Precision precision = result == Element::f64 ? Precision::double_ : Precision::single;
  std::int64_t rows = 1;  ///< Of so many threads each.
  std::int64_t planes = 1;
  const Location* caller = nullptr;  ///< Where to say that a fault is.
};

/// Runs the function `name` of library.js.
DeviceArray run_library(Engine& engine, const std::string& name, const LibraryOptions& options,
                        const std::vector<Operand>& operands);

/// Runs a workgroup for each of so many blocks. Each of the shader's outputs has `count` elements.
std::vector<DeviceArray> run_blocks(Engine& engine, const BlockShader& shader, std::int64_t blocks, std::int64_t count,
                                    const std::vector<Operand>& operands);

}  // namespace kernelc::runtime
