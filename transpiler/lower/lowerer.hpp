// One round of lowering. Its methods are grouped in files by the syntax that they serve.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "lower/memory.hpp"

namespace kernelc::lower {

using syntax::Binding;
using Kind = syntax::Kind;

/// A longer chain of operators is cut into named parts, which keeps every tree shallow.
inline constexpr int longest_chain = 32;

inline constexpr const char* unnamed_function = "function";

class Lowerer {
 public:
  Lowerer(const script::Program& program, const Entry& entry, ir::Module& module, Lessons& lessons);

  /// Lowers the kernel into the module.
  void run();
  [[nodiscard]] const std::vector<Diagnostic>& errors() const { return errors_; }
  [[nodiscard]] int thread_axes() const { return thread_axes_; }

 private:
  /// A JavaScript variable. With no recursion and no function values, each has one instance at a time.
  struct Local {
    enum class State { undeclared, fixed, reassigned, broken } state = State::undeclared;
    Value value;
    Slot slot;
  };

  /// What a `break` or `continue` can name.
  struct JumpTarget {
    enum class Kind { loop, switch_, block } kind = Kind::block;
    std::vector<std::string> names;
    int break_label = 0;
    int continue_label = 0;
  };

  /// A call that is being lowered.
  struct Frame {
    const Node* function = nullptr;
    const Node* call = nullptr;    ///< Null for the kernel.
    const Node* method = nullptr;  ///< The `object.name` that was called, if it was called so.
    std::string name;
    std::string arguments;  ///< What it was given, in words.
    int path = 0;
    std::vector<JumpTarget> targets;
    Store* scalar_result = nullptr;
    Merge aggregate_result;
    bool returns_aggregate = false;
  };

  /// What an assignment writes: a variable, or an element or field.
  struct Reference {
    Slot* slot = nullptr;
    Value place;
  };

  struct NamedOutput {
    std::string name;
    std::vector<Expr> components;
    bool is_vector = false;
  };

  // lower.cpp
  [[nodiscard]] Site site(const Node& node) const { return {frames_.back().path, &node}; }
  void report(const Refusal& refusal);
  void spend(const Node& node);
  [[nodiscard]] std::string text_of(const Node& node) const;

  // inputs.cpp
  void declare_inputs();
  Value input_value(int index, Site at);
  Value add_input_array(int index, std::vector<int> shape);
  Value grid_value(const std::string& object, const std::string& key, const Node& node);

  // constants.cpp
  Value value_of_constant(const Constant& constant, const std::string& name);
  std::optional<Value> constant_table(const std::vector<const Constant*>& items, const std::vector<int>& shape,
                                      const std::string& name);
  Value outer_value(const script::Outer& outer, const std::string& name, const Node& node, const std::string& help);
  Value named_constant(const std::string& name, const Node& node);

  // results.cpp
  void return_from_kernel(Value value, const Node& node);
  NamedOutput output_of(std::string name, Value value, Span span);
  ir::Variable* result_variable(const NamedOutput& output, Element element, Span span);
  void record_part(const script::KernelDefinition::Part& part, const Value& value, Span span);
  void set_color(std::vector<Value> arguments, const Node& node);
  void finish_results();

  // names.cpp
  void enter_scope(const Node& scope);
  void leave_scope(const Node& scope);
  Value identifier(const Node& node);
  Value global(const Node& node);
  void initialise(const Node& name, Value value);
  Slot& assignable(const Node& name);
  /// After a refused declaration, so that each use of its names is not one more error.
  void break_names_of(const Node& pattern);

  // statements.cpp
  void statements(const Node& parent, std::size_t first = 0);
  void statement(const Node& node);
  void lower_statement(const Node& node, std::vector<std::string> labels);
  void declaration(const Node& node);
  void if_statement(const Node& node);
  void loop(const Node& node, std::vector<std::string> labels);
  void for_of(const Node& node, std::vector<std::string> labels);
  void add_loop(const Node& node, std::vector<std::string> labels, const std::function<Expr()>& test,
                const ir::Builder::Body& body, const ir::Builder::Body& step);
  void switch_statement(const Node& node, std::vector<std::string> labels);
  void cases_in_turn(const Node& node, const Value& subject);
  void cases_falling_through(const Node& node, const Value& subject);
  void with_target(JumpTarget target, const ir::Builder::Body& body);
  void jump(const Node& node);

