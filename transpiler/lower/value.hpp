// What a JavaScript expression stands for while it is lowered. Only scalars reach the IR. An array or an object is a
// tree, known at compile time, whose leaves are IR variables with the indices chosen so far. Passing one around copies
// the tree and not the variables, which is what makes it a reference.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/build.hpp"
#include "lower/typed_arrays.hpp"
#include "script/program.hpp"
#include "syntax/ast.hpp"

namespace kernelc::lower {

using ir::Expr;
using ir::Op;
using ir::Span;
using ir::Type;
using syntax::Node;

/// A place in the source, as reached through one chain of calls. It is the same in every round of lowering.
struct Site {
  int path = 0;
  const Node* node = nullptr;

  auto operator<=>(const Site&) const = default;
};

/// JavaScript that cannot be given its meaning. It ends the statement that is being lowered.
struct Refusal {
  Span span;
  std::string message;  ///< Empty if the cause has been reported already.
  std::string help;
};

[[noreturn]] void refuse(Span span, std::string message, std::string help = {});

/// One IR variable that holds JavaScript values: a scalar variable, a field, or the elements of an array.
struct Store {
  enum class Access { writable, constant, input };

  ir::Variable* variable = nullptr;
  /// Where it holds booleans and numbers, which is which: `===` can tell.
  ir::Variable* tags = nullptr;
  bool holds_booleans = false;
  const TypedArray* typed = nullptr;  ///< Set if it holds the elements of one.
  Access access = Access::writable;
  std::string name;  ///< For messages.
  Site site;
  int guess = -1;  ///< The parameter whose rank was guessed, if its numbers come from one.
};

struct Value {
  enum class Kind {
    scalar,    ///< `expr`, and whether it `is_boolean`
    cell,      ///< a scalar's place: `store` at `indices`
    array,     ///< `expr` elements, all like children[0], whose cells lack this axis's index
    tuple,     ///< an array whose elements are the `children`, each in its own place
    record,    ///< an object: `keys` and `children`
    choice,    ///< the child that `expr` numbers, or else the last; a tuple's element has its index in `indices`
    pointer,   ///< a place that holds a row of the input children[0]; the other children are its indices' cells
    function,  ///< `function`, or `native`
    builtin,   ///< `this`, `Math`, `Math.sin` and their kin, by `name`
  };

  Kind kind = Kind::scalar;
  Expr expr;
  Expr is_boolean;
  bool is_undefined = false;
  int guess = -1;  ///< As Store::guess.

  // Whether a scalar's NaN stands for undefined; see defaults.cpp.
  bool may_be_undefined = false;
  std::optional<Site> read_at;         ///< Where it was read, if it is an element as it stood in its array.
  ir::Variable* is_outside = nullptr;  ///< Whether that read was outside the array, if a default needs to know.

  Store* store = nullptr;
  std::vector<Expr> indices;
  int capture = -1;  ///< The latest name that was given to the cell; see captures.cpp.

  std::vector<Value> children;
  std::vector<std::string> keys;
  /// Set on a literal that has no storage yet: its scalars are expressions. `[a, b] = [b, a]` never needs any.
  std::optional<Site> literal;
  /// Set on an element or field that is another's array or object: the literal that took it in.
  std::optional<Site> borrowed;

  const Node* function = nullptr;
  const script::NativeFunction* native = nullptr;
  /// A function's or a builtin's; also `this.thread` or `this.output`, on a record made from one. On a scalar that
  /// comes straight from an input, why it cannot be indexed.
  std::string name;

  [[nodiscard]] bool is_list() const { return kind == Kind::array || kind == Kind::tuple; }
  [[nodiscard]] bool is_aggregate() const { return is_list() || kind == Kind::record || kind == Kind::choice; }
  /// An input array, or a row of one.
  [[nodiscard]] bool is_input() const;
  [[nodiscard]] const Value* field(const std::string& key) const;
};

/// A boolean if the expression is one, and otherwise a number.
Value scalar(Expr expr);
Value undefined();
Value builtin(std::string name);
Value array_of(Expr length, Value element);
Value cell_of(Store& store);

/// Lowering sees every number as a `number`, whatever its variable's type.
Expr read(ir::Variable* variable, std::vector<Expr> indices = {}, Span span = {});
Expr arithmetic(Op op, Expr a, Span span = {});
Expr arithmetic(Op op, Expr a, Expr b, Span span = {});

/// "a number", "an array", ... for messages.
std::string describe(const Value& value);

/// A scalar, or a literal with no reference to anything else in it.
bool is_all_literal(const Value& value);

/// A choice's first alternative that is not undefined, if it has one.
const Value& first_defined(const Value& choice);

/// Whether a choice's selector numbers one of the alternatives from `first` up to `end`.
Expr selects(const Expr& selector, std::size_t first, std::size_t end);

/// The innermost cell of an array of arrays.
const Value& first_cell(const Value& value);

/// A cell whose indices are those that chose the value itself, if it has one.
const Value* own_cell(const Value& value);

/// An array's element: its index is added to every cell.
Value with_index(Value element, const Expr& index);

/// Visits each cell with its height below `value`.
template <typename V, typename Visit>
void for_each_cell(V& value, const Visit& visit, int height = 0) {
  if (value.kind == Value::Kind::cell) return visit(value, height);
  const bool is_step = value.kind != Value::Kind::choice && value.kind != Value::Kind::pointer;
  for (std::size_t i = value.kind == Value::Kind::pointer ? 1 : 0; i < value.children.size(); ++i) {
    for_each_cell(value.children[i], visit, is_step ? height + 1 : height);
  }
}

/// Visits what a literal is made of, or else the value itself.
template <typename Visit>
void for_each_part(Value& value, const Visit& visit) {
  if (!value.literal) return visit(value);
  for (Value& child : value.children) for_each_part(child, visit);
}

/// Visits the expressions that a value depends on at run time.
template <typename Visit>
void for_each_expr(Value& value, const Visit& visit) {
  if (value.kind == Value::Kind::scalar) visit(value.is_boolean);
  if (value.kind == Value::Kind::scalar || value.kind == Value::Kind::choice) visit(value.expr);
  for (Expr& index : value.indices) visit(index);
  for (Value& child : value.children) for_each_expr(child, visit);
}

}  // namespace kernelc::lower
