#include "script/operators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <numeric>

namespace kernelc::script {
namespace {

using Limits = std::numeric_limits<double>;
constexpr std::size_t max_text_bytes = std::size_t{1} << 20;

std::uint32_t to_u32(double value) {
  if (!std::isfinite(value)) return 0;
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::fmod(value, 0x1p32)));
}
std::int32_t to_i32(double value) { return static_cast<std::int32_t>(to_u32(value)); }
double as_signed(std::uint32_t bits) { return static_cast<std::int32_t>(bits); }

/// C gives 1 for 1 ** NaN and 1 ** Infinity.
double power(double base, double exponent) {
  return std::abs(base) == 1 && !std::isfinite(exponent) ? NAN : std::pow(base, exponent);
}

std::optional<double> arithmetic(std::string_view op, double a, double b) {
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "/") return a / b;
  if (op == "%") return std::fmod(a, b);
  if (op == "**") return power(a, b);
  if (op == "&") return as_signed(to_u32(a) & to_u32(b));
  if (op == "|") return as_signed(to_u32(a) | to_u32(b));
  if (op == "^") return as_signed(to_u32(a) ^ to_u32(b));
  if (op == "<<") return as_signed(to_u32(a) << (to_u32(b) & 31));
  if (op == ">>") return to_i32(a) >> (to_u32(b) & 31);
  if (op == ">>>") return to_u32(a) >> (to_u32(b) & 31);
  return std::nullopt;
}

bool loosely_equal(const Value& left, const Value& right, Span span) {
  if (left.is_nullish() || right.is_nullish()) return left.is_nullish() && right.is_nullish();
  if (left.held.index() == right.held.index()) return strictly_equal(left, right);
  return to_number(left, span) == to_number(right, span);
}

Value concatenate(const Value& left, const Value& right, Span span) {
  const auto text_of = [&](const Value& value) {
    return *(value.is<String>() ? value : make_string(to_text(value, span), span)).as<String>();
  };
  Text joined = *text_of(left);
  const String tail = text_of(right);
  // The line that the two share stands where its text begins.
  if (joined.text.empty() || joined.text.ends_with('\n')) joined.lines.back() = tail->lines.front();
  joined.lines.insert(joined.lines.end(), tail->lines.begin() + 1, tail->lines.end());
  joined.text += tail->text;
  if (joined.text.size() > max_text_bytes) throw Stuck(span, "this string is too long");
  return {std::make_shared<const Text>(std::move(joined))};
}

}  // namespace

Value apply_unary(std::string_view op, const Value& operand, Span span) {
  if (op == "!") return {!is_truthy(operand, span)};
  if (op == "-") return {-to_number(operand, span)};
  if (op == "+") return {to_number(operand, span)};
  if (op == "~") return {as_signed(~to_u32(to_number(operand, span)))};
  if (op == "void") return {};
  throw Stuck(span, fmt::format("'{}' is not evaluated before the script runs", op));
}

bool strictly_equal(const Value& left, const Value& right) {
  if (left.held.index() != right.held.index()) return false;
  if (left.is<double>() || left.is<bool>()) return to_number(left, {}) == to_number(right, {});
  if (left.is<String>()) return to_text(left, {}) == to_text(right, {});
  if (left.is<Function>()) return left.as<Function>()->node == right.as<Function>()->node;
  if (left.is<Kernel>()) return left.as<Kernel>()->site == right.as<Kernel>()->site;
  if (left.is<Handle>()) return *left.as<Handle>() == *right.as<Handle>();
  return left.is_nullish() || (left.collection() != nullptr && left.collection() == right.collection());
}

