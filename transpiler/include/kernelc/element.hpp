// The element types and the sizes of arrays.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kernelc {

/// `unorm8` is a byte that reads as 0..1. `i53` is JavaScript's own integer: a double that is whole, or else NaN or
/// infinite. A kernel reads it exactly at either precision, whereas it reads an `f64` as the precision's float.
enum class Element : std::uint8_t { u8, i8, u16, i16, u32, i32, f16, f32, f64, unorm8, i53 };

/// What an array's indices mean. In the two that are gpu.js's, fewer indices than axes read the array flat, unless the
/// kernel uses that as a row.
enum class Indexing : std::uint8_t {
  javascript,
  gpujs_numbers,
  gpujs_vectors,  ///< The last axis is a cell's vector or pixel. A kernel that writes to one changes its own copy.
};

/// How many of an array's elements stand for booleans. They are stored as 0 and 1, but `true === 1` is false.
enum class Booleans : std::uint8_t { none, some, all };

/// An array's sizes, outermost axis first, as in NumPy.
using Shape = std::vector<std::int64_t>;

/// How many parts of `each` it takes to cover `count`.
template <typename T>
constexpr T divide_up(T count, std::type_identity_t<T> each) {
  return (count + each - 1) / each;
}

template <typename T>
constexpr T round_up(T count, std::type_identity_t<T> each) {
  return divide_up(count, each) * each;
}

struct ElementInfo {
  std::string_view name;
  std::size_t bytes;
  bool is_integer;   ///< It is stored as one, so it has no NaN.
  double low, high;  ///< The range of an integer type.
};

inline constexpr std::array<ElementInfo, 11> element_table{{
    {"u8", 1, true, 0, 255},
    {"i8", 1, true, -128, 127},
    {"u16", 2, true, 0, 65535},
    {"i16", 2, true, -32768, 32767},
    {"u32", 4, true, 0, 4294967295.0},
    {"i32", 4, true, -2147483648.0, 2147483647},
    {"f16", 2, false, 0, 0},
    {"f32", 4, false, 0, 0},
    {"f64", 8, false, 0, 0},
    {"unorm8", 1, false, 0, 0},
    {"i53", 8, false, 0, 0},
}};

constexpr const ElementInfo& info(Element element) { return element_table.at(static_cast<std::size_t>(element)); }

/// The first of i32, u32 and i53 that holds all whole numbers from `low` to `high`.
constexpr Element narrowest_whole_element(double low, double high) {
  for (const Element word : {Element::i32, Element::u32}) {
    if (low >= info(word).low && high <= info(word).high) return word;
  }
  return Element::i53;
}

constexpr std::optional<Element> element_named(std::string_view name) {
  for (std::size_t i = 0; i < element_table.size(); ++i) {
    if (element_table.at(i).name == name) return static_cast<Element>(i);
  }
  return std::nullopt;
}

}  // namespace kernelc
