// Evaluates the parts of a script that depend on nothing outside it.
//
// The script is never run from its top. A variable's value is worked out when something asks for it, from its
// declaration, and escape.hpp then marks whatever the rest of the script may change. Inside a call of one of the
// script's functions, statements do run in order, and may write to what that call made, and to nothing else.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "script/evaluate/escape.hpp"

namespace kernelc::script {

class Evaluator {
 public:
  using Values = std::vector<Value>;

  struct Options {
    /// Lets every argument escape. Any other evaluator asks one such which function a call reaches, since it cannot
    /// ask itself in the middle of working out a value.
    bool is_cautious = false;
    /// The call that gives a function its arguments, where it has several.
    const Node* pinned_call = nullptr;
    /// Calls of the script's own functions that stand for a kernel.
    const std::unordered_set<const Node*>* kernel_sites = nullptr;
    /// The caller's values, which replace the script's variables of these names. An empty one is on the device.
    std::map<std::string, std::optional<Constant>> given{};
    /// Runs a kernel. With none, a kernel's result is unknown.
    std::function<Value(Kernel, const Values&, const Node& call)> launch{};
  };

  /// It shares what `other` has learnt of the script's calls.
  Evaluator(const Project& project, Options options, const Evaluator* other = nullptr);

  [[nodiscard]] const Options& options() const { return options_; }

  /// An expression's value wherever and whenever the script reaches it, or Unknown.
  Value constant(const Node& expression);
  /// A field, an element or an export, or Unknown.
  Value field(const Value& object, const std::string& key, Span span);
  /// Throws Stuck.
  Value call(const Value& callee, Values arguments, const Node& site, const Value& self = {});

  /// A member's value, or Unknown. The node need not be in the tree.
  Value member(const Node& node) { return field_of(constant(node[0]), node); }
  /// Of a function or a module.
  const Uses& uses_of(const Node& origin, const Value& value);
  [[nodiscard]] Evaluator* callees() const { return callees_.get(); }
  /// Whether a call that has the name of one of gpu.js's reaches a function of the script's instead.
  bool is_own_call(const Node& call);

 private:
  struct Frame {
    std::uint64_t id = 0;
    Function function;
    Value self;
    const Node* site = nullptr;  ///< The call; a pipeline is its own.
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

  /// Counts one step and one level of recursion, while it lives.
  struct Step {
    Step(Evaluator& evaluator, const Node& node);
    Step(const Step&) = delete;
    ~Step() { --depth; }
    int& depth;
  };

  // variables.cpp: the values of the script's variables and parameters.
  Value outer_variable(const Node& name);
  Value declared_value(const Binding& binding);
  Value assigned_once(const Node& name);
  Value code_in(const Node* value);
  Value pattern_value(const Node& target);
  Value parameter_value(const Node& parameter);
  Value field_of(const Value& object, const Node& member);

  // imports.cpp
  Value imported(const Node& site, const std::string& name);
  Value export_value(const Module& module, const Node& value);
  Value module_field(const Module& module, const std::string& name, Span span);
  Value exported(const Module& module, const std::string& name, std::unordered_set<const Module*>& seen);

  // expressions.cpp
  Value evaluate(const Node& node);
  Value attempt(const Node& node);
  Value evaluate_other(const Node& node);
  bool is_cut_short(const Node& link);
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
  Value object_of(const Node& member);
  void spend(std::size_t steps, Span span);

  // statements.cpp: calls and statements.
  /// False while a variable around the pipeline is being worked out.
  [[nodiscard]] bool is_in_pipeline() const { return !frames_.empty() && frames_.front().site->kind == Kind::function; }
  Frame* frame_with(std::uint64_t id);
  Value* local(const Binding& binding);
  Completion execute(const Node& statement);
  Completion execute_all(const Node& parent, std::size_t first);
  Completion execute_in_scope(const Node& scope);
  Completion execute_loop(const Node& loop);
  Completion execute_switch(const Node& node);
  void open_scope(const Node& scope);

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
  std::shared_ptr<Evaluator> callees_;
  std::unordered_map<const Node*, Uses> uses_;
  std::map<std::string, Value> given_;
  std::unordered_map<const Node*, Value> constants_;
  std::vector<Frame> frames_;
  std::uint64_t frames_made_ = 0;
  std::size_t steps_ = 0;
  int depth_ = 0;
};

}  // namespace kernelc::script
