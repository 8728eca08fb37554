// JavaScript's typed arrays, for scripts and for kernels.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "kernelc/element.hpp"

namespace kernelc::script {

struct TypedArray {
  std::string_view name;
  Element element;
  bool clamps = false;
};

inline constexpr std::array typed_arrays{
    TypedArray{"Uint8Array", Element::u8},    TypedArray{"Uint8ClampedArray", Element::u8, true},
    TypedArray{"Int8Array", Element::i8},     TypedArray{"Uint16Array", Element::u16},
    TypedArray{"Int16Array", Element::i16},   TypedArray{"Uint32Array", Element::u32},
    TypedArray{"Int32Array", Element::i32},   TypedArray{"Float32Array", Element::f32},
    TypedArray{"Float64Array", Element::f64},
};

/// Null if that is not the name of one.
inline const TypedArray* typed_array_named(std::string_view name) {
  const auto* row = std::ranges::find(typed_arrays, name, &TypedArray::name);
  return row == typed_arrays.end() ? nullptr : row;
}

}  // namespace kernelc::script
