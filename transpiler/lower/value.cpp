#include "lower/value.hpp"

#include <algorithm>

namespace kernelc::lower {

void refuse(Span span, std::string message, std::string help) {
  throw Refusal{span, std::move(message), std::move(help)};  // NOLINT(hicpp-exception-baseclass)
}

bool Value::is_input() const {
  if (kind != Kind::array) return false;
  const Value& cell = first_cell(*this);
  return cell.kind == Kind::cell && cell.store->access == Store::Access::input;
}

const Value* Value::field(const std::string& key) const {
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? nullptr : &children[found - keys.begin()];
}

Value scalar(Expr expr) {
  const bool is_boolean = expr.type == Type::boolean;
  if (!is_boolean) expr.type = Type::number;
  return {.expr = std::move(expr), .is_boolean = ir::boolean(is_boolean)};
}

Value undefined() {
  Value value = scalar(ir::number(ir::not_a_number));
  value.is_undefined = value.may_be_undefined = true;
  return value;
}

Value builtin(std::string name) { return {.kind = Value::Kind::builtin, .name = std::move(name)}; }

Value array_of(Expr length, Value element) {
  length.type = Type::number;
  return {.kind = Value::Kind::array, .expr = std::move(length), .children = ir::list_of<Value>(std::move(element))};
}

Value cell_of(Store& store) { return {.kind = Value::Kind::cell, .store = &store}; }

Expr read(ir::Variable* variable, std::vector<Expr> indices, Span span) {
  Expr result = ir::load(variable, std::move(indices), span);
  if (result.type != Type::boolean) result.type = Type::number;
  return result;
}

Expr arithmetic(Op op, Expr a, Span span) {
  const bool is_test = ir::has(op, ir::trait::predicate);
  return ir::make(op, is_test ? Type::boolean : Type::number, ir::list(std::move(a)), span);
}

Expr arithmetic(Op op, Expr a, Expr b, Span span) {
  return ir::make(op, ir::is_comparison(op) ? Type::boolean : Type::number, ir::list(std::move(a), std::move(b)), span);
}

std::string describe(const Value& value) {
  switch (value.kind) {
    case Value::Kind::scalar:
      return value.is_undefined ? "undefined" : value.is_boolean.is(1) ? "a boolean" : "a number";
    case Value::Kind::cell: return value.store->holds_booleans ? "a boolean" : "a number";
    case Value::Kind::record: return "an object";
    case Value::Kind::choice: return describe(first_defined(value));
    case Value::Kind::function: return "a function";
    case Value::Kind::builtin: return "'" + value.name + "'";
    default: return "an array";
  }
}

bool is_all_literal(const Value& value) {
  return value.kind == Value::Kind::scalar || (value.literal && std::ranges::all_of(value.children, is_all_literal));
}

const Value& first_defined(const Value& choice) {
  return *std::ranges::min_element(choice.children, {}, &Value::is_undefined);
}

Expr selects(const Expr& selector, std::size_t first, std::size_t end) {
  if (end == first + 1) return ir::equal(selector, static_cast<double>(first));
  return selector >= static_cast<double>(first) && selector < static_cast<double>(end);
}

const Value& first_cell(const Value& value) {
  return value.kind == Value::Kind::array ? first_cell(value.children.front()) : value;
}

const Value* own_cell(const Value& value) {
  if (value.kind == Value::Kind::cell) return &value;
  if (value.literal) return nullptr;
  for (std::size_t i = value.kind == Value::Kind::pointer ? 1 : 0; i < value.children.size(); ++i) {
    if (value.children[i].borrowed) continue;
    if (const Value* cell = own_cell(value.children[i])) return cell;
  }
  return nullptr;
}

Value with_index(Value element, const Expr& index) {
  for_each_cell(element, [&](Value& cell, int /*height*/) { cell.indices.push_back(index); });
  return element;
}

}  // namespace kernelc::lower
