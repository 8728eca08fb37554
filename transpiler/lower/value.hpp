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
#include <set>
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

struct Value;
struct LazyArray;
struct Tally;

/// A place in the source, as reached through one chain of calls. It is the same in every round of lowering.
struct Site {
  int path = 0;
  const Node* node = nullptr;

  auto operator<=>(const Site&) const = default;
};

/// Every scalar is a number at run time: 0 or 1, a string's position in Inference::strings, 0 for null, NaN for
/// undefined. A boolean for each of these tags says what it stands for. Nearly all tags are constants.
enum class Tag { boolean, string, null, undefined };
inline constexpr std::array all_tags{Tag::boolean, Tag::string, Tag::null, Tag::undefined};

template <typename T>
struct ByTag {
  std::array<T, all_tags.size()> each{};

  T& operator[](Tag tag) { return each[static_cast<std::size_t>(tag)]; }
  const T& operator[](Tag tag) const { return each[static_cast<std::size_t>(tag)]; }
};

/// One IR variable that holds JavaScript values: a scalar variable, a field, or the elements of an array.
struct Store {
  enum class Access { writable, constant, input };

  ir::Variable* variable = nullptr;
  ByTag<ir::Variable*> tags{};  ///< For each tag that only some of its values have, which ones.
  ByTag<bool> holds{};          ///< Each other tag, of all its values.
  bool starts_absent = false;   ///< Its first value is null or undefined, so it may yet be given an object.
  bool is_unnamed = false;      ///< `new` made it, and its variable takes the first name that it is given.
  Indexing indexing = Indexing::javascript;
  const TypedArray* typed = nullptr;    ///< Set if it holds the elements of a local one.
  const TypedArray* species = nullptr;  ///< Likewise of an input or a constant; only methods such as `map` can tell.
  bool is_packed = false;               ///< The variable has the words of a buffer that typed arrays share.
  Access access = Access::writable;
  /// Of a field that some of an input's objects lack; see ParameterType::Field::absences.
  ir::Variable* absences = nullptr;
  ir::Variable* string_table = nullptr;  ///< Of an input of strings: what each of its numbers stands for.
  std::string name;
  Site site;
  int guess = -1;  ///< The parameter of guessed type, or the flat read, that its numbers come from.

  [[nodiscard]] bool is_mixed() const { return std::ranges::count(tags.each, nullptr) != std::ssize(tags.each); }
};

/// A number, a boolean, a string, null or undefined.
struct Scalar {
  Expr expr;
  ByTag<Expr> tags;        ///< One that is Op::any is not kept; see absence.cpp.
  bool is_absent = false;  ///< It is surely null or undefined, and so may stand where an array or object does.
  int guess = -1;          ///< As Store::guess.
  int input = -1;          ///< The input that it comes straight from, for messages.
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

/// An array that grows and shrinks. Its parts are an Array with room for all its elements, and a cell for their count.
struct List {
  std::vector<Value> parts;
  std::shared_ptr<Tally> tally;  ///< Null in a copy, and where the count is set in any way but by `push`.

  [[nodiscard]] const Value& room() const;
  [[nodiscard]] const Value& count() const;
};

/// An array whose elements are computed where they are read; see views.cpp.
struct View {
  std::shared_ptr<LazyArray> array;
};

/// A function, in JavaScript or in GLSL, or a class.
struct Callable {
  std::string name;  ///< Empty if it has none.
  const Node* source = nullptr;
  std::optional<Site> scope{};  ///< The innermost one that it needs; none outside the kernel.
  int since = 0;                ///< When that scope was entered, by the clock of borrows.hpp.
  const script::NativeFunction* native = nullptr;

