// JavaScript's operators and Math, on the host and in doubles. All of them may throw Stuck.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "script/value.hpp"

namespace kernelc::script {

Value apply_unary(std::string_view op, const Value& operand, Span span);
/// Any but the short-circuiting ones.
Value apply_binary(std::string_view op, const Value& left, const Value& right, Span span);
bool strictly_equal(const Value& left, const Value& right);
/// A string of all the parts, as text.
Value concatenate(const std::vector<Value>& parts, Span span);

/// What a typed array keeps of a number.
double stored_as(Element element, double value);

/// `Math.PI`, `Number.MAX_SAFE_INTEGER` and the like, by path.
std::optional<double> library_constant(std::string_view path);
/// Nothing for Math.random, and for a name that Math lacks.
std::optional<double> apply_math(std::string_view name, std::vector<double> arguments);

}  // namespace kernelc::script
