// One round of lowering: the walk over the syntax tree. It decides what is evaluated, and in which order. What a name
// means, where a value is kept and what a call gives back are the business of its parts.
#pragma once

#include <deque>

#include "lower/environment.hpp"
#include "lower/lower.hpp"
#include "lower/operators.hpp"
#include "lower/outer_scope.hpp"
#include "lower/results.hpp"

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

  /// The kernel, or a call that is being lowered.
  struct Frame {
    Callable callee;
    const Node* call = nullptr;  ///< Null for the kernel.
    std::string arguments;       ///< What it was given, in words.
    int path = 0;
    Returns* returns = nullptr;
    Environment* scope = nullptr;  ///< The innermost one.
    std::vector<JumpTarget> targets;
  };

  // lower.cpp
  [[nodiscard]] Site site(const Node& node) const { return {frames_.back().path, &node}; }
  [[nodiscard]] Environment& scope() const { return *frames_.back().scope; }
  /// The scope lasts until the attempt() around it ends.
  void enter_scope(const Node& node);
  /// Runs `body`. If that is refused, reports why and returns false.
  bool attempt(const Body& body);
  void report(const Refusal& refusal);
  void spend(const Node& node);

  // statements.cpp
  void statements(const Node& parent, std::size_t first = 0);
  void statement(const Node& node);
  void labelled_statement(const Node& node, Labels labels);
  void declaration(const Node& node);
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
  /// Evaluates something that may be stored: not a function. A helper may also be given `this` or `this.constants`.
  Value data(const Node& node, bool is_for_helper = false);
  std::vector<Value> data_list(const Node& parent, std::size_t first, bool is_for_helper = false);
  Lazy lazy(const Node& node) { return std::bind_front(&Lowerer::data, this, std::cref(node), false); }
  void discard(const Node& node);
  Expr condition(const Node& node);
  Value unary(const Node& node);
  Value binary_chain(const Node& node, bool is_condition);
  Value object_literal(const Node& node);
  /// What the script has for a chain of members on a name from around the kernel.
  [[nodiscard]] std::optional<script::Outer> outer_path(const Node& node) const;
  Value place(const Node& node);
  Value member(Value object, const std::string& key, const Node& node);

  // assignments.cpp
  /// What an assignment writes: a variable, or else an element or field.
  struct Reference {
    Slot* slot = nullptr;
    Value place = undefined();
  };
  Reference reference(const Node& node);
  Value read_before_write(Reference& target, Span span);
  void write(const Reference& target, Value value, const Node& node);
  Value assignment(const Node& node, bool is_used);
  Value update(const Node& node, bool is_used);
  void bind(const Node& pattern, Value value, bool declares);
  void bind_list(const Node& pattern, Value list, bool declares);
  void bind_rest(const Node& rest, std::vector<Value> items, std::ptrdiff_t first, bool declares);
  void bind_record(const Node& pattern, Value object, bool declares);

  // calls.cpp
  Value call(const Node& node);
  Value call_helper(Callable callee, std::vector<Value> arguments, const Node& node);
  void function_body(const Node& function, std::vector<Value> arguments);
  void add_return(Value value, const Node& node);
  Value this_value(const Node& node);

  Lowered& result_;
  ir::Module& module_;
  const script::KernelDefinition& kernel_;
  ir::Builder code_;
  Memory memory_;
  Inputs inputs_;
  Outputs outputs_;
  OuterScope outer_;
  std::deque<Environment> environments_;  ///< All that there have been, since a function may outlive its own.
  std::deque<Frame> frames_;
  int expression_depth_ = 0;
  int statement_depth_ = 0;
  std::size_t spent_ = 0;
  std::size_t refusals_ = 0;  ///< Those that repeat an error too.
};

/// Refuses a function where a value must stand.
void require_no_function(const Value& value, Span span);

}  // namespace kernelc::lower
