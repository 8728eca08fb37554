// Evaluates the parts of a script that depend on nothing outside it.
//
// The script is never run from its top. A variable's value is worked out when something asks for it, from its
// declaration, and Flow then marks whatever the rest of the script may change. Inside a call of one of the script's
// functions, statements do run in order, and may write to what that call made, and to nothing else.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "script/project.hpp"
#include "script/value.hpp"

namespace kernelc::script {

class Flow;

class Evaluator {
 public:
  using Values = std::vector<Value>;

  struct Options {
    /// Takes each declaration at its word, without asking what the script changes later. Flow uses one such to learn
    /// which function a call reaches.
    bool is_trusting = false;
    /// The call that gives a function its arguments, where it has several.
    const Node* pinned_call = nullptr;
    /// Calls of the script's own functions that stand for a kernel.
    const std::unordered_set<const Node*>* kernel_sites = nullptr;
    /// Another evaluator's, which has already learnt the script's calls. With none, it makes its own.
    Flow* flow = nullptr;
    /// Runs a kernel. With none, a kernel's result is unknown.
    std::function<Value(Kernel, const Values&, const Node& call)> launch;
  };

  Evaluator(const Project& project, Options options);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  /// An expression's value wherever and whenever the script reaches it, or Unknown.
  Value constant(const Node& expression);
  /// A field, an element or an export, or Unknown.
  Value field(const Value& object, const std::string& key, Span span);
  /// Throws Stuck.
  Value call(const Value& callee, Values arguments, const Node& site, const Value& self = {});

  Flow& flow();

 private:
  struct Frame {
    std::uint64_t id = 0;
    Function function;
    Value self;
    bool is_pipeline = false;
    std::unordered_map<const Binding*, Value> variables;
  };

  /// How a statement ended.
  struct Completion {
    const Node* jump = nullptr;  ///< The break, continue or return; null if it ran to its end.
    Value value;
  };

  /// Where an assignment goes.
  struct Place {
    const Node* target = nullptr;
    Value object;
    Value key;
  };

  class Step;

  // variables.cpp: the values of the script's variables and parameters.
  Value outer_variable(const Node& name);
  Value declared_value(const Binding& binding);
  Value assigned_once(const std::vector<const Node*>& writes);
  Value pattern_value(const Node& target);
  Value parameter_value(const Node& parameter);
  std::optional<Value> stored_function(const Node& member);

  // imports.cpp
  Value imported(const Node& site, const std::string& name);
  Value module_field(const Module& module, const std::string& name, Span span);
  Value exported(const Module& module, const std::string& name, std::unordered_set<const Module*>& seen);

  // expressions.cpp
  Value evaluate(const Node& node);
  Value attempt(const Node& node);
  Value evaluate_other(const Node& node);
  bool is_cut_short(const Node& link);
  Value string(const Node& node);
  Value identifier(const Node& name);
  Value self(const Node& node);
  Values list(const Node& node, std::size_t first);
  Value object(const Node& node);
  Value access(const Node& node);
  Value element(const Value& object, const Value& key, Span span);
  Value binary(const Node& node);
  Value operate(std::string_view op, const Value& left, const Value& right, Span span);
  Value evaluate_call(const Node& node);
  Value call_method(const Node& node);
  void spend(std::size_t steps, Span span);

  // statements.cpp: calls and statements.
  /// False while a variable around the pipeline is being worked out.
  [[nodiscard]] bool is_in_pipeline() const { return !frames_.empty() && frames_.front().is_pipeline; }
  Frame* frame_with(std::uint64_t id);
  Value* local(const Binding& binding);
  Completion execute(const Node& statement);
  Completion execute_all(const Node& parent, std::size_t first);
  Completion execute_in_scope(const Node& scope);
  Completion execute_loop(const Node& loop);
  Completion execute_switch(const Node& node);
  void open_scope(const Node& scope);
  void declare(const Node& declarator);

  // assignments.cpp
  void bind(const Node& target, Value value, bool declares);
  Value destructured(const Value& whole, const Node& part);
  Place place(const Node& target);
  void store(const Place& where, Value value);
  Value assign(const Node& node);

  // library.cpp: the part of JavaScript's library that constants are built with.
  Value call_builtin(const std::string& path, const Values& arguments, const Node& site);
  Value new_array(const std::string& path, const Values& arguments, const Node& site);
  static Value nested_input(const Values& arguments, Span span);
  Values iterate(const Value& source, Span span);
  Value array_method(const Value& array, const std::string& name, const Values& arguments, const Node& site);
  std::optional<Value> visit_items(const Value& array, const std::string& name, const Values& arguments,
                                   const Node& site);
  static void refuse_closure(const Value& value, Span span);

  const Project& project_;
  Options options_;
  std::unique_ptr<Flow> flow_;
  std::unordered_map<const Node*, Value> constants_;
  std::vector<Frame> frames_;
  std::uint64_t frames_made_ = 0;
  std::size_t steps_ = 0;
  int depth_ = 0;
};

/// Counts one step and one level of recursion, while it lives.
class Evaluator::Step {
 public:
  Step(Evaluator& evaluator, const Node& node);
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() { --depth_; }

 private:
  int& depth_;
};

/// The element type of "Float32Array" and its kin.
std::optional<Element> element_of_typed_array(std::string_view name);

}  // namespace kernelc::script
