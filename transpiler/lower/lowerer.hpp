// One round of lowering: the walk over the syntax tree. It decides what is evaluated, and in which order. What a name
// means, where a value is kept and what a call gives back are the business of its parts.
#pragma once

#include <deque>

#include "lower/environment.hpp"
#include "lower/lower.hpp"
#include "lower/operators.hpp"
#include "lower/outer_scope.hpp"
#include "lower/prelude.hpp"
#include "lower/results.hpp"
#include "syntax/classes.hpp"
#include "syntax/text.hpp"

namespace kernelc::lower {

class Lowerer {
 public:
  Lowerer(const script::Program& program, const Entry& entry, Lowered& result, Inference& inference);

  /// Lowers the kernel into the result.
  void run();

 private:
  using Body = ir::Builder::Body;
  using Labels = std::vector<std::string>;

  /// What a `break` or `continue` can name.
  struct JumpTarget {
    const Node* statement = nullptr;
    Labels labels;
    int break_label = 0;
    int continue_label = 0;
  };

  /// The `this` of a call. Null stands for the kernel's own.
  using Receiver = std::shared_ptr<Value>;

  /// The loop that a call becomes if it ends in another of the same function.
  struct TailLoop {
    ir::Variable* again = nullptr;
    std::vector<std::optional<Slot>> parameters;  ///< Those that change from turn to turn.
  };

  /// The kernel, or a call that is being lowered.
  struct Frame {
    Callable callee;
    const Node* call = nullptr;  ///< Null for the kernel.
    std::vector<Value> arguments{};
    int path = 0;
    Returns* returns = nullptr;
    Environment* scope = nullptr;  ///< The innermost one.
    /// Its tests of constants are decided as it is lowered: a recursion ends that way, and the prelude chooses by type.
    bool is_specialised = false;
    TailLoop* loop = nullptr;
    std::vector<JumpTarget> targets{};
    std::map<const Node*, Value> evaluated{};  ///< The links of an optional chain that have been tested.
  };

  // lower.cpp
  [[nodiscard]] Site site(const Node& node) const { return {frames_.back().path, &node}; }
  Site fresh_site(const Node& node) { return memory_.inference.fresh_site(site(node)); }
  [[nodiscard]] Environment& scope() const { return *frames_.back().scope; }
  /// The scope lasts until the attempt() around it ends.
  void enter_scope(const Node& node);
  /// Runs `body`. If that is refused, reports why and returns false.
  bool attempt(const Body& body);
  void report(const Refusal& refusal);
  void spend(const Node& node);
  void note_progress() { result_.progress += refusals_ == 0 ? 1 : 0; }
  /// The node itself or, if it is the prelude's, the user's call that led to it.
  [[nodiscard]] const Node& shown(const Node& node) const;

  // statements.cpp
  void statements(const Node& parent, std::size_t first = 0);
  void statement(const Node& node);
  void labelled_statement(const Node& node, Labels labels);
  void declaration(const Node& node);
  void if_statement(const Node& node);
  void with_target(const Node& node, const Labels& labels, const Body& body);
  void loop(const Node& node, const Labels& labels);
  void for_of(const Node& node, const Labels& labels);
  void add_loop(const Node& node, const Labels& labels, const std::function<Expr()>& test, const Body& body,
                const Body& step);
  void switch_statement(const Node& node, const Labels& labels);
  void cases_in_turn(const Node& node, const Value& subject);
  void cases_falling_through(const Node& node, const Value& subject);
  void jump(const Node& node);

  // expressions.cpp
  Value evaluate(const Node& node);
  /// Evaluates something that may be stored. A helper may also be given `this` or `this.constants`.
  Value data(const Node& node, bool is_for_helper = false);
  /// `condense` may replace a long array that is spread by one value.
  std::vector<Value> data_list(const Node& parent, std::size_t first, bool is_for_helper = false,
                               const std::function<Value(Value)>& condense = {});
  Lazy lazy(const Node& node) { return std::bind_front(&Lowerer::data, this, std::cref(node), false); }
  void discard(const Node& node);
  Expr condition(const Node& node);
  /// Whether a test holds, if only the side that runs should be lowered.
  std::optional<bool> decided(const Node& test, const Expr& condition);
  Value conditional(const Node& node);
  Value unary(const Node& node);
  Value type_of(const Node& node);
  Value binary_chain(const Node& node, bool is_condition);
  Value operate(std::string_view op, Value left, Value right, const Node& node);
  Value array_literal(const Node& node);

  // objects.cpp
  struct SpreadField {
    std::string key;
    Value value;
    Expr is_present;
  };
  std::vector<SpreadField> fields_to_spread(const Value& source, const Node& node);
  Value object_literal(const Node& node);
  Value call_on_objects(const std::string& name, std::vector<Value> arguments, const Node& node);

  // members.cpp
  /// What the script has for a chain of members on a name from around the kernel.
  [[nodiscard]] std::optional<script::Outer> outer_path(const Node& node) const;
  Value place(const Node& node);
  Value element(Value object, Value key, const Node& node);
  Expr index_of(Value key, const Node& node);
  Value member(Value object, const std::string& key, const Node& node, Memory::Missing missing);
  Value optional_chain(const Node& top);
  /// Lowers `each` once for each group of the subject's options. Those in a group have one key, or none.
  Value dispatch(Value subject, const Node& node, const std::function<std::optional<Callable>(const Value&)>& key_of,
                 const std::function<Value(Value, const std::optional<Callable>&)>& each);