Value apply_binary(std::string_view op, const Value& left, const Value& right, Span span) {
  if (op == "===" || op == "!==") return {strictly_equal(left, right) == (op == "===")};
  if (op == "==" || op == "!=") return {loosely_equal(left, right, span) == (op == "==")};
  if (op == "+" && (left.is<String>() || right.is<String>())) return concatenate(left, right, span);
  const double a = to_number(left, span);
  const double b = to_number(right, span);
  if (op == "<") return {a < b};
  if (op == ">") return {a > b};
  if (op == "<=") return {a <= b};
  if (op == ">=") return {a >= b};
  if (const std::optional<double> result = arithmetic(op, a, b)) return {*result};
  throw Stuck(span, fmt::format("'{}' is not evaluated before the script runs", op));
}

double stored_as(Element element, double value) {
  const ElementInfo& type = info(element);
  if (!type.is_integer) return element == Element::f64 ? value : static_cast<float>(value);
  const double count = type.high - type.low + 1;
  const double wrapped = std::fmod(to_u32(value), count);
  return wrapped > type.high ? wrapped - count : wrapped;
}

std::optional<double> library_constant(std::string_view path) {
  namespace n = std::numbers;
  static const std::map<std::string_view, double> table{
      {"NaN", Limits::quiet_NaN()},
      {"Infinity", Limits::infinity()},
      {"Math.PI", n::pi},
      {"Math.E", n::e},
      {"Math.LN2", n::ln2},
      {"Math.LN10", n::ln10},
      {"Math.LOG2E", n::log2e},
      {"Math.LOG10E", n::log10e},
      {"Math.SQRT2", n::sqrt2},
      {"Math.SQRT1_2", n::sqrt2 / 2},
      {"Number.NaN", Limits::quiet_NaN()},
      {"Number.POSITIVE_INFINITY", Limits::infinity()},
      {"Number.NEGATIVE_INFINITY", -Limits::infinity()},
      {"Number.MAX_SAFE_INTEGER", 0x1p53 - 1},
      {"Number.MIN_SAFE_INTEGER", 1 - 0x1p53},
      {"Number.EPSILON", Limits::epsilon()},
      {"Number.MAX_VALUE", Limits::max()},
      {"Number.MIN_VALUE", Limits::denorm_min()},
  };
  const auto found = table.find(path);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> apply_math(std::string_view name, std::vector<double> arguments) {
  static const std::map<std::string_view, double (*)(double)> unary{
      {"abs", ::fabs},    {"acos", ::acos},   {"acosh", ::acosh}, {"asin", ::asin},   {"asinh", ::asinh},
      {"atan", ::atan},   {"atanh", ::atanh}, {"cbrt", ::cbrt},   {"ceil", ::ceil},   {"cos", ::cos},
      {"cosh", ::cosh},   {"exp", ::exp},     {"expm1", ::expm1}, {"floor", ::floor}, {"log", ::log},
      {"log10", ::log10}, {"log1p", ::log1p}, {"log2", ::log2},   {"sin", ::sin},     {"sinh", ::sinh},
      {"sqrt", ::sqrt},   {"tan", ::tan},     {"tanh", ::tanh},   {"trunc", ::trunc},
  };
  const auto fold = [&](double first, auto step) {
    return std::accumulate(arguments.begin(), arguments.end(), first, step);
  };
  if (name == "min")
    return fold(Limits::infinity(), [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); });
  if (name == "max")
    return fold(-Limits::infinity(), [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); });
  if (name == "hypot") return fold(0, [](double a, double b) { return std::hypot(a, b); });

  arguments.resize(2, Limits::quiet_NaN());
  const double x = arguments[0];
  const double y = arguments[1];
  if (const auto found = unary.find(name); found != unary.end()) return found->second(x);
  if (name == "round") return x - std::floor(x) >= 0.5 ? std::ceil(x) : std::floor(x);
  if (name == "sign") return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
  if (name == "fround") return stored_as(Element::f32, x);
  if (name == "clz32") return std::countl_zero(to_u32(x));
  if (name == "imul") return as_signed(to_u32(x) * to_u32(y));
  if (name == "atan2") return std::atan2(x, y);
  if (name == "pow") return power(x, y);
  return std::nullopt;
}

}  // namespace kernelc::script