  // expressions.cpp
  Value evaluate(const Node& node);
  /// Evaluates something that may be stored: not a function.
  Value data(const Node& node);
  Value as_data(Value value, const Node& node);
  /// A helper may also be given `this` or `this.constants`.
  Value argument(const Node& node);
  void discard(const Node& node);
  Expr number(const Node& node);
  Expr condition(const Node& node);
  using Evaluator = Value (Lowerer::*)(const Node&);
  std::vector<Value> evaluate_all(const Node& parent, std::size_t first, Evaluator each = &Lowerer::data);
  /// A chain of members on a name from around the kernel.
  [[nodiscard]] bool is_outer_path(const Node& node) const;
  Value place(const Node& node);
  Value member(Value object, const std::string& key, const Node& node);
  Value array_literal(const Node& node);
  Value object_literal(const Node& node);
  Value choose(Expr test, const std::function<Value()>& yes, const std::function<Value()>& no, const Node& node);

  // assignments.cpp
  Reference reference(const Node& node);
  /// For a target that is read and then written, whose indices are evaluated once.
  void settle_indices(Reference& target);
  Value read_reference(const Reference& target, Span span);
  void write_reference(const Reference& target, Value value, const Node& node);
  Value assignment(const Node& node, bool is_used);
  Value update(const Node& node, bool is_used);
  void bind(const Node& pattern, Value value, bool declares);
  void bind_list(const Node& pattern, Value list, bool declares);
  void bind_record(const Node& pattern, Value object, bool declares);
  Value other_fields(const Value& object, const Node& pattern);

  // defaults.cpp
  /// The value of a member or an index.
  Value element(const Node& node);
  Value or_default(Value value, const Node& pattern);

  // operators.cpp
  Value unary(const Node& node);
  Value binary_chain(const Node& node);
  Value logical(std::string_view op, Value left, const std::function<Value()>& right, const Node& node);
  Value binary(std::string_view op, Value left, Value right, const Node& node);
  Expr strictly_equal(Value left, Value right, Span span);

  // calls.cpp
  Value call(const Node& node);
  Value call_function(const Value& callee, std::vector<Value> arguments, const Node& node);
  Value this_value(const Node& node);
  void bind_parameters(const Node& function, std::vector<Value> arguments);
  void function_body(const Node& function);
  void return_statement(Value value, const Node& node);
  Value finish_call(ir::Function& function, std::vector<Expr> arguments, int first_own_variable, const Node& node);
  Value call_native(const script::NativeFunction& native, std::vector<Value> arguments, const Node& node);

  // library.cpp
  static std::vector<std::string> members_of(const std::string& object);
  Value builtin_member(const std::string& object, const std::string& key, const Node& node);
  Value call_builtin(const std::string& name, const Node& node);
  Value call_math(const ir::OpInfo& function, std::vector<Value> arguments, const Node& node);
  Value random(Span span);
  Value atomic(const std::string& name, std::vector<Value> arguments, const Node& node);
  Value sample(std::vector<Value> arguments, const Node& node);

  // local_arrays.cpp
  Value call_method(Value object, const Node& node);
  Value typed_copy(const TypedArray& type, Value list, const Node& node);
  Value construct(const Node& node, std::optional<Value> filling = {});

  const script::Program& program_;
  const Entry& entry_;
  ir::Module& module_;
  Lessons& lessons_;
  ir::Builder code_;
  Memory memory_;

  std::deque<Frame> frames_;
  std::unordered_map<const Binding*, Local> locals_;
  std::map<const Constant*, Value> constants_;
  std::vector<std::shared_ptr<const Constant>> kept_constants_;
  std::map<std::string, Value> bound_constants_;
  ir::Variable* draws_ = nullptr;
  std::vector<NamedOutput> returned_;  ///< The shape of the kernel's first `return e`.
  std::optional<Value> first_result_;
  int thread_axes_ = 1;
  bool has_used_whole_grid_ = false;  ///< Some code took the axes known so far to be all of them.
  int depth_ = 0;
  std::size_t spent_ = 0;
  std::size_t reports_ = 0;  ///< Refusals so far, repeats among them.
  std::vector<Diagnostic> errors_;
};

/// Refuses syntax that no kernel may use, saying what to write instead.
[[noreturn]] void refuse_unsupported(const Node& node);
[[noreturn]] void refuse_function_value(const Value& function, Span span);
/// Refuses a comparison, at `span`, if this operand of it is written as undefined.
void require_comparable(const Node& operand, Span span);

/// A floored or truncated quotient is one operation, so that whole numbers can keep it exact.
Expr rounded(Op rounding, Expr value, Span span);
/// The operand of a bit operator.
Expr truncated(Expr value);

/// Whether a name stands for one function, all its life.
bool names_function(const Binding& binding);
Value function_value(const Binding& binding);

}  // namespace kernelc::lower