  // assignments.cpp
  /// What an assignment writes: a variable, an element or a field, or else something with a `set` of its own.
  struct Reference {
    Slot* slot = nullptr;
    Value place = undefined();
    Lazy get{};
    std::function<void(Value)> set{};
  };
  Reference reference(const Node& node);
  Reference member_reference(Value object, const std::string& key, const Node& node);
  Reference element_reference(const Node& node);
  Value read_before_write(Reference& target, Span span);
  void write(const Reference& target, Value value, const Node& node);
  Value assignment(const Node& node, bool is_used);
  Value update(const Node& node, bool is_used);
  void bind(const Node& pattern, Value value, bool declares);
  void bind_list(const Node& pattern, Value list, bool declares);
  void bind_rest(const Node& rest, std::vector<Value> items, std::ptrdiff_t first, bool declares);
  void bind_record(const Node& pattern, Value object, bool declares);

  // calls.cpp: finding what is called.
  Value call(const Node& node);
  Value call_method(const Node& node);
  Value call_value(Value callee, const Receiver& self, std::vector<Value> arguments, const Node& node);
  Value call_global(const std::string& name, std::vector<Value> arguments, const Node& node);
  Value call_prelude(Prelude file, std::string_view name, std::vector<Value> arguments, const Node& node);
  Value this_value(const Node& node);

  // helpers.cpp: lowering a call of a function in JavaScript.
  Value invoke(const Callable& callee, const Receiver& self, std::vector<Value> arguments, const Node& node);
  Value call_helper(Callable callee, Receiver self, std::vector<Value> arguments, const Node& node,
                    TailLoop* loop = nullptr);
  Value call_in_loop(const Callable& callee, const Receiver& self, std::vector<Value> arguments, const Node& node);
  bool try_tail_call(std::size_t running, const Receiver& self, std::vector<Value>& arguments, const Node& node);
  void function_body(const Node& function, const Receiver& self, std::vector<Value> arguments);
  void add_return(Value value, const Node& node);

  // classes.cpp
  Value define_class(const Node& node);
  std::optional<Callable> base_of(const Callable& definition);
  /// The function of a method, a getter or a setter that a class has or inherits.
  std::optional<Callable> inherited(std::optional<Callable> definition, const std::string& key, syntax::Role role,
                                    bool is_static);
  /// The same for an object or a class, unless a field of its own hides it.
  std::optional<Callable> method_of(const Value& object, const std::string& key, syntax::Role role);
  Value static_member(const Callable& definition, const std::string& key, const Node& node, Memory::Missing missing);
  /// Lowers part of a class that is no function of it, with this `this`.
  void within(const Callable& definition, const Receiver& self, const Node& node, const Body& body);
  Value instantiate(const Callable& definition, std::vector<Value> arguments, const Node& node);
  void construct(const Callable& definition, const Receiver& self, std::vector<Value> arguments, const Node& node);
  void initialise_fields(const Callable& definition, const Receiver& self, const Node& node);
  void define_field(Value& object, const std::string& key, Value value, const Node& node);
  /// The class that `super` means here, and the one that it stands in.
  std::pair<Callable, Callable> super_class(const Node& node);
  Value call_super(const Node& node);
  Value instance_of(const Value& value, const Value& kind, const Node& node);

  // local_arrays.cpp
  Value new_value(const Node& node);
  /// `filling` is that of `new Array(n).fill(filling)`.
  Value new_array(const std::string& name, std::optional<Value> filling, std::vector<Value> arguments,
                  const Node& node);
  Value typed_copy(const TypedArray& type, Value list, const Node& node);

  // array_methods.cpp
  Value call_on_array(Value list, const Node& node);
  Value iterator_of(Value list, const Node& node);
  void require_no_holes(const Value& list, const Node& node);
  /// What `for...of` or a spread goes through.
  Value iterable(const Node& node);

  // intrinsics.cpp
  Value call_intrinsic(const std::string& name, std::vector<Value> arguments, const Node& node);
  Value make_view(const std::string& name, std::vector<Value> arguments, const Node& node);

  // strings.cpp
  Scalar string(const std::string& text);
  std::optional<std::string> known_string(const Value& value);
  /// A string's UTF-16 units, as an array of their numbers or of strings.
  Value characters(Value text, bool as_numbers, const Node& node);
  Value call_on_scalar(Value subject, const Node& node);
  Value field_by_string(Value object, const Value& key, const Node& node);

  // messages.cpp
  /// The values as text, end to end.
  Value concatenate(std::vector<Value> parts, const Node& node);
  void log(const std::string& method, std::vector<Value> arguments, const Node& node);
  void throw_statement(const Node& node);

  // bigints.cpp
  static Value bigint_literal(const Node& node);
  Value operate_on_bigints(std::string_view op, Value left, Value right, const Node& node);

  Lowered& result_;
  ir::Module& module_;
  const script::KernelDefinition& kernel_;
  ir::Builder code_;
  Memory memory_;
  Inputs inputs_;
  Outputs outputs_;
  Environments environments_;
  OuterScope outer_;
  std::deque<Frame> frames_;
  std::map<std::pair<std::string, bool>, Value> characters_;
  int expression_depth_ = 0;
  int statement_depth_ = 0;
  std::size_t spent_ = 0;
  std::size_t refusals_ = 0;   ///< Those that repeat an error too.
  bool has_run_away_ = false;  ///< A recursion has not ended, and its other branches would not either.
};

/// A field that no object has is most likely misspelt, unless what reads it, a member or a pattern's property, goes on
/// to test it.
Memory::Missing missing_at(const Node& read);

}  // namespace kernelc::lower
