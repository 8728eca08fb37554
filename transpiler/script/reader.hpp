// Finds the kernels and pipelines in a project's text, with all that the script says of them.
#pragma once

#include <mutex>

#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {

/// A value that the script gives to a setting.
struct SettingValue {
  JsValue value;
  Span span;
  bool is_sure = false;  ///< It is given before the kernel first runs, on every path.
};

/// A kernel or a pipeline.
struct Runnable {
  Entry entry;
  KernelDefinition definition;
  const Node* site = nullptr;      ///< The call that makes it; for a plain function, the function.
  const Node* make = nullptr;      ///< The call of createKernel or its kin, which a factory's kernels share.
  Evaluator* evaluator = nullptr;  ///< For the names around it.
  std::vector<std::string> names;  ///< Those that select it. The first is its own.
  bool is_root = true;
  bool is_default = false;
  /// Why it cannot be compiled. That is no reason to refuse the script's other kernels.
  std::optional<Diagnostic> refusal;
  Uses uses;                        ///< In the order that they take effect.
  std::set<const Node*> sure_uses;  ///< Those that come before its first run, on every path.

  /// Several where the script sets them more than once, and its text does not tell which will hold.
  std::vector<SettingValue> constants;
  std::map<std::string, Outer> functions;  ///< Those that it calls by a name that gpu.js knows them by.

  /// False where only running the script would tell its function.
  [[nodiscard]] bool is_readable() const { return definition.function != nullptr; }
  [[nodiscard]] bool is_pipeline() const { return entry.kind == Entry::Kind::pipeline; }
};

class PipelineRun;

class Reader final : public Program {
 public:
  Reader(std::vector<SourceFile> files, const Resolver& resolver);
  /// The script must have been made from files.
  static const Reader& of(const Script& script) { return *script.program().as_reader(); }
  const Reader* as_reader() const override { return this; }

  const syntax::Sources& sources() const override { return project.sources; }
  const std::vector<Entry>& entries() const override { return entries_; }
  const Entry& find(std::string_view selector) const override;
  const KernelDefinition& definition(const Entry& kernel) const override;
  std::optional<Outer> outer(const Entry& kernel, const Node& name, const Signature& signature) const override;
  std::optional<Outer> constant(const Entry& kernel, const std::string& name,
                                const Signature& signature) const override;
  std::optional<Outer> static_field(const Entry& kernel, const Node& field, const Signature& signature) const override;
  bool mentions(const std::string& name) const override { return project.names.contains(name); }

  /// For an evaluator in which the caller's constants replace the variables of their names. A name that the kernel
  /// reads from `this.constants` means that instead.
  Evaluator::Options with_constants(const Runnable& kernel, const Signature& signature) const;
  [[nodiscard]] std::vector<Span> pipeline_functions() const;

  Project project;
  std::vector<Runnable> runnables;
  std::deque<NativeFunction> natives;
  Evaluator callees{project, {}};
  Evaluator shared{project, {.callees = &callees}};
  std::deque<Evaluator> in_factories;  ///< A factory's kernels have one each.
  /// Values are worked out when they are first asked for. This guards the evaluators.
  mutable std::mutex mutex;
  /// By their pipeline's index, those that have finished and can run again.
  mutable std::map<std::size_t, std::shared_ptr<PipelineRun>> idle_runs;

 private:
  const Runnable& as_compiled(const Entry& entry, const Signature& signature) const;

  std::vector<Entry> entries_;
  /// The kernel that was last compiled with variables replaced, and the evaluator that replaces them.
  mutable Runnable replaced_;
  mutable std::optional<Evaluator> replacer_;
};

/// Adds the functions at the top of the given files, and those that they export by default.
void find_plain_functions(Reader& reader, const std::vector<const Node*>& defaults);
/// Adds the kernels and pipelines of a gpu.js script.
void find_gpu_kernels(Reader& reader);

/// The misspelt kernels, and the calls of what the script does not show, in a pipeline and the functions that it calls.
std::vector<Diagnostic> unknown_callees(const Reader& reader, const Runnable& pipeline);

// gpujs/settings.cpp
/// Fills `uses` and `sure_uses`.
void find_uses(Runnable& kernel, const std::vector<Span>& pipelines);
/// An output's sizes, with 0 for each that only running the script would tell. Empty if it would tell their count too,
/// and nothing for an output that gpu.js refuses.
std::optional<Shape> sizes_of(const JsValue& output);
/// Those that a setting may have when the kernel runs. One is Unknown if the kernel escapes.
std::vector<SettingValue> values_of(const Runnable& kernel, const std::string& name);
void read_settings(Runnable& kernel);
/// `this.constants.NAME`: a value, Unknown, or undefined.
JsValue constant_of(const Runnable& kernel, const std::string& name);

// gpujs/functions.cpp and native.cpp. These throw Unknown.
/// The function that a setting gives: itself, its source, or an object with one of those as its `source`. Else null.
const Node* function_in(Project& project, const JsValue& value);
/// A kernel map's, from its object or array, or from gpu.js's list of `{ source, property }`.
void add_parts(Project& project, Runnable& kernel, const JsValue& list, Span span);
/// The kernel's own, and its GPU's: `gpu_calls` are the calls of addFunction and its kin that may be on that.
void read_functions(Reader& reader, Runnable& kernel, const std::vector<const Node*>& gpu_calls);
/// Reads the signature of a function in the user's own GLSL. `injected` is the GLSL that it may use, or null.
NativeFunction read_native(const std::string& name, const Text& source, const String& injected);

}  // namespace kernelc::script
