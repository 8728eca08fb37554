// Evaluates the parts of a script that depend on nothing outside it.
//
// The script is never run from its top. A variable's value is worked out when something asks for it, from its
// declaration, and escape.cpp then marks whatever the rest of the script may change. Inside a call of one of the
// script's functions, statements do run in order, and may write to what that call made, and to nothing else.
#pragma once

#include "script/builtins.hpp"
#include "script/modules/project.hpp"

namespace kernelc::script {

/// What escape analysis finds.
struct Uses {
  /// Of a kernel, a function or a module: what may be its calls, and the members that may be taken of it.
  std::vector<const Node*> nodes;
  Unknown doubt;  ///< Its first escape or, for an array or an object, change.
  /// A kernel was put in an object that cannot be followed, such as `this`. Only the field's name was followed on.
  bool is_stored = false;
};

/// What a pipeline adds to JavaScript: its kernels, the methods of its `this`, and the host of its arrays.
class RunningPipeline {
 public:
  virtual ~RunningPipeline() = default;

  /// Whether calling this runs a kernel or another pipeline. A plain function may be a kernel.
  [[nodiscard]] virtual bool is_kernel(const JsValue& callee) const = 0;
  virtual JsValue launch(const Made& kernel, JsValues arguments, const Node& call) = 0;
  /// `kernel.setOutput(value)` and its kin.
  virtual void call_setter(const Made& kernel, const JsValue& value, const Node& call) = 0;
  /// `this.sum(...)` and its kin.
  virtual JsValue call_operation(std::string_view name, JsValues arguments, const Node& call) = 0;
  virtual PipelineHost& host() = 0;
  virtual const Location& locate(Span span) = 0;
};

/// The start of the path of a Builtin that is a method of a pipeline's `this`.
inline constexpr std::string_view operation_prefix = "this.";

class Evaluator {
 public:
  struct Options {
    /// Tells escape analysis which function a call reaches, which an evaluator cannot ask of itself in the middle of
    /// working out a value. That one has none in turn, and so lets more escape.
    Evaluator* callees = nullptr;
    /// The call that gives a function its arguments, where it has several.
    const Node* calling_context = nullptr;
    /// The caller's values, which replace the script's variables of these names. An empty one is on the device.
    std::map<std::string, std::optional<Constant>> given{};
    RunningPipeline* pipeline = nullptr;
  };

  Evaluator(const Project& script, Options chosen);
  const Project& project;
  const Options options;

  /// An expression's value wherever and whenever the script reaches it, or Unknown.
  JsValue constant(const Node& expression);
  /// A field, an element or an export, or Unknown.
  JsValue field(const JsValue& object, const std::string& key, Span span);
  /// The same, which may be known though the object is not. The node need not be in the tree.
  JsValue member(const JsValue& object, const Node& node);
  /// Whether a class has or inherits a getter or a setter of this key.
  bool has_accessor(const Node* definition, const std::string& key) {
    return inherited(definition, key, syntax::Role::getter) || inherited(definition, key, syntax::Role::setter);
  }
  /// Throws Unknown.
  JsValue call(const JsValue& callee, JsValues arguments, const Node& site, const JsValue& self = {});
  /// Whether a call that has the name of one of gpu.js's reaches a function of the script's instead.
  bool is_own_call(const Node& call);
  /// Counts work, and throws Unknown past the limit.
  void spend(std::size_t steps, Span span);
  /// The limit is for code that gets nowhere, so it starts afresh whenever a pipeline turns to its host.
  RunningPipeline& turn_to_host() {
    steps_ = 0;
    return *options.pipeline;
  }

  /// Follows the value of `origin`, and marks the arrays and objects in it that are changed or escape. A module is
  /// followed from its program. A kernel that a factory returns goes only to `factory_call`.
  Uses follow(const Node& origin, const JsValue& value, const Node* factory_call = nullptr) const;
  /// The same, once for each function or module.
  const Uses& uses_of(const Node& origin, const JsValue& value);

 private:
  /// A call that is under way.
  struct Frame {
    std::uint64_t id = 0;
    std::uint64_t outer = 0;                                ///< The frame in which its function was made.
    const Node* site = nullptr;                             ///< A pipeline is its own.
    std::unordered_map<const Binding*, JsValue> variables;  ///< `this` is that of the null binding.
  };

