// Reads, writes and storage for Values.
//
// Binding an array to a name copies nothing. But a variable that is reassigned, or a field that is, needs one place
// for all its values, so assigning to those copies. Two checks keep the copies from showing:
//  - A name for such a place must not see the next value. Memory watches for that, and makes the name copy in turn.
//  - A write to one of two copies must not be read through the other. aliases.hpp refuses that.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "ir/walk.hpp"
#include "lower/lessons.hpp"
#include "lower/value.hpp"

namespace kernelc::lower {

inline constexpr int max_input_rank = 4;
inline constexpr int max_local_elements = 16384;

/// Tests that are tried in turn nest one in another. More than this many are split, so that no pass runs out of stack.
inline constexpr std::size_t most_tests_in_turn = 512;

/// A variable that is reassigned. It has a holder for each shape of value, and remembers which is in use.
struct Slot {
  Site site;
  std::string name;
  std::vector<Value> holders;
  ir::Variable* selector = nullptr;
  std::string first_kind;  ///< describe() of its first value that was not undefined.
};

/// The arrays or objects that one `?:` or one call may give.
struct Merge {
  std::string name;
  std::vector<Value> alternatives;
  std::vector<std::size_t> owned;  ///< Those that are a literal's storage, which another of its shape can reuse.
  ir::Variable* selector = nullptr;
};

class Memory {
 public:
  /// A point in the block that is being built.
  struct Mark {
    std::size_t position;
    int time;
  };

  /// A value that was computed by the time of the mark.
  struct Operand {
    Value* value;
    Mark mark;
    Site site;
  };

  Memory(ir::Builder& code, Lessons& lessons) : code_(code), lessons_(lessons) {}

  // access.cpp: finding and reading.

  /// What a place holds now. Anything else is returned as it is.
  Value fetch(Value place, Span span);
  /// As fetch(), for an element whose value must know if it lay outside its array.
  Value fetch_noting_outside(Value cell, Span span);
  [[nodiscard]] bool may_hold_undefined(const Store& store) const;
  /// The place of an element.
  Value at(Value list, Expr index, Span span);
  Value field(Value object, const std::string& key, Span span);
  Expr length(const Value& list, Span span);
  /// The length of an array that is used as a whole.
  int fixed_length(const Value& list, Span span);
  /// The values of all its elements.
  std::vector<Value> elements(Value list, Span span);
  Expr to_number(Value value, Span span);
  Expr to_boolean(Value value, Span span);
  /// The value of an expression of constants, and of parameters that were given constants.
  [[nodiscard]] std::optional<double> constant_value(const Expr& expr) const;
  void note_constant(const ir::Variable* parameter, double value) { constants_[parameter] = value; }

  // guesses.cpp: the types of parameters that the signature leaves open.

  /// If a scalar comes from a parameter of guessed rank, guesses one more axis and returns true. `length` is that
  /// axis's, if the use tells it.
  bool guess_again(const Value& value, int length = 0);
  /// For two values that must be of one kind: guesses again if that can make an array of the one that is not.
  void guess_alike(const Value& first, const Value& second);

  // allocation.cpp: making storage.

  Store& add_store(const Value& like, Site site, const std::string& name, std::vector<int> shape = {});
  Value new_array(int length, const TypedArray* type, Value first, Site site);

  // writes.cpp: writing and copying.

  /// Stores a scalar's tag, and gives what to store in the variable itself.
  Expr prepare_store(const Value& cell, Value value, Span span);
  void assign(Value place, Value value, Site site, Span span);

  // slots.cpp: values that are one of several.

  Slot open_slot(Site site, const std::string& name);
  static Value place_of(const Slot& slot);
  /// Whether the value has another shape than all that the variable has been given so far.
  bool is_new_shape(const Slot& slot, const Value& value);
  void assign(Slot& slot, Value value, Site site, Span span);
  void merge_in(Merge& merge, Value value, Site site, Span span);
  static Value merged(Merge merge);

  // captures.cpp: values that must stay as they were.

