#include "lower/value.hpp"

#include "lower/prelude.hpp"
#include "lower/views.hpp"
#include "syntax/text.hpp"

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

const Value& List::room() const { return parts.front(); }
const Value& List::count() const { return parts.back(); }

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
  Scalar value{std::move(expr)};
  for (const Tag tag : all_tags) value.tags[tag] = ir::boolean(tag == Tag::boolean && is_boolean);
  return value;
}

Scalar tagged(Expr expr, Tag tag) {
  Scalar value = scalar(std::move(expr));
  value.tags[tag] = ir::boolean(true);
  return value;
}

Scalar undefined() { return absent(ir::boolean(false)); }

Scalar absent(Expr is_null) {
  Scalar value = scalar(ir::select(is_null, ir::number(0), ir::number(ir::not_a_number)));
  value.tags[Tag::undefined] = !is_null;
  value.tags[Tag::null] = std::move(is_null);
  value.is_absent = true;
  return value;
}

Value array_of(Expr length, Value element) {
  length.type = Type::number;
  return Array{std::move(length), ir::list_of<Value>(std::move(element))};
}

Value literal_of(Value parts, Site site) {
  parts.literal = parts.origin = site;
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
  if (value.is_absent()) return value.is_undefined() ? Category::undefined : Category::null;
  if (value.is<Scalar, Cell>()) {
    const auto has = [&](Tag tag) {
      return value.is<Cell>() ? value.as<Cell>()->store->holds[tag] : value.as<Scalar>()->tags[tag].is(1);
    };
    return has(Tag::boolean) ? Category::boolean : has(Tag::string) ? Category::string : Category::number;
  }
  if (value.is<Choice>()) return category_of(first_defined(value));
  if (value.is<Variant>()) return category_of(*std::ranges::min_element(value.parts(), {}, &Value::is<Cell>));
  if (value.is<Text>()) return Category::string;
  if (value.is<Callable>()) return Category::function;
  if (const auto* builtin = value.as<Builtin>()) {
    const std::string& name = builtin->name;
    const bool is_object = syntax::is_one_of(name, "Math Atomics console this this.thread this.output this.constants");
    return is_object ? Category::builtin : Category::function;
  }
  return !value.is<Record>() ? Category::array : is_bigint(value) ? Category::bigint : Category::object;
}

std::string describe(Category category) {
  constexpr std::array words{"undefined", "null",     "a number",  "a boolean",  "a string",
                             "a BigInt",  "an array", "an object", "a function", "a builtin"};
  return words.at(static_cast<std::size_t>(category));
}

std::string describe(const Value& value) {
  return value.is<Builtin>() ? fmt::format("'{}'", value.as<Builtin>()->name) : describe(category_of(value));
}

const Scalar& as_scalar(const Value& value, Span span) {
  if (const auto* held = value.as<Scalar>()) return *held;
  const Category category = category_of(value);
  if (category == Category::function || category == Category::builtin)
    refuse(span, fmt::format("this is {}, where a number is needed", describe(value)),
           "call it, or name one of its properties");
  if (category == Category::string)
    refuse(span, "a string that is put together at run time can only be logged or thrown", "work with its numbers");
  if (category == Category::bigint) refuse(span, "this is a BigInt, where a number is needed", "write Number(value)");
  if (category == Category::object)
    refuse(span, "this is an object, where a number is needed", "pick one of its fields, as in point.x");
  const std::string name = value.is_input() ? fmt::format(" of '{}'", innermost_cell(value)->store->name) : "";
  refuse(span, fmt::format("this is {}, where a number is needed", describe(value)),
         fmt::format("pick one element{} with an index, as in a[i]", name));
}

Expr to_number(Value value, Span span) {
  if (!as_scalar(value, span).tags[Tag::string].is(0)) {
    refuse(span,
           fmt::format("this {} a string, where a number is needed",
                       category_of(value) == Category::string ? "is" : "may be"),
           "compare it with ===, or take a character's number with charCodeAt");
  }
  return ir::convert(Type::number, std::move(value.as<Scalar>()->expr));
}

std::vector<Expr> to_numbers(std::span<Value> values, Span span) {
  std::vector<Expr> numbers;
  for (Value& value : values) numbers.push_back(to_number(std::move(value), span));
  return numbers;
}

const Value& first_defined(const Value& value) {
  return value.is<Choice>() ? *std::ranges::min_element(value.parts(), {}, &Value::is_absent) : value;
}

void for_each_option(const Value& value, const std::function<void(const Value&)>& visit) {
  if (!value.is<Choice>()) return visit(value);
  for (const Value& part : value.parts()) for_each_option(part, visit);
}

bool any_option(const Value& value, const std::function<bool(const Value&)>& test) {
  return !value.is<Choice>()
             ? test(value)
             : std::ranges::any_of(value.parts(), [&](const Value& part) { return any_option(part, test); });
}

const TypedArray* species_of(const Value& array) {
  if (const auto* view = array.as<View>()) return view->array->species;
  if (array.is<Choice>()) return species_of(first_defined(array));
  if (array.is<List>()) return species_of(array.as<List>()->room());
  const Cell* cell = array.is<Array>() ? array.parts().front().as<Cell>() : nullptr;
  return cell == nullptr ? nullptr : cell->store->typed != nullptr ? cell->store->typed : cell->store->species;
}

int guess_behind(const Value& value) {
  if (value.is<Cell>() || value.is_input()) return innermost_cell(value)->store->guess;
  return value.is<Scalar>() ? value.as<Scalar>()->guess : -1;
}

std::optional<int> local_length(const Value& value) {
  if (value.is<Tuple>()) return static_cast<int>(value.parts().size());
  if (value.is<Array>() && !value.is_input() && value.as<Array>()->length.is_constant())
    return static_cast<int>(value.as<Array>()->length.value);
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
    for (Expr& tag : held->tags.each) {
      if (is_kept(tag)) visit(tag);
    }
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
