// The files that a user gives and those that they import: parsed, with their names resolved, and indexed.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "script/evaluate/value.hpp"
#include "syntax/parse.hpp"

namespace kernelc::script {

/// A file, or one script of a page.
struct Module {
  Node* program = nullptr;
  std::string path;
  bool is_given = false;    ///< By the user or by their page, and not only imported.
  bool is_classic = false;  ///< It is no module, so its variables are globals.
  bool is_commonjs = false;
  bool is_typed_jsx = false;  ///< It could not be read, and its program is empty.

  /// Expressions, the identifiers that declare them, or the properties of an `export { a } from`.
  std::map<std::string, const Node*> exports;
  const Node* whole = nullptr;           ///< What is assigned to `module.exports`, or a JSON file's value.
  std::vector<const Node*> re_exports;   ///< Its `export * from` statements.
  std::vector<const Node*> importers;    ///< The imports, exports and calls of `require` that name it.
  std::vector<const Node*> own_exports;  ///< Its uses of the names `exports` and `module`.
  bool has_lost_exports = false;         ///< `exports` is no longer `module.exports`.
};

/// What puts a value in a field: a write to a member, or a class's method or field.
struct Store {
  const Node* object = nullptr;
  const Node* value = nullptr;  ///< Null unless it is a plain assignment or a property.
};

class Project {
 public:
  /// Throws CompileError.
  Project(std::vector<SourceFile> files, const Resolver& resolver);

  [[nodiscard]] const syntax::Sources& sources() const { return sources_; }
  [[nodiscard]] const std::deque<Module>& modules() const { return modules_; }
  [[nodiscard]] const Module& module_of(const Node& node) const;
  /// The module that an import, an export or a call of `require` names. Null for a package or a missing file.
  [[nodiscard]] const Module* imported_by(const Node& site) const;
  /// Relative paths that lead to no file.
  [[nodiscard]] const std::vector<Note>& missing() const { return missing_; }

  /// In source order, module by module.
  [[nodiscard]] const std::vector<const Node*>& calls() const { return calls_; }

  /// All that a name stands for, wherever it is.
  struct Name {
    std::vector<const Node*> members;  ///< `x.NAME`
    std::vector<const Node*> globals;  ///< Identifiers that nothing declares, or that several places may; and `this`.
    std::vector<const Node*> recursions;    ///< Within a function expression that has it.
    std::vector<const Node*> destructured;  ///< The `y` of `const { NAME: y } = x`.
    std::vector<Store> stores;              ///< Those of the empty name may be of any.
    bool is_variable = false;
    bool is_function = false;  ///< A function or a method has it.
    bool is_class = false;
    bool is_base = false;  ///< A class extends it.
  };
  [[nodiscard]] const Name& name(const std::string& text) const;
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

  /// A function under another name, which makes it another function to gpu.js.
  const Node& renamed(const Node& function, const std::string& name);
  /// The function that a string holds, for gpu.js takes source in place of a function. Throws CompileError.
  const Node& parse_function(const Text& source);

 private:
  enum class Role : std::uint8_t {
    script,  ///< Given by the user or by their page. All such share one scope.
    module,  ///< A page's `type="module"`: given, with a scope of its own.
    import,
  };

  // load.cpp
  void add_file(SourceFile file, Role role, const Resolver& resolver);
  void add_tsx(Span whole, Role role);
  void add_page(Span page, const Resolver& resolver);
  void add_handler(Span code);
  void add_module(Span range, syntax::Language language, Role role);
  /// The path of the file that `specifier` names from `from`, which is then loaded. Empty if there is none.
  std::string load(const std::string& from, const std::string& specifier, Role role, const Resolver& resolver);
  void follow_imports(Module& module, const Resolver& resolver);

  // project.cpp
  void index(Module& module);
  void index_name(Module& module, const Node& node);
  void index_member(const Node& member);
  void index_store(const Node& object, const std::optional<std::string>& key, const Node* value);
  static void index_exports(Module& module, const Node& node);

  syntax::Sources sources_;
  syntax::Arena arena_;
  std::deque<Module> modules_;
  std::vector<syntax::Unit> units_;
  std::map<std::string, Module*> by_path_;
  std::unordered_map<const Node*, const Module*> by_program_;
  std::unordered_map<const Node*, Module*> imported_;
  std::vector<Note> missing_;
  std::vector<const Node*> calls_;
  std::unordered_map<std::string, Name> names_;
  std::set<std::string> replaced_;  ///< "Math.floor", ".parseInt", and "Math." for any member.
  std::vector<const Node*> unseen_code_;
  std::map<std::string, const Node*> parsed_functions_;
};

}  // namespace kernelc::script
