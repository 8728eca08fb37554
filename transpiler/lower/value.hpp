// What a JavaScript expression stands for while it is lowered. Only scalars reach the IR. An array or an object is a
// tree, known at compile time, whose leaves are IR variables with the indices chosen so far. Passing one around copies
// the tree and not the variables, which is what makes it a reference.
//
//   const points = [{x: 1, y: 2}, {x: 3, y: 4}];    Array{2, Record{x: Cell{points_x}, y: Cell{points_y}}}
//   points[i]                                       Record{x: Cell{points_x, i}, y: Cell{points_y, i}}
//
// A cell's height is the number of arrays and objects above it in a tree: 2 in `points`, and 1 in `points[i]`.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <variant>

#include "lower/errors.hpp"
#include "script/builtins.hpp"
#include "script/program.hpp"

namespace kernelc::lower {

using ir::Expr;
using ir::Op;
using ir::Span;
using ir::Type;
using script::TypedArray;
using syntax::Binding;
using syntax::Kind;
using syntax::Node;

class Environment;
struct Value;

/// A place in the source, as reached through one chain of calls. It is the same in every round of lowering.
struct Site {
  int path = 0;
  const Node* node = nullptr;

  auto operator<=>(const Site&) const = default;
};

/// One IR variable that holds JavaScript values: a scalar variable, a field, or the elements of an array.
struct Store {
  enum class Access { writable, constant, input };

  ir::Variable* variable = nullptr;
  ir::Variable* tags = nullptr;  ///< If it is mixed, which values are booleans: `===` can tell.
  bool holds_booleans = false;
  bool is_mixed = false;    ///< It holds both booleans and numbers.
  bool is_unnamed = false;  ///< `new` made it, and its variable takes the first name that it is given.
  Indexing indexing = Indexing::javascript;
  const TypedArray* typed = nullptr;  ///< Set if it holds the elements of one.
  Access access = Access::writable;
  std::string name;
  Site site;
  int guess = -1;  ///< The parameter of guessed type, or the flat read, that its numbers come from.
};

/// A number, a boolean or undefined.
struct Scalar {
  Expr expr;
  Expr is_boolean;
  bool is_undefined = false;
  int guess = -1;  ///< As Store::guess.
  int input = -1;  ///< The input that it comes straight from, for messages.

  // Whether a NaN stands for undefined; see undefined.cpp.
  bool may_be_undefined = false;
  std::optional<Site> read_at;         ///< Where it was read, if it is an element as it stood in its array.
  ir::Variable* is_outside = nullptr;  ///< Whether that read was outside the array, if a default needs to know.
};

/// The place of a scalar.
struct Cell {
  std::shared_ptr<Store> store;
  std::vector<Expr> indices;
  int borrow = -1;  ///< The latest name that was given to it; see borrows.hpp.
};

/// An array whose elements are all like its one part. That part's cells lack this axis's index.
struct Array {
  Expr length;
  std::vector<Value> parts;
};

/// An array whose elements are its parts, each in a place of its own.
struct Tuple {
  std::vector<Value> parts;
};

/// An object, with a part for each key.
struct Record {
  std::vector<std::string> keys;
  std::vector<Value> parts;
  std::string grid;  ///< "this.thread" or "this.output", if it was made from one.

  [[nodiscard]] const Value* field(const std::string& key) const;
  void set(const std::string& key, Value value);
};

/// The part that the selector numbers at run time, or else the last.
struct Choice {
  Expr selector;
  std::vector<Value> parts;
  std::optional<Expr> index;  ///< Set if it is a tuple's element. The last part is then for an index outside the tuple.
};

/// A place that holds a row of an input, or all of it. Its parts are a cell for each index of the row.
struct RowPointer {
  int input = 0;
  std::vector<Value> parts;
};

/// A function of the user's, in JavaScript or in GLSL.
struct Callable {
  std::string name;  ///< Empty if it has none.
  const Node* source = nullptr;
  Environment* environment = nullptr;  ///< The scope that it was made in; null outside the kernel.
  const script::NativeFunction* native = nullptr;
};

/// `this`, `Math`, `Math.sin` and their kin.
struct Builtin {
  std::string name;
};

struct Value : std::variant<Scalar, Cell, Array, Tuple, Record, Choice, RowPointer, Callable, Builtin> {
  using variant::variant;

