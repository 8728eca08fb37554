// A user's files, read and never executed: the kernels and pipelines that stand in them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "kernelc/constant.hpp"
#include "kernelc/diagnostic.hpp"

namespace kernelc {

namespace script {
class Program;
}
struct PipelineValue;
class PipelineHost;

/// The name's extension chooses JavaScript, TypeScript or HTML.
struct SourceFile {
  std::string name;
  std::string text;
};

/// A longer file is refused.
inline constexpr std::size_t max_source_bytes = std::size_t{16} << 20;

/// Gives the text of the file at a path, or nothing if there is none. Relative imports are read through it.
using Resolver = std::function<std::optional<std::string>(const std::string& path)>;

/// A kernel or a pipeline.
struct Entry {
  enum class Kind { kernel, pipeline };

  Kind kind = Kind::kernel;
  std::size_t index = 0;  ///< Its position in Script::entries().
  std::string name;       ///< Empty if it is assigned to nothing.
  Location location;
  std::vector<std::string> parameters;
  std::size_t required_parameters = 0;       ///< Those after this many have defaults.
  std::vector<std::int64_t> output;          ///< The script's grid, x first. Empty if it gives no constant one.
  std::optional<Diagnostic> output_error;    ///< For a run with no grid, if the script's is computed or impossible.
  std::vector<std::int64_t> partial_output;  ///< The axes of a computed grid, if known: 0 for each unknown size.
  std::optional<std::uint32_t> seed;         ///< The script's `randomSeed`.
  /// Where a pipeline has called the kernel's `setConstants`: what replaces the script's.
  std::shared_ptr<const Constants> constants{};
};

/// The help of every error about a run that has no grid.
std::string grid_remedy();

/// "blur(image, radius)", for messages.
std::string call_form(const Entry& entry);

/// One kernel as a running JavaScript program has it: the text of functions, and values. Each text is one function's,
/// and sees none of the variables that stood around it.
struct LiveKernel {
  struct Function {
    std::vector<std::string> names;  ///< Those by which the others call it.
    SourceFile source;
    std::optional<std::string> part{};  ///< Its output's name, if it is a kernel map's part.
  };

  std::string name;
  SourceFile source;
  std::vector<Function> functions{};         ///< A later one hides an earlier one of the same name.
  std::vector<Function> native_functions{};  ///< GLSL. They hide the others.
  std::optional<SourceFile> injected{};      ///< GLSL that native functions may use.
  Constants constants{};
  std::map<std::string, std::string> unusable_constants{};  ///< What each is instead, as in "a string".
  bool graphical = false;
};

/// An immutable value; copies are cheap, and any thread may use one.
class Script {
 public:
  /// The files share one scope. Throws CompileError.
  explicit Script(std::vector<SourceFile> files, const Resolver& resolver = {});
  explicit Script(std::initializer_list<SourceFile> files, const Resolver& resolver = {})
      : Script(std::vector(files), resolver) {}
  /// For a binding to a JavaScript engine. As in gpu.js, `Math.atan(y, x)` is `atan2`. Throws CompileError.
  explicit Script(LiveKernel kernel);

  /// Everything that can be run by name, in source order.
  [[nodiscard]] const std::vector<Entry>& entries() const;

  /// What `kernelc check` looks at: a gpu.js script's kernels and pipelines, or the plain functions that no other
  /// calls.
  [[nodiscard]] std::vector<Entry> roots() const;

  /// The entry called NAME or standing at ":LINE"; with no selector, the file's one kernel. Throws CompileError.
  [[nodiscard]] const Entry& find(std::string_view selector = {}) const;

  /// Throws CompileError if a pipeline, on any of its paths, calls what is no function or kernel of the script.
  void check_pipeline(const Entry& pipeline) const;

  /// Interprets a pipeline function; see pipeline.hpp. `constants` override the script's. Throws CompileError.
  [[nodiscard]] PipelineValue run_pipeline(const Entry& pipeline, std::vector<PipelineValue> arguments,
                                           const Constants& constants, PipelineHost& host) const;

  /// What it was made from, apart from any imports. A thread that shares no memory with this one can make it again.
  using Origin = std::variant<std::vector<SourceFile>, LiveKernel>;
  [[nodiscard]] const Origin& origin() const { return *origin_; }

  /// For the compiler's later stages.
  [[nodiscard]] const script::Program& program() const { return *program_; }

 private:
  std::shared_ptr<const Origin> origin_;
  std::shared_ptr<const script::Program> program_;
};

}  // namespace kernelc
