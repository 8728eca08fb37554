// What the library's functions and the methods of an array have in common.
#pragma once

#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {

inline constexpr Undefined hole{.is_hole = true};

inline JsValue nth(const JsValues& arguments, std::size_t i) {
  return i < arguments.size() ? known(arguments[i]) : JsValue{};
}

inline bool is_hole(const JsValue& value) { return value.is<Undefined>() && value.as<Undefined>()->is_hole; }

std::size_t to_length(const JsValue& value, Span span);
/// A typed array, if there is an element type.
JsValue array_of(JsValues items, std::optional<Element> element, Span span);
/// A method's argument as an index, which counts from the end if it is negative.
double position_in(double length, const JsValue& argument, double absent, Span span);

/// The methods that call a function for each item.
inline constexpr std::string_view visiting_methods =
    "map flatMap filter forEach reduce reduceRight some every find findIndex findLast findLastIndex";
/// One of those, on an array of the host or of the device.
JsValue visit_items(Evaluator& evaluator, const JsValue& array, const JsValues& arguments, const Node& call);

}  // namespace kernelc::script
