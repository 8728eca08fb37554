// What the compiler needs to know of the script around a kernel. The reader (reader.hpp) works it out from the text of
// files. A binding to a JavaScript engine gives functions' text and the running program's values instead (live.cpp).
#pragma once

#include <variant>

#include "kernelc/script.hpp"
#include "kernelc/signature.hpp"
#include "syntax/ast.hpp"

namespace kernelc::script {

/// A function in the user's own GLSL, from addNativeFunction.
struct NativeFunction {
  struct Type {
    enum class Scalar { real, integer, boolean } scalar = Scalar::real;
    int lanes = 1;  ///< 2 to 4 for a vector.
  };

  std::string name;  ///< As the kernel calls it, and as `source` defines it.
  std::string source;
  std::vector<syntax::Span> lines;  ///< Where each line of `source` stands in the user's file.
  Type result;
  std::vector<Type> parameters;
};

/// A value that the script computes at run time, or changes.
struct NotConstant {
  syntax::Span span;
  std::string reason;        ///< Completes "'NAME' is not a constant: ...".
  bool can_be_given = true;  ///< False for what the caller cannot supply: a function, a kernel, a class.
  std::string name{};        ///< In a pipeline: the constant or variable whose value is wanted.
};

/// The node of a function or a class, a native function or a value. Pointers live as long as the Program.
using Outer = std::variant<const syntax::Node*, const NativeFunction*, std::shared_ptr<const Constant>, NotConstant>;

struct KernelDefinition {
  struct Part {
    std::string name;  ///< An array form's parts are "0", "1", ...
    const syntax::Node* function = nullptr;
  };

  const syntax::Node* function = nullptr;
  bool graphical = false;   ///< The script says so.
  std::vector<Part> parts;  ///< A kernel map's.
  /// The names of its constants and of the functions added to it, for near-miss suggestions.
  std::vector<std::string> constant_names, function_names;
  bool sees_outer_names = true;  ///< False if all that is known of it is its own text.
};

/// Immutable once made; any thread may use it.
class Program {
 public:
  virtual ~Program() = default;
  /// Null for a live kernel.
  [[nodiscard]] virtual const class Reader* as_reader() const { return nullptr; }

  [[nodiscard]] virtual const syntax::Sources& sources() const = 0;
  /// These two are Script's.
  [[nodiscard]] virtual const std::vector<Entry>& entries() const = 0;
  [[nodiscard]] virtual const Entry& find(std::string_view selector) const = 0;

  /// Throws CompileError for a kernel whose function cannot be read.
  [[nodiscard]] virtual const KernelDefinition& definition(const Entry& kernel) const = 0;

  /// What an identifier means that no running function declares: a variable or function around the kernel, an import,
  /// an added or native function, or a kernel map's part. Also takes a `member` chain on such an identifier, for
  /// `shapes.area(r)`. Nothing if the script does not have it. The signature's constants replace variables.
  [[nodiscard]] virtual std::optional<Outer> outer(const Entry& kernel, const syntax::Node& name,
                                                   const Signature& signature = {}) const = 0;

  /// The script's `this.constants.NAME`: a value, or NotConstant. Nothing if it surely gives none.
  [[nodiscard]] virtual std::optional<Outer> constant(const Entry& kernel, const std::string& name,
                                                      const Signature& signature = {}) const = 0;

  /// The value of a static field, given as its property, of a class around the kernel. Nothing if all that is known of
  /// the class is its text.
  [[nodiscard]] virtual std::optional<Outer> static_field(const Entry& kernel, const syntax::Node& field,
                                                          const Signature& signature) const = 0;

  /// Whether a name stands anywhere in the script, as a variable, a key or a string.
  [[nodiscard]] virtual bool mentions(const std::string& name) const = 0;
};

/// Lists a function's parameters in its entry.
void describe_parameters(const syntax::Node& function, Entry& entry);

/// A warning for each of the signature's constants whose name stands nowhere in the script. Given under a wrong name,
/// it would leave the script's own value in force, in silence.
std::vector<Diagnostic> unused_constants(const Program& program, const Entry& kernel, const Signature& signature);

}  // namespace kernelc::script
