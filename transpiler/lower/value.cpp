#include "lower/value.hpp"

namespace kernelc::lower {

const Value* Record::field(const std::string& key) const {
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? nullptr : &parts[found - keys.begin()];
}

/// As in JavaScript, a repeated key keeps its first position and its last value.
void Record::set(const std::string& key, Value value) {
  const auto position = std::ranges::find(keys, key) - keys.begin();
  if (position == std::ssize(keys)) keys.push_back(key);
  parts.resize(keys.size());
  parts[position] = std::move(value);
}

std::span<Value> Value::parts() {
  const auto parts_of = [](auto& form) -> std::span<Value> {
    if constexpr (requires { form.parts; }) return form.parts;
    return {};
  };
  return std::visit(parts_of, static_cast<variant&>(*this));
}

bool Value::is_input() const {
  const Cell* cell = is<Array>() ? innermost_cell(*this) : nullptr;
  return cell != nullptr && cell->store->access == Store::Access::input;
}

bool Value::is_all_literal() const {
  return is<Scalar>() || (literal && std::ranges::all_of(parts(), &Value::is_all_literal));
}

Scalar scalar(Expr expr) {
  const bool is_boolean = expr.type == Type::boolean;
  if (!is_boolean) expr.type = Type::number;
  return {std::move(expr), ir::boolean(is_boolean)};
}

Scalar undefined() {
  Scalar value = scalar(ir::number(ir::not_a_number));
  value.is_undefined = value.may_be_undefined = true;
  return value;
}

Value array_of(Expr length, Value element) {
  length.type = Type::number;
  return Array{std::move(length), ir::list_of<Value>(std::move(element))};
}

Value literal_of(Value parts, Site site) {
  parts.literal = site;
  return parts;
}

Expr read(ir::Variable* variable, std::vector<Expr> indices, Span span) {
  return scalar(ir::load(variable, std::move(indices), span)).expr;
}

Expr arithmetic(Op op, Expr a, Span span) {
  return ir::make(op, ir::gives_boolean(op) ? Type::boolean : Type::number, ir::list(std::move(a)), span);
}

Expr arithmetic(Op op, Expr a, Expr b, Span span) {
  return ir::make(op, ir::gives_boolean(op) ? Type::boolean : Type::number, ir::list(std::move(a), std::move(b)), span);
}

Category category_of(const Value& value) {
  if (value.is_undefined()) return Category::undefined;
  if (const auto* held = value.as<Scalar>()) return held->is_boolean.is(1) ? Category::boolean : Category::number;
  if (const auto* cell = value.as<Cell>()) return cell->store->holds_booleans ? Category::boolean : Category::number;
  if (value.is<Choice>()) return category_of(first_defined(value));
  if (value.is<Callable>()) return Category::function;
  if (value.is<Builtin>()) return Category::builtin;
  return value.is<Record>() ? Category::object : Category::array;
}

std::string describe(Category category) {
  constexpr std::array words{"undefined", "a number", "a boolean", "an array", "an object", "a function", "a builtin"};
  return words.at(static_cast<std::size_t>(category));
}

std::string describe(const Value& value) {
  return value.is<Builtin>() ? fmt::format("'{}'", value.as<Builtin>()->name) : describe(category_of(value));
}

const Scalar& as_scalar(const Value& value, Span span) {
  if (const auto* held = value.as<Scalar>()) return *held;
  if (value.is<Callable, Builtin>())
    refuse(span, describe(value) + " cannot be used as a value", "call it, or name one of its properties");
  const std::string name = value.is_input() ? fmt::format(" of '{}'", innermost_cell(value)->store->name) : "";
  refuse(span, fmt::format("this is {}, where a number is needed", describe(value)),
         fmt::format("pick one element{} with an index, as in a[i]", name));
}

Expr to_number(Value value, Span span) {
  as_scalar(value, span);
  return ir::convert(Type::number, std::move(value.as<Scalar>()->expr));
}

std::vector<Expr> to_numbers(std::span<Value> values, Span span) {
  std::vector<Expr> numbers;
  for (Value& value : values) numbers.push_back(to_number(std::move(value), span));
  return numbers;
}

const Value& first_defined(const Value& value) {
  return value.is<Choice>() ? *std::ranges::min_element(value.parts(), {}, &Value::is_undefined) : value;
}

int guess_behind(const Value& value) {
  if (value.is<Cell>() || value.is_input()) return innermost_cell(value)->store->guess;
  return value.is<Scalar>() ? value.as<Scalar>()->guess : -1;
}

std::optional<int> local_length(const Value& value) {
  if (value.is<Tuple>()) return static_cast<int>(value.parts().size());
  if (value.is<Array>() && !value.is_input()) return static_cast<int>(value.as<Array>()->length.value);
  return std::nullopt;
}

const Cell* innermost_cell(const Value& value) {
  return value.is<Array>() ? innermost_cell(value.parts().front()) : value.as<Cell>();
}

const Cell* own_cell(const Value& value) {
  if (value.is<Cell>() || value.literal) return value.as<Cell>();
  for (const Value& part : value.parts()) {
    if (const Cell* cell = part.borrowed ? nullptr : own_cell(part)) return cell;
  }
  return nullptr;
}

bool any_cell(const Value& value, const std::function<bool(const Cell&, int)>& test) {
  bool found = false;
  for_each_cell(value, [&](const Cell& cell, int height) { found = found || test(cell, height); });
  return found;
}

void for_each_leaf(Value& value, const std::function<void(Value&)>& visit) {
  if (!value.literal) return visit(value);
  for (Value& part : value.parts()) for_each_leaf(part, visit);
}

void for_each_expr(Value& value, const std::function<void(Expr&)>& visit) {
  if (auto* held = value.as<Scalar>()) {
    visit(held->is_boolean);
    visit(held->expr);
  } else if (auto* cell = value.as<Cell>()) {
    std::ranges::for_each(cell->indices, std::cref(visit));
  } else if (auto* choice = value.as<Choice>()) {
    visit(choice->selector);
    if (choice->index) visit(*choice->index);
  }
  for (Value& part : value.parts()) for_each_expr(part, visit);
}

}  // namespace kernelc::lower
