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

/// The element that `.r`, `.g`, `.b` or `.a` stands for in a plain array; npos for any other key.
inline std::size_t channel_of(const std::string& key) {
  return key.size() == 1 ? std::string_view("rgba").find(key) : std::string_view::npos;
}

[[noreturn]] void refuse_unusable_field(const std::string& key, const std::string& reason, Span span);
[[noreturn]] void refuse_missing_column(const Input& table, const std::string& key, Span span);
/// "its columns are 'a', 'b'", for a message.
std::string list_columns(const Input& table);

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

  /// What to do about a field that an object lacks.
  enum class Missing { refuse, is_undefined, add };
  using Test = std::function<bool(const Value&)>;
  using Visit = std::function<void(Value element, const Expr& index)>;
  /// A way through an array: call `step` for each position below `extent`, in order. It may skip the visit.
  struct Walk {
    Expr extent;
    std::function<void(const Expr& position, const Visit&)> step;
  };

  Memory(ir::Builder& code, Inference& inference);

  // access.cpp: finding and reading.

  /// What a place holds now. Anything else is returned as it is.
  Value fetch(Value place, Span span);
  /// The place of an element, or of a field.
  Value at(Value list, Expr index, Span span);
  /// The place of an element that is known to exist.
  Value item(Value list, Expr index, Span span);
  Value field(Value object, const std::string& key, Span span, Missing missing = Missing::refuse);
  Expr length(const Value& list, Span span);
  /// The length of an array that is used as a whole, and the values of all its elements.
  int fixed_length(const Value& list, Span span);
  std::vector<Value> elements(Value list, Span span);
  /// Whether an array's elements are few enough to list, rather than to loop over.
  bool is_short(const Value& list);
  Expr to_boolean(Value value, Span span);

  // tables.cpp: the names of a table's columns.

  /// Whether the value is a table with a header, or a part of one, in its form of an array.
  [[nodiscard]] bool is_from_table(const Value& value) const { return table_behind(value).has_value(); }
  /// Once the kernel is lowered: refuses, or warns of, a `row.length` that may mean two things.
  void finish_tables();

  // choices.cpp: values that are one of several.

  /// Adds the code that `emit` makes for each part of a choice, to run if that part is the chosen one.
  void for_each_alternative(const Value& value, const std::function<void(const Value&)>& emit);
  /// `each` of whichever value it is.
  static Expr select_among(const Value& value, const std::function<Expr(const Value&)>& each);
  /// The same for a boolean, in a form from which the range analysis can tell which value it is.
  static Expr test_among(const Value& value, const std::function<Expr(const Value&)>& each);
  /// The value, on a path where it is known to pass the test.
  static Value narrowed(Value value, const Test& test);
  Scalar merge_scalars(const Choice& choice, Span span);
  /// What the holder that the selector numbers has in it.
  Value chosen_holder(Expr selector, std::span<const Value> holders, Span span);

  // folding.cpp: what is known before the run.

  /// The value of an expression of constants, and of variables that were given constants.
  [[nodiscard]] std::optional<double> constant_value(const Expr& expr) const;
  /// The same with the lengths of inputs too, which the shader then assumes. Nothing if it is more than `most`.
  std::optional<double> assumed_value(const Expr& expr, double most);
  void note_if_constant(const ir::Variable* variable, const Expr& value);

  // lists.cpp: arrays that grow and shrink.

  void push(const Value& list, Value element, Span span, Site site);
  /// `list[index] = element`, which may add one element at the end.
  void store_in_list(const Value& list, Expr index, Value element, Site site);
  void set_length(const Value& list, Expr length, Span span);
  /// The array that was just made; or, if it is found to grow, a list of its elements.
  Value with_room(Value array, Site site);
  /// An empty list for `most` elements like this one, or for the kernel's capacity.
  Value new_list(const Value& element, std::optional<double> most, Site site);
  /// Drops the last element of a list that has one.
  void shorten(const Value& list, Span span);
  void set_count(const Value& list, Expr count, Span span);

  // views.cpp: arrays that are computed on demand.

  /// The view; or, if it is short or has been found to need them, its elements in an array of their own.
  Value offer(LazyArray array, Site site);
  /// For what no view can do. Ends the statement; in the next round, the view is an array.
  [[noreturn]] void require_elements(const View& view);
  Walk walk(const Value& list, Span span);
  void for_each_element(const Value& list, Span span, const Visit& visit);
  /// A view that nothing has read may still have had effects.
  void finish_views();

  // buffers.cpp: typed arrays that share their bytes.

  Value buffer_of(const Value& array, Site site);
  Value new_buffer(double bytes, Site site);
  /// Nothing if the value is no buffer.
  std::optional<Value> view_of_buffer(const Value& buffer, const TypedArray& type, Span span);

  // exits.cpp: leaving several functions at once.

  /// Sets the flag and returns. So does each caller, as far as the one that the flag belongs to.
  void leave_calls(ir::Variable* flag);
  /// Ends the thread, after a fault.
  void end_thread() { leave_calls(has_failed_); }
  /// Keeps the function that is being lowered from counting as pure.
  void note_effect();

  // gpujs_arrays.cpp: the arrays whose Indexing is gpu.js's.

  /// What gpu.js reads where JavaScript finds this element or row, if that is something else.
  std::optional<Value> read_as_gpujs(const Value& found, Site site);

  // absence.cpp: null and undefined.

  bool tracks_absence() { return inference.holds({Finding::tracks_absence}); }
  bool keeps(Tag tag) { return tag != Tag::undefined || tracks_absence(); }
  Scalar null();
  Expr tag_in(const Cell& cell, Tag tag, Span span);
  /// Whether a value, of any form, has the tag.
  Expr has_tag(const Value& value, Tag tag, Span span);
  Expr is_absent(const Value& value, Span span);
  /// The value, on a path where it is neither null nor undefined.
  static Value present(Value value);
  /// Fails the run where JavaScript would, on taking `what` of null; with `or_undefined`, of that too.
  Value require_present(Value value, std::string_view what, bool or_undefined, Span span);
  /// `kept` if `source` lies inside its array, and else undefined.
  Value if_present(const Value& source, Value kept, Span span);

  // allocation.cpp: making storage.

  Cell add_cell(const Value& like, Site site, const std::string& name, std::vector<int> shape = {});
  /// A place for values of this shape, in arrays of `shape`.
  Value allocate(const Value& like, Site site, const std::string& name, const std::vector<int>& shape = {});
  /// A sample of the value's shape, which outlasts the round.
  Value sample_of(const Value& value, Site site);
  Value materialise(Value literal, const std::string& name);
  Value new_array(int length, const TypedArray* type, const Scalar& first, Site site);
  /// Gives an object that is being made the fields that it is later found to be assigned.
  void add_later_fields(Record& record, Site origin);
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

  /// Runs code that only moves an array's elements among its own places, and so makes no alias.
  void permute(const ir::Builder::Body& moves);
  /// Of two elements that lie inside one array.
  void exchange(const Value& one, const Value& other, Site site);
  /// Refuses a function whose variables a loop makes anew, for a place that outlasts the loop's turn.
  void require_lasting(const Value& value, int place_since, Span span) const;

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
  std::vector<ir::Variable*> exits;   ///< The flag of each leave_calls() so far.
  /// Finds a table's column by its name. The key is the index of the input that has the same cells by position.
  std::map<int, std::function<Value(const std::string&, Span)>> tables;
  int first_field = 0;  ///< The position of the first guessed field among the inputs.

 private:
  /// The notes for aliases.hpp that one copy leaves, by their variables' ids and their height.
  using Shares = std::map<std::tuple<int, int, int>, ir::Stmt>;

  /// An input or a constant that is an array with a header.
  struct Table {
    std::string name;
    const TableHeader* header = nullptr;
    int input = -1;  ///< None if it is compiled in.
    int axes = 0;    ///< How many of its indices have been chosen.
  };
  /// How the kernel reads the rows of one.
  struct TableUse {
    std::vector<std::string> names;
    bool by_name = false;
    bool by_position = false;
    std::optional<Span> length;   ///< The first `row.length`.
    bool counts_columns = false;  ///< That is the number of columns, even if one has the name.
  };

  Value copy_of_vector(Value vector, Site site, int guess);
  Scalar fetch_cell(const Cell& given, Span span);
  Value at_list(const List& list, Expr index, Span span);
  Value element_of_chosen(Value choice, const std::function<Value(Value)>& element_of, Span span);
  Value at_view(const View& view, Expr index, Span span);
  /// Lowers a use of a view, and learns whether it could tell the view from an array.
  void use_view(LazyArray& view, const std::function<Value()>& compute_element);
  Value compute_all(LazyArray& view);
  int counted_length(const Value& list, Span span);
  Value allocate_list(const Value& like, const Growth& growth, Site site, const std::string& name,
                      std::vector<int> shape);
  void require_room(const List& list, const Expr& count, Span span);
  Expr read_packed(const Cell& cell, Span span);
  void write_packed(const Cell& place, Expr value, Span span);
  Value at_tuple(std::vector<Value> items, Expr index, Span span);
  [[nodiscard]] std::optional<Table> table_behind(const Value& value) const;
  TableUse& use_of(const Table& table);
  /// `row.key` and `row[2020]`, if that is a table's row and this a column's name.
  std::optional<Value> cell_by_name(const Value& row, const std::string& key, Span span, Missing missing);
  std::optional<Value> cell_by_number(const Value& row, const Expr& index, Span span);
  Value cell_in_place(const Value& row, const Table& table, const std::string& key, Span span);
  void warn_of_near_miss(const Input& table, const std::string& key, Span span);
  void warn_of_near_miss(const std::string& table, const std::vector<std::string>& names, const std::string& key,
                         Span span);
  /// Refuses `list.r` as a colour's channel, and `list.length`, where the list may be a copy of a row with that column.
  void require_no_column(const Value& list, const std::string& key, Span span);
  /// What a RowPointer points to, with no indices. Any other value stands for itself.
  [[nodiscard]] const Value& row_of(const Value& value) const;

  Expr is_inside(const Cell& cell);
  Expr is_present(const Value& aggregate, Span span);
  bool may_be_blank(const Value& aggregate);
  void note_if_blank(const Value& place, const Value& source, Span span);
  void note_tested(const Value& aggregate);
  bool is_tested(const Value& place);

  Value allocate_shape(const Value& like, Site site, const std::string& name, const std::vector<int>& shape);
  /// Learns, if it can, that a place must hold one more shape.
  bool widen(const Value& place, const Value& value, Site site);
  Value allocate_for(const Value& value, Site site, const std::string& name);
  Value clone(const Value& value, Site site, const std::string& name);
  /// argument_writes.cpp
  void write_argument(const Cell& cell, Value value, Span span);
  void require_inside(Value& place, Span span);
  void detach(Value& value, const Value& place, Site site);
  void copy(const Value& place, const Value& value, int shared_height, Shares& shares, Span span);

  void copy_list(const List& place, const Value& source,
                 const std::function<void(const Value&, const Value&)>& copy_part, Span span);

  std::unordered_map<const ir::Variable*, double> constants_;
  std::unordered_map<const ir::Variable*, Expr> sizes_;  ///< Those whose values follow from the lengths of inputs.
  std::vector<std::shared_ptr<LazyArray>> views_;
  std::map<std::string, TableUse> table_uses_;
  ir::Variable* has_failed_;
  ir::Variable* has_logged_;
  ir::Variable* constant_object_ = nullptr;  ///< Stands for any, in the notes for aliases.hpp.
};

}  // namespace kernelc::lower
