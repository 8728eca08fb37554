// A kernel or a pipeline, with all that the script says of it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "script/evaluator.hpp"

namespace kernelc::script {

/// A value that the script gives to a setting.
struct Given {
  Value value;
  Span span;
};

struct Runnable {
  /// A function that kernels call by a name that gpu.js knows it by.
  using Added = std::variant<const Node*, std::shared_ptr<const NativeFunction>, NotConstant>;

  Entry entry;
  KernelDefinition definition;
  const Node* site = nullptr;  ///< The call that makes it; for a plain function, the function.
  const Node* make = nullptr;  ///< The call of createKernel or its kin, which a factory's kernels share.
  std::vector<std::string> other_names;
  bool is_root = true;
  bool is_default = false;
  /// Why it cannot be compiled. That is no reason to refuse the script's other kernels.
  std::optional<Diagnostic> refusal;

  /// Several where the script sets them more than once, and its text does not tell which will hold.
  std::vector<Given> constants;
  std::map<std::string, Added> functions;
  String injected;                 ///< GLSL that its native functions may use.
  Evaluator* evaluator = nullptr;  ///< For the names around it.

  /// False where only running the script would tell its function.
  [[nodiscard]] bool is_readable() const { return definition.function != nullptr; }
};

/// What stands in a project.
struct Catalogue {
  std::vector<Runnable> runnables;
  std::unordered_set<const Node*> factory_calls;
  /// The first serves all but a factory's kernels, which have one each.
  std::vector<std::unique_ptr<Evaluator>> evaluators;
};

/// Adds the kernels and pipelines of a gpu.js script.
void find_gpu_kernels(Project& project, Catalogue& catalogue);
/// Adds the functions at the top of the given files, and their default export.
void find_plain_functions(const Project& project, Catalogue& catalogue);

/// What `export default` or `module.exports =` gives; undefined if there is neither.
Value default_export(const Module& module, Evaluator& evaluator);

class Setters;

void read_settings(const Project& project, const Setters& setters, Runnable& kernel);
/// The kernel's own, and those of its GPU: `gpu_calls` are the calls of addFunction and its kin that are on no kernel.
void read_added_functions(Project& project, const Setters& setters, const std::vector<const Node*>& gpu_calls,
                          Runnable& kernel);
/// The function that a setting gives: itself, its source, or an object with one of those as its `source`.
const Node* function_in(Project& project, const Value& value);

/// `this.constants.NAME`: a value, Unknown, or undefined.
Value constant_of(const Runnable& runnable, const std::string& name);
std::vector<std::string> constant_names_of(const Runnable& runnable);

}  // namespace kernelc::script
