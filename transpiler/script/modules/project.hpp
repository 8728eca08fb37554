// The files that a user gives and those that they import: parsed, with their names resolved, and indexed.
#pragma once

#include <set>

#include "script/evaluate/value.hpp"

namespace kernelc::script {

/// A file, or one script of a page.
struct SourceModule {
  Node* program = nullptr;
  std::string path;
  bool is_given = false;    ///< By the user or by their page, and not only imported.
  bool is_classic = false;  ///< It is no module, so its variables are globals.
  bool is_commonjs = false;
  bool is_typed_jsx = false;  ///< It could not be read, and its program is empty.

  /// Expressions, the identifiers that declare them, or the properties of an `export { a } from`.
  std::map<std::string, const Node*> exports;
  /// A JSON file's value, or what is assigned to `module.exports`. If that is assigned again, it is that target.
  const Node* whole = nullptr;
  std::vector<const SourceModule*> re_exports;  ///< Those of its `export * from` statements.
  std::vector<const Node*> importers;           ///< The imports, exports and calls of `require` that name it.
  std::vector<const Node*> own_exports;         ///< Its uses of the names `exports` and `module`.
  bool has_lost_exports = false;                ///< `exports` is no longer `module.exports`.
};

/// What puts a value in a field: a write to a member, or a class's method or field.
struct FieldStore {
  const Node* object = nullptr;
  const Node* value = nullptr;  ///< Null unless it is a plain assignment or a property.
};

/// All that a name stands for, wherever it is.
struct NameUses {
  std::vector<const Node*> members;     ///< `x.NAME`
  std::vector<const Node*> globals;     ///< Identifiers that nothing declares, or that several places may; and `this`.
  std::vector<const Node*> recursions;  ///< Within a function expression that has it.
  std::vector<const Node*> destructured;  ///< The `y` of `const { NAME: y } = x`.
  std::vector<FieldStore> stores;         ///< Those of the empty name may be of any.
  bool is_variable = false;
  bool is_function = false;  ///< A function or a method has it.
  bool is_class = false;
  bool is_base = false;  ///< A class extends it.
};

struct Project {
  /// Throws CompileError.
  Project(std::vector<SourceFile> files, const Resolver& resolver);
  /// The function that a string holds, for gpu.js takes source in place of a function. Throws CompileError.
  const Node& parse_function(const Text& source);
  void index(SourceModule& module);

  syntax::Sources sources;
  syntax::Arena arena;
  std::deque<SourceModule> modules;
  std::unordered_map<const Node*, const SourceModule*> by_program;
  /// The module that an import, an export or a call of `require` names, unless it is a package or is missing.
  std::unordered_map<const Node*, const SourceModule*> imported;
  std::vector<Note> missing;  ///< Relative paths that lead to no file.
  std::map<std::string, const Node*> parsed_functions;

  std::vector<const Node*> calls;       ///< In source order, module by module.
  std::set<const Node*> factory_calls;  ///< Those of the script's own functions that stand for a kernel.
  std::unordered_map<std::string, NameUses> names;
  std::set<std::string> replaced;  ///< "Math.floor", ".parseInt", and "Math." for any member.
  std::vector<const Node*> unseen_code;
  std::vector<const Node*> classes;
  const Node* computed_require = nullptr;

  [[nodiscard]] const SourceModule& module_of(const Node& node) const;
  [[nodiscard]] const NameUses& name(const std::string& text) const;
  /// Whether the script writes to a member of a global such as "Math" or "Array.prototype"; with none, to a global.
  [[nodiscard]] bool is_replaced(const std::string& object, std::string_view key) const;
  /// All that may stand for a variable, `window.NAME` too.
  [[nodiscard]] std::vector<const Node*> references(const Node& variable) const;
  /// What may reach a variable without naming it, such as `eval`; or null.
  [[nodiscard]] const Node* unseen_use(const Node& variable) const;
  /// The uses of "this" or "arguments" that mean a function's own.
  [[nodiscard]] std::vector<const Node*> uses_in(const Node& function, const std::string& word) const;
  /// Whether two expressions surely stand for different objects, as `this` does in two unrelated classes.
  [[nodiscard]] bool are_apart(const Node& a, const Node& b) const;
  /// The one value that the script ever puts in a member's field, or null. The object must be of a class,
  /// or else a variable that `is_own`: the script made it without that field.
  [[nodiscard]] const Node* only_value_of(const Node& member, bool is_own) const;
};

/// Whether only kernels run the code at a node, so that the script cannot change a constant there; kernel_code.cpp.
bool runs_only_in_kernels(const Project& project, const Node& node);

}  // namespace kernelc::script
