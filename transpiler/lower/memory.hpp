// Reads, writes and storage for Values.
//
// Binding an array to a name copies nothing. But a variable that is reassigned, or a field that is, needs one place
// for all its values, so assigning to those copies. Two checks keep the copies from showing:
//  - A name for such a place must not see the next value. borrows.hpp makes the name copy in turn.
//  - A write to one of two copies must not be read through the other. aliases.hpp refuses that.
#pragma once

#include <tuple>

#include "ir/walk.hpp"
#include "lower/borrows.hpp"

namespace kernelc::lower {

inline constexpr int max_local_elements = 16384;
/// Tests that are tried in turn nest one in another. More than this many are split, so that no pass runs out of stack.
inline constexpr std::size_t most_tests_in_turn = 512;
/// The extra height of a place that is inside nothing, so that replacing it is higher than any name for it.
inline constexpr int whole_variable = 1 << 20;

class Memory {
 public:
  /// A point in the block that is being built.
  struct Mark {
    std::size_t position;
    int time;
  };
  /// A value that was computed by the time of the mark.
  struct Operand {
    Value value;
    Mark mark;
    Site site;
  };

  Memory(ir::Builder& code, Inference& inference) : code(code), module(code.module), inference(inference) {}

  // access.cpp: finding and reading.

  /// What a place holds now. Anything else is returned as it is.
  Value fetch(Value place, Span span);
  /// The place of an element, or of a field.
  Value at(Value list, Expr index, Span span);
  Value field(Value object, const std::string& key, Span span);
  Expr length(const Value& list, Span span);
  /// The length of an array that is used as a whole, and the values of all its elements.
  int fixed_length(const Value& list, Span span);
  std::vector<Value> elements(Value list, Span span);
  Expr to_boolean(Value value, Span span);
  /// Adds the code that `emit` makes for each part of a choice, to run if that part is the chosen one.
  void for_each_alternative(const Value& value, const std::function<void(const Value&)>& emit);
  /// The value of an expression of constants, and of variables that were given constants.
  [[nodiscard]] std::optional<double> constant_value(const Expr& expr) const;
  void note_if_constant(const ir::Variable* variable, const Expr& value);

  // gpujs_arrays.cpp: the arrays whose Indexing is gpu.js's.

  /// What gpu.js reads where JavaScript finds this element or row, if that is something else.
  std::optional<Value> read_as_gpujs(const Value& found, Site site);

  // undefined.cpp: what may be undefined at run time.

  /// As fetch(), for a member or an index of the source, which may go on to meet a default.
  Value fetch_for_default(Value place, Site site);
  bool may_hold_undefined(const Store& store);
  /// `kept` if `source` lies inside its array, and else undefined.
  Value if_present(const Value& source, Value kept, Span span);

  // allocation.cpp: making storage.

  Cell add_cell(const Value& like, Site site, const std::string& name, std::vector<int> shape = {});
  /// A place for values of this shape, in arrays of `shape`.
  Value allocate(const Value& like, Site site, const std::string& name, const std::vector<int>& shape = {});
  Value materialise(Value literal, const std::string& name);
  Value new_array(int length, const TypedArray* type, const Scalar& first, Site site);
  /// Whether the place can hold the value. With `copies_rows`, a local array can hold the numbers of an input's row.
  bool fits(const Value& place, const Value& value, bool copies_rows = false);

  // writes.cpp: writing and copying.

  /// Stores a scalar's tag, and gives what to store in the variable itself.
  Expr prepare_store(const Cell& cell, Value value, Span span);
  void write(const Cell& cell, Value value, Span span);
  /// An assignment to an element or a field.
  void assign(Value place, Value value, Site site);
  /// Copies a value that fits. fill_in() is for a place that has no value yet on this path.
  void overwrite(const Value& place, Value value, int extra_height, Site site);
  void fill_in(const Value& place, Value value, int extra_height, Site site);

  // snapshots.cpp: values that must stay as they were.

  /// An expression that has this one's present value from now on; or every such expression of a value.
  Expr settle(Expr expr, const std::string& name);
  void settle_all(Value& value, const std::string& name);
  /// Makes a value fit to keep under a name.
  Value hold(Value value, Site site, const std::string& name);
  [[nodiscard]] Mark mark() const { return {code.block().size(), borrows.now()}; }
  /// The value as it was at the mark, whatever has been added since; or several, in the order of their marks.
  Value as_at(Value value, Mark mark, Site site);
  std::vector<Value> as_at(std::vector<Operand> operands);
  /// The place that an assignment's target was at the mark.
  Value target_as_at(Value place, Mark mark, Site site);

  ir::Builder& code;
  ir::Module& module;
  Inference& inference;
  Borrows borrows{inference};
  std::map<int, Value> input_arrays;  ///< By their index among the inputs.

 private:
  /// The notes for aliases.hpp that one copy leaves, by their variables' ids and their height.
  using Shares = std::map<std::tuple<int, int, int>, ir::Stmt>;

  Value copy_of_vector(Value vector, Site site, int guess);
  Scalar fetch_cell(const Cell& cell, Span span);
  Value at_tuple(std::vector<Value> items, Expr index, Span span);
  /// What a RowPointer points to, with no indices. Any other value stands for itself.
  [[nodiscard]] const Value& row_of(const Value& value) const;

  Expr is_inside(const Cell& cell);
  Expr is_present(const Value& aggregate, Span span);
  bool may_be_blank(const Value& aggregate);
  void note_if_blank(const Value& place, const Value& source, Span span);
  void note_tested(const Value& aggregate);
  bool is_tested(const Value& place);
  void note_if_undefined(const Store& store, const Scalar& value);

  Value allocate_for(const Value& value, Site site, const std::string& name);
  Value clone(const Value& value, Site site, const std::string& name);
  void require_inside(Value& place, Span span);
  void detach(Value& value, const Value& place, Site site);
  void copy(const Value& place, const Value& value, int shared_height, Shares& shares, Span span);

  std::unordered_map<const ir::Variable*, double> constants_;
};

}  // namespace kernelc::lower
