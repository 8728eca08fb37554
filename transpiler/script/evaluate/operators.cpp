// JavaScript's operators and Math.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <numeric>

#include "ir/op.hpp"
#include "script/evaluate/value.hpp"

namespace kernelc::script {
namespace {

using Limits = std::numeric_limits<double>;
constexpr std::size_t max_text_bytes = std::size_t{1} << 20;

std::optional<ir::Op> operator_named(std::string_view text) {
  using ir::Op;
  static const std::map<std::string_view, ir::Op> table{
      {"+", Op::add},       {"-", Op::subtract},    {"*", Op::multiply},     {"/", Op::divide},
      {"%", Op::remainder}, {"**", Op::power},      {"&", Op::bit_and},      {"|", Op::bit_or},
      {"^", Op::bit_xor},   {"<<", Op::shift_left}, {">>", Op::shift_right}, {">>>", Op::shift_right_unsigned},
      {"<", Op::less},      {">", Op::greater},     {"<=", Op::less_equal},  {">=", Op::greater_equal},
  };
  const auto found = table.find(text);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

std::string type_of(const Value& value, Span span) {
  if (value.is<double>()) return "number";
  if (value.is<bool>()) return "boolean";
  if (value.is<String>()) return "string";
  if (value.is<Undefined>()) return "undefined";
  if (value.is<Function>() || value.is<Kernel>()) return "function";
  if (value.is<Reference>() || value.is<Null>()) return "object";
  throw Stuck(span, "'typeof' is used on {}", describe(known(value)));
}

bool loosely_equal(const Value& left, const Value& right, Span span) {
  if (left.is_nullish() || right.is_nullish()) return left.is_nullish() && right.is_nullish();
  if (left.held.index() == right.held.index()) return strictly_equal(left, right);
  return to_number(left, span) == to_number(right, span);
}

}  // namespace

Value concatenate(const std::vector<Value>& parts, Span span) {
  Text joined{.lines = {span}};
  for (const Value& part : parts) {
    const String tail = *(part.is<String>() ? part : make_string(to_text(part, span), span)).as<String>();
    // The line that the two share stands where its text begins.
    if (joined.text.empty() || joined.text.ends_with('\n')) joined.lines.back() = tail->lines.front();
    joined.lines.insert(joined.lines.end(), tail->lines.begin() + 1, tail->lines.end());
    joined.text += tail->text;
    if (joined.text.size() > max_text_bytes) throw Stuck(span, "this string is too long");
  }
  return {std::make_shared<const Text>(std::move(joined))};
}

Value apply_unary(std::string_view op, const Value& operand, Span span) {
  if (op == "!") return {!is_truthy(operand, span)};
  if (op == "-") return {-to_number(operand, span)};
  if (op == "+") return {to_number(operand, span)};
  if (op == "~") return {static_cast<double>(~ir::to_int32(to_number(operand, span)))};
  if (op == "void") return {};
  if (op == "typeof") return make_string(type_of(settled(operand, span), span), span);
  throw Stuck(span, "'{}' is not evaluated before the script runs", op);
}

bool strictly_equal(const Value& left, const Value& right) {
  if (left.held.index() != right.held.index()) return false;
  if (left.is<double>() || left.is<bool>()) return to_number(left, {}) == to_number(right, {});
  if (left.is<String>()) return to_text(left, {}) == to_text(right, {});
  if (left.is<Function>()) return left.as<Function>()->node == right.as<Function>()->node;
  if (left.is<Builtin>()) return left.as<Builtin>()->path == right.as<Builtin>()->path;
  if (left.is<Kernel>()) return left.as<Kernel>()->site == right.as<Kernel>()->site;
  if (left.is<Handle>()) return *left.as<Handle>() == *right.as<Handle>();
  return left.is_nullish() || (left.collection() != nullptr && left.collection() == right.collection());
}

Value apply_binary(std::string_view op, const Value& left, const Value& right, Span span) {
  if (op == "===" || op == "!==") return {strictly_equal(settled(left, span), settled(right, span)) == (op == "===")};
  if (op == "==" || op == "!=") return {loosely_equal(settled(left, span), settled(right, span), span) == (op == "==")};
  if (op == "+" && (left.is<String>() || right.is<String>())) return concatenate({left, right}, span);
  const std::optional<ir::Op> operation = operator_named(op);
  if (!operation) throw Stuck(span, "'{}' is not evaluated before the script runs", op);
  const double a = to_number(left, span);
  const double result = ir::info(*operation).fold(a, to_number(right, span));
  return ir::is_comparison(*operation) ? Value{result != 0} : Value{result};
}

double stored_as(Element element, double value) {
  const ElementInfo& type = info(element);
  if (!type.is_integer) return element == Element::f64 ? value : static_cast<float>(value);
  const double count = type.high - type.low + 1;
  const double wrapped = std::fmod(static_cast<std::uint32_t>(ir::to_int32(value)), count);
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
  const auto rows = ir::all_ops();
  const auto row = std::ranges::find_if(rows, [&](const ir::OpInfo& op) { return op.in_math && op.name == name; });
  if (row == rows.end() || row->fold == nullptr) return std::nullopt;
  const auto fold_all = [&](double first) {
    return std::accumulate(arguments.begin(), arguments.end(), first, row->fold);
  };
  if (row->op == ir::Op::min) return fold_all(Limits::infinity());
  if (row->op == ir::Op::max) return fold_all(-Limits::infinity());
  if (row->op == ir::Op::hypot) return fold_all(0);
  arguments.resize(2, Limits::quiet_NaN());
  return row->fold(arguments[0], arguments[1]);
}

}  // namespace kernelc::script
