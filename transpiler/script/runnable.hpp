// A kernel or a pipeline, with all that the script says of it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {

/// A value that the script gives to a setting.
struct Given {
  Value value;
  Span span;
  bool is_sure = false;  ///< It is given before the kernel first runs, on every path.
};

struct Runnable {
  Entry entry;
  KernelDefinition definition;
  const Node* site = nullptr;  ///< The call that makes it; for a plain function, the function.
  const Node* make = nullptr;  ///< The call of createKernel or its kin, which a factory's kernels share.
  std::vector<std::string> other_names;
  bool is_root = true;
  bool is_default = false;
  /// Why it cannot be compiled. That is no reason to refuse the script's other kernels.
  std::optional<Diagnostic> refusal;
  Uses uses;                                  ///< In the order that they take effect.
  std::unordered_set<const Node*> sure_uses;  ///< Those that come before its first run, on every path.

  /// Several where the script sets them more than once, and its text does not tell which will hold.
  std::vector<Given> constants;
  std::map<std::string, Outer> functions;  ///< Those that it calls by a name that gpu.js knows them by.
  std::vector<std::shared_ptr<NativeFunction>> natives;
  String injected;                 ///< GLSL that its native functions may use.
  Evaluator* evaluator = nullptr;  ///< For the names around it.

  /// False where only running the script would tell its function.
  [[nodiscard]] bool is_readable() const { return definition.function != nullptr; }
};

/// What stands in a project.
struct Catalogue {
  Catalogue(std::vector<SourceFile> files, const Resolver& resolver) : project(std::move(files), resolver) {}

  Project project;
  std::vector<Runnable> runnables;
  std::vector<Entry> entries;
  std::unordered_set<const Node*> factory_calls;
  /// The first serves all but a factory's kernels, which have one each.
  std::vector<std::unique_ptr<Evaluator>> evaluators;

  /// Values are worked out when they are first asked for. This guards the evaluators, and what follows.
  std::mutex mutex;
  std::map<Reference, std::shared_ptr<const Constant>> converted;
  /// The kernel that was last compiled with variables replaced, and the evaluator that replaces them.
  Runnable replaced;
  std::optional<Evaluator> replacer;
};

class Reader final : public Program {
 public:
  Reader(std::vector<SourceFile> files, const Resolver& resolver);
  const syntax::Sources& sources() const override { return catalogue_->project.sources(); }
  const std::vector<Entry>& entries() const override { return catalogue_->entries; }
  const Entry& find(std::string_view selector) const override;
  const KernelDefinition& definition(const Entry& kernel) const override;
  std::optional<Outer> outer(const Entry& kernel, const Node& name, const Signature& signature) const override;
  std::optional<Outer> constant(const Entry& kernel, const std::string& name,
                                const Signature& signature) const override;
  std::unique_ptr<Catalogue> catalogue_;
};
inline Catalogue& catalogue_of(const Program& program) { return *dynamic_cast<const Reader&>(program).catalogue_; }

/// Adds the kernels and pipelines of a gpu.js script.
void find_gpu_kernels(Catalogue& catalogue);
/// Adds the functions at the top of the given files, and their default export.
void find_plain_functions(Catalogue& catalogue);

/// What `export default` or `module.exports =` gives; undefined if there is neither.
Value default_export(const Module& module, Evaluator& evaluator);

/// Fills `uses` and `sure_uses`.
void find_uses(const Project& project, Runnable& kernel);
/// Those that a setting may have when the kernel runs. One is Unknown if the kernel escapes.
std::vector<Given> values_of(const Project& project, const Runnable& kernel, const std::string& name);
void read_settings(const Project& project, Runnable& kernel);
/// The kernel's own, and those of its GPU: `gpu_calls` are the calls of addFunction and its kin that may be on that.
void read_added_functions(Project& project, const std::vector<const Node*>& gpu_calls, Runnable& kernel);
/// A kernel map's, from its object or array, or from gpu.js's list of `{ source, property }`. Throws Stuck.
void add_parts(Project& project, const Given& list, Runnable& kernel);
/// Reads the signature of a function in the user's own GLSL. Throws Stuck if a kernel cannot pass its types.
NativeFunction read_native(const std::string& name, const Text& source);
/// Puts the GLSL of gpu.js's `injectNative` above a function's own. A shader gets it once, however many it calls.
void add_prelude(NativeFunction& native, const Text& prelude);
/// The function that a setting gives: itself, its source, or an object with one of those as its `source`.
const Node* function_in(Project& project, const Value& value);

/// For an evaluator in which the caller's constants replace the variables of their names. A name that the kernel reads
/// from `this.constants` means that instead.
Evaluator::Options with_constants(const Catalogue& catalogue, const Runnable& kernel, const Signature& signature);
/// `this.constants.NAME`: a value, Unknown, or undefined.
Value constant_of(const Runnable& runnable, const std::string& name);

}  // namespace kernelc::script