  bool operator==(const Callable& other) const {
    return source == other.source && scope == other.scope && native == other.native;
  }
};

/// An object, with a part for each key.
struct Record {
  std::vector<std::string> keys;
  std::vector<Value> parts;
  std::string grid;  ///< "this.thread" or "this.output", if it was made from one.
  std::optional<Callable> class_{};
  bool is_unfinished = false;  ///< It is the `this` of a constructor, which may go on to add fields.
  /// It is an object of helpers around the kernel, as their `this`. What it lacks, they take from the kernel's `this`.
  bool holds_helpers = false;
  int guess = -1;                                 ///< As Store::guess.
  std::map<std::string, std::string> unusable{};  ///< The fields of an input that no kernel can read, and why.
  std::set<std::string> optional_keys{};          ///< Where one of these is undefined, the object has no such key.
  bool has_one_order = true;                      ///< Its keys are in the order of `keys` in every thread.
  int table = -1;                                 ///< The input that it is a row of, if that is a table.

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

/// A place for values of several shapes. Its parts are a cell that says which it has, and a place for each.
struct Variant {
  std::vector<Value> parts;
};

/// A string that is put together at run time, and so can only be logged or thrown. Its parts are the message's values.
struct Text {
  std::vector<Message::Piece> pieces;
  std::vector<Value> parts;
};

/// `this`, `Math`, `Math.sin` and their kin.
struct Builtin {
  std::string name;
};

/// What a place that can be assigned is known by, from one round to the next.
struct Home {
  Site site;
  std::string name;
  std::size_t axes = 0;  ///< Of the arrays above it.
  int since = 0;         ///< When it was made, by the clock of borrows.hpp.
};

struct Value : std::variant<Scalar, Cell, Array, Tuple, List, View, Record, Choice, RowPointer, Variant, Text, Callable,
                            Builtin> {
  using variant::variant;

  /// Set on a literal that has no storage yet: its scalars are expressions. `[a, b] = [b, a]` never needs any.
  std::optional<Site> literal;
  /// Set on an element or field that is another's array or object: the literal that took it in.
  std::optional<Site> borrowed;
  /// Where an array or object was made, or the one that it is a copy of. One that grows must have room from there on.
  std::optional<Site> origin;
  std::shared_ptr<const Home> home;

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
  [[nodiscard]] bool is_aggregate() const { return is<Array, Tuple, List, View, Record, Choice>(); }
  /// What no scalar variable can hold.
  [[nodiscard]] bool is_reference() const { return is_aggregate() || is<Text, Callable, Builtin>(); }
  [[nodiscard]] bool is_absent() const { return is<Scalar>() && as<Scalar>()->is_absent; }
  [[nodiscard]] bool is_undefined() const { return is_absent() && as<Scalar>()->tags[Tag::null].is(0); }
  /// A choice, or a place that gives one or a row. Such a form adds nothing to the height of its cells.
  [[nodiscard]] bool is_indirect() const { return is<Choice, RowPointer, Variant>(); }
  /// An input array, or a row of one.
  [[nodiscard]] bool is_input() const;
  /// A scalar, or a literal with no reference to anything else in it.
  [[nodiscard]] bool is_all_literal() const;
};

/// A boolean if the expression is one, and otherwise a number.
Scalar scalar(Expr expr);
/// A number that stands for a boolean, a string, null or undefined.
Scalar tagged(Expr expr, Tag tag);
Scalar undefined();
/// Null where the test holds, and otherwise undefined.
Scalar absent(Expr is_null);
inline bool is_kept(const Expr& tag) { return tag.op != Op::any; }
inline Cell cell_of(Store store) { return {std::make_shared<Store>(std::move(store))}; }
Value array_of(Expr length, Value element);
/// A tuple or a record that has no storage yet.
Value literal_of(Value parts, Site site);

/// Lowering sees every number as a `number`, whatever its variable's type.
Expr read(ir::Variable* variable, std::vector<Expr> indices = {}, Span span = {});
Expr arithmetic(Op op, Expr a, Span span = {});
Expr arithmetic(Op op, Expr a, Expr b, Span span = {});

/// What the kernel's author sees, whatever the form.
enum class Category { undefined, null, number, boolean, string, bigint, array, object, function, builtin };
Category category_of(const Value& value);
/// "a number", "an array", ... for messages only.
std::string describe(Category category);
std::string describe(const Value& value);

/// These refuse any other form.
const Scalar& as_scalar(const Value& value, Span span);
Expr to_number(Value value, Span span);
std::vector<Expr> to_numbers(std::span<Value> values, Span span);

/// A choice's first part that is not absent, if it has one. Any other value stands for itself.
const Value& first_defined(const Value& value);
/// Visits a value or, if it is a choice, each that it may be.
void for_each_option(const Value& value, const std::function<void(const Value&)>& visit);
bool any_option(const Value& value, const std::function<bool(const Value&)>& test);
/// The typed array that an array is, or null.
const TypedArray* species_of(const Value& array);
/// The parameter of guessed type that a scalar comes from, or that an input is; or -1.
int guess_behind(const Value& value);
/// The length of an array, if that is fixed.
std::optional<int> local_length(const Value& value);
/// The cell of an array of arrays of scalars, or else null.
const Cell* innermost_cell(const Value& value);
/// A cell whose indices are those that chose the value itself, if it has one.
const Cell* own_cell(const Value& value);

/// Visits each cell with its height.
template <typename V, typename Visit>
void for_each_cell(V& value, const Visit& visit, int height = 0) {
  if (auto* cell = std::get_if<Cell>(&value)) return visit(*cell, height);
  for (V& part : value.parts()) for_each_cell(part, visit, value.is_indirect() ? height : height + 1);
}

bool any_cell(const Value& value, const std::function<bool(const Cell&, int height)>& test);
/// Visits what a literal is made of, or else the value itself.
void for_each_leaf(Value& value, const std::function<void(Value&)>& visit);
/// Visits the expressions that a value depends on at run time.
void for_each_expr(Value& value, const std::function<void(Expr&)>& visit);

}  // namespace kernelc::lower
