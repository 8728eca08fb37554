// What JavaScript itself provides, as tables that the evaluator and lowering share.
#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <string_view>

#include "ir/op.hpp"
#include "kernelc/element.hpp"

namespace kernelc::script {

/// A table's row of that name, or null.
template <typename Row, std::size_t size>
const Row* row_named(const std::array<Row, size>& table, std::string_view name) {
  const auto row = std::ranges::find(table, name, &Row::name);
  return row == table.end() ? nullptr : &*row;
}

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

inline const TypedArray* typed_array_named(std::string_view name) { return row_named(typed_arrays, name); }

struct NamedNumber {
  std::string_view name;
  double value;
  /// In a kernel, the limits are those of its precision's normal numbers.
  double in_single = value, in_double = value;
};

inline constexpr std::array named_numbers{
    NamedNumber{"NaN", NAN},
    NamedNumber{"Infinity", INFINITY},
    NamedNumber{"Math.PI", std::numbers::pi},
    NamedNumber{"Math.E", std::numbers::e},
    NamedNumber{"Math.SQRT2", std::numbers::sqrt2},
    NamedNumber{"Math.SQRT1_2", std::numbers::sqrt2 / 2},
    NamedNumber{"Math.LN2", std::numbers::ln2},
    NamedNumber{"Math.LN10", std::numbers::ln10},
    NamedNumber{"Math.LOG2E", std::numbers::log2e},
    NamedNumber{"Math.LOG10E", std::numbers::log10e},
    NamedNumber{"Number.POSITIVE_INFINITY", INFINITY},
    NamedNumber{"Number.NEGATIVE_INFINITY", -INFINITY},
    NamedNumber{"Number.NaN", NAN},
    NamedNumber{"Number.MAX_SAFE_INTEGER", 0x1p53 - 1},
    NamedNumber{"Number.MIN_SAFE_INTEGER", 1 - 0x1p53},
    NamedNumber{"Number.EPSILON", DBL_EPSILON, FLT_EPSILON},
    NamedNumber{"Number.MAX_VALUE", DBL_MAX, FLT_MAX},
    NamedNumber{"Number.MIN_VALUE", DBL_TRUE_MIN, FLT_MIN, DBL_MIN},
};

struct Operator {
  std::string_view name;
  ir::Op op;
};

/// Those on two numbers.
inline constexpr std::array binary_operators{
    Operator{"+", ir::Op::add},          Operator{"-", ir::Op::subtract},
    Operator{"*", ir::Op::multiply},     Operator{"/", ir::Op::divide},
    Operator{"%", ir::Op::remainder},    Operator{"**", ir::Op::power},
    Operator{"&", ir::Op::bit_and},      Operator{"|", ir::Op::bit_or},
    Operator{"^", ir::Op::bit_xor},      Operator{"<<", ir::Op::shift_left},
    Operator{">>", ir::Op::shift_right}, Operator{">>>", ir::Op::shift_right_unsigned},
    Operator{"<", ir::Op::less},         Operator{"<=", ir::Op::less_equal},
    Operator{">", ir::Op::greater},      Operator{">=", ir::Op::greater_equal},
    Operator{"==", ir::Op::equal},       Operator{"!=", ir::Op::not_equal},
};

/// The operation that `Math.NAME` is, or null. `Math.random` is none.
inline const ir::OpInfo* math_function(std::string_view name) {
  const auto rows = ir::all_ops();
  const auto row = std::ranges::find_if(
      rows, [&](const ir::OpInfo& op) { return ir::has(op.op, ir::trait::in_math) && op.name == name; });
  return row == rows.end() ? nullptr : &*row;
}

}  // namespace kernelc::script