  /// Set on a literal that has no storage yet: its scalars are expressions. `[a, b] = [b, a]` never needs any.
  std::optional<Site> literal;
  /// Set on an element or field that is another's array or object: the literal that took it in.
  std::optional<Site> borrowed;

  template <typename... Forms>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Forms>(*this) || ...);
  }
  /// Null if it has another form.
  template <typename Form>
  [[nodiscard]] Form* as() {
    return std::get_if<Form>(this);
  }
  template <typename Form>
  [[nodiscard]] const Form* as() const {
    return std::get_if<Form>(this);
  }

  [[nodiscard]] std::span<Value> parts();
  [[nodiscard]] std::span<const Value> parts() const { return const_cast<Value*>(this)->parts(); }
  [[nodiscard]] bool is_aggregate() const { return is<Array, Tuple, Record, Choice>(); }
  [[nodiscard]] bool is_undefined() const { return is<Scalar>() && as<Scalar>()->is_undefined; }
  /// An input array, or a row of one.
  [[nodiscard]] bool is_input() const;
  /// A scalar, or a literal with no reference to anything else in it.
  [[nodiscard]] bool is_all_literal() const;
};

/// A boolean if the expression is one, and otherwise a number.
Scalar scalar(Expr expr);
Scalar undefined();
inline Cell cell_of(Store store) { return {std::make_shared<Store>(std::move(store))}; }
Value array_of(Expr length, Value element);
/// A tuple or a record that has no storage yet.
Value literal_of(Value parts, Site site);

/// Lowering sees every number as a `number`, whatever its variable's type.
Expr read(ir::Variable* variable, std::vector<Expr> indices = {}, Span span = {});
Expr arithmetic(Op op, Expr a, Span span = {});
Expr arithmetic(Op op, Expr a, Expr b, Span span = {});

/// What the kernel's author sees, whatever the form.
enum class Category { undefined, number, boolean, array, object, function, builtin };
Category category_of(const Value& value);
/// "a number", "an array", ... for messages only.
std::string describe(Category category);
std::string describe(const Value& value);

/// These refuse any other form.
const Scalar& as_scalar(const Value& value, Span span);
Expr to_number(Value value, Span span);
std::vector<Expr> to_numbers(std::span<Value> values, Span span);

/// A choice's first part that is not undefined, if it has one. Any other value stands for itself.
const Value& first_defined(const Value& value);
/// The parameter of guessed type that a scalar comes from, or that an input is; or -1.
int guess_behind(const Value& value);
/// The length of an array that is no input.
std::optional<int> local_length(const Value& value);
/// The cell of an array of arrays of scalars, or else null.
const Cell* innermost_cell(const Value& value);
/// A cell whose indices are those that chose the value itself, if it has one.
const Cell* own_cell(const Value& value);

/// Visits each cell with its height.
template <typename V, typename Visit>
void for_each_cell(V& value, const Visit& visit, int height = 0) {
  if (auto* cell = std::get_if<Cell>(&value)) return visit(*cell, height);
  for (V& part : value.parts())
    for_each_cell(part, visit, value.template is<Choice, RowPointer>() ? height : height + 1);
}

bool any_cell(const Value& value, const std::function<bool(const Cell&, int height)>& test);
/// Visits what a literal is made of, or else the value itself.
void for_each_leaf(Value& value, const std::function<void(Value&)>& visit);
/// Visits the expressions that a value depends on at run time.
void for_each_expr(Value& value, const std::function<void(Expr&)>& visit);

}  // namespace kernelc::lower