  /// An expression that has this one's present value from now on.
  Expr settle(Expr expr, const std::string& name);
  /// Makes a value fit to keep under a name.
  Value hold(Value value, Site site, const std::string& name);
  [[nodiscard]] Mark mark() const { return {code_.block().size(), clock_}; }
  /// Keeps `value` as it was at the mark, whatever has been added since.
  void protect(Value& value, Mark mark, Site site);
  /// Likewise for several, in the order of their marks.
  void protect(std::span<const Operand> operands);
  /// Keeps an assignment's target the place that it was at the mark.
  void protect_target(Value& place, Mark mark, Site site);
  void enter_loop();
  void leave_loop();
  [[nodiscard]] bool is_in_loop() const { return open_loop_ >= 0; }
  /// Learns which names must copy.
  void review_captures();

 private:
  static constexpr int whole_variable = 1 << 20;            ///< The height of a place that is inside nothing.
  static constexpr const char* unnamed_array = "elements";  ///< What `new` calls an array, until it is given a name.

  struct Use {
    int time = 0;
    int loop = -1;  ///< The innermost loop around it.
  };
  /// A name was given to a reference at `site`. `height` counts the steps from what it names down to the cell.
  struct Capture {
    const Store* store;
    Site site;
    int time;
    int height;
    int earlier;  ///< The capture that this one was made from, or -1.
    Use last_use;
  };
  struct Loop {
    int begin;
    int end;
    int outer;
  };
  using Shares = std::set<std::tuple<int, int, int, ir::Variable*, ir::Variable*>>;

  Expr is_inside(const Value& cell);
  Expr is_present(const Value& aggregate, Span span);
  [[nodiscard]] bool may_be_blank(const Value& aggregate) const;
  void note_tested(const Value& aggregate);
  [[nodiscard]] bool is_tested(const Value& place) const;
  /// `kept` if `source` lies inside its array, and else undefined.
  Value if_present(const Value& source, Value kept, Span span);
  Value fetch_cell(const Value& cell, Span span);
  Value at_tuple(Value tuple, Expr index, Span span);
  void for_each_alternative(const Value& value, const std::function<void(const Value&)>& emit);

  Value allocate(const Value& like, Site site, const std::string& name, const std::vector<int>& shape = {});
  Value materialise(Value literal, const std::string& name);
  Value clone(const Value& value, Site site, const std::string& name);
  bool fits(const Value& place, const Value& value, bool copies_rows = false);
  /// Fails the run if the place is outside an array that JavaScript would extend.
  void require_inside(Value& place, Span span);
  void require_index(const Expr& index, int length, Span span);
  void note_if_undefined(const Store& store, const Value& value);
  void write(const Value& cell, Value value, Span span);
  void overwrite(const Value& place, Value value, int base_height, Site site, Span span);
  /// As overwrite(), for a place that has no value yet on this path.
  void fill_in(const Value& place, Value value, int base_height, Site site, Span span);
  void copy(const Value& place, const Value& value, int shared_height, Shares& shares, Span span);
  void detach(Value& value, const Value& place, Site site);
  Value add_holder(Slot& slot, const Value& like);

  void capture(Value& value, Site site);
  void note_use(const Value& cell);
  void save(const Operand& operand, const ir::VariableSet& written);
  [[nodiscard]] bool is_replaced(const Store* store, int least_height, int after, int before) const;
  /// Whether the value's place, or one that is `levels` or more around it, was given another since then.
  [[nodiscard]] bool is_replaced_since(const Value& value, int levels, int time) const;

  ir::Builder& code_;
  Lessons& lessons_;
  std::unordered_map<const ir::Variable*, double> constants_;
  int clock_ = 0;
  std::vector<Capture> captures_;
  /// When each store was given a new array or object, by that one's height.
  std::unordered_map<const Store*, std::map<int, std::vector<int>>> replacements_;
  std::vector<Loop> loops_;
  int open_loop_ = -1;
};

}  // namespace kernelc::lower