  /// How a statement ended.
  struct Completion {
    const Node* jump = nullptr;  ///< The break, continue or return; null if it ran to its end.
    JsValue value;
  };

  /// Counts one step and one level of recursion, while it lives.
  struct Descent {
    Descent(Evaluator& evaluator, const Node& node);
    ~Descent() { --depth; }
    int& depth;
  };

  // variables.cpp
  JsValue outer_variable(const Node& name);
  JsValue code_in(const Node* value);
  JsValue pattern_value(const Node& target);
  JsValue parameter_value(const Node& parameter);

  void follow_captures(const JsValue& value);

  // classes.cpp
  JsValue class_value(const Node& definition);
  /// Null if it extends nothing.
  const Node* base_of(const Node& definition);
  /// The property of this role that a class has or inherits, or null.
  const Node* inherited(const Node* definition, const std::string& key, syntax::Role role, bool is_static = false);
  /// A method, a getter's value or a static field, from `definition` up.
  std::optional<JsValue> class_member(const Node* definition, const JsValue& self, const std::string& key);
  JsValue instantiate(const Node& definition, JsValues arguments, const Node& site);
  void construct(const Node& definition, const JsValue& self, JsValues arguments, const Node& site);
  void initialise_fields(const Node& definition, const JsValue& self, const Node& site);
  JsValue call_super(const Node& node);

  // imports.cpp
  JsValue imported(const Node& site, const std::string& name);
  JsValue exported(const SourceModule& module, const std::string& name, Span span);
  JsValue assigned_export(const SourceModule& module, const Node& value);

  // expressions.cpp
  JsValue evaluate(const Node& node);
  JsValue attempt(const Node& node);
  bool is_cut_short(const Node& link);
  JsValue identifier(const Node& name);
  JsValues list(const Node& node, std::size_t first);
  JsValue object(const Node& node);
  JsValue closure(const Node& function);
  JsValue access(const Node& node);
  JsValue key_of(const Node& node);
  JsValue element(const JsValue& object, const JsValue& key, Span span);
  JsValue operate(std::string_view op, const JsValue& left, const Node& right, Span span);
  JsValue assign(const Node& node);
  JsValue evaluate_call(const Node& node);
  JsValue call_method(const Node& node);

  // statements.cpp
  /// False while a variable around the pipeline is being worked out.
  [[nodiscard]] bool is_in_pipeline() const { return !frames_.empty() && frames_.front().site->kind == Kind::function; }
  [[nodiscard]] bool is_kernel(const JsValue& callee) const {
    return options.pipeline != nullptr ? options.pipeline->is_kernel(callee) : callee.kernel() != nullptr;
  }
  JsValue* local(const Binding* binding);
  void open_scope(const Node& scope);
  Completion execute(const Node& statement);
  Unknown thrown_by(const Node& statement);
  Completion execute_all(const Node& parent, std::size_t first);
  Completion execute_loop(const Node& loop);
  Completion execute_switch(const Node& node);
  void bind(const Node& target, const JsValue& value, bool declares);
  JsValue destructured(const JsValue& whole, const Node& part);

  std::unordered_map<const Node*, Uses> uses_;
  std::map<std::string, JsValue> given_;
  std::unordered_map<const Node*, JsValue> constants_;
  std::vector<Frame> frames_;
  std::uint64_t frames_made_ = 0;
  std::uint64_t kernels_made_ = 0;
  std::size_t steps_ = 0;
  int depth_ = 0;
};

// library.cpp: the part of JavaScript's library that constants are built with. These throw Unknown.
JsValue call_builtin(Evaluator& evaluator, const std::string& path, const JsValues& arguments, const Node& site);
JsValue call_array_method(Evaluator& evaluator, const JsValue& array, const JsValues& arguments, const Node& call);
/// These two take an array of the host or of the device. The index is below the length.
std::size_t length_of(const JsValue& array, Span span);
JsValue item_of(Evaluator& evaluator, const JsValue& array, std::size_t index, Span span);
/// What `[...source]` holds.
JsValues iterate(Evaluator& evaluator, const JsValue& source, Span span);
/// `object[key] = value`
void store(Evaluator& evaluator, const JsValue& object, const JsValue& key, const JsValue& value, Span span);
/// Refuses a closure. A loop's variables have one place for all its turns, so one that was kept would see later values.
const JsValue& storable(const JsValue& value, Span span);

}  // namespace kernelc::script
