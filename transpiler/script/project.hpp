// The files that a user gives and those that they import: parsed, with their names resolved, and indexed.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "script/value.hpp"
#include "syntax/names.hpp"
#include "syntax/parse.hpp"

namespace kernelc::script {

/// A file, or one script of a page.
struct Module {
  Node* program = nullptr;
  std::string path;
  bool is_given = false;      ///< By the user or by their page, and not only imported.
  bool is_typed_jsx = false;  ///< It could not be read, and its program is empty.

  /// Expressions, the identifiers that declare them, or the properties of an `export { a } from`.
  std::map<std::string, const Node*> exports;
  const Node* whole = nullptr;          ///< What is assigned to `module.exports`, or a JSON file's value.
  std::vector<const Node*> re_exports;  ///< Its `export * from` statements.
  std::vector<const Node*> importers;   ///< The imports, exports and calls of `require` that name it.
};

/// An assignment to a member, or a class's method or field.
struct Store {
  const Node* place = nullptr;
  const Node* value = nullptr;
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
  struct Uses {
    std::vector<const Node*> members;  ///< `x.NAME`
    std::vector<const Node*> globals;  ///< Identifiers that nothing declares.
    std::vector<const Node*> global_writes;
    std::vector<const Node*> functions;  ///< Those that have it as their own name.
    std::vector<Store> stores;
    std::vector<const Node*> subclasses;  ///< The classes that extend it.
    bool may_be_native = false;
  };
  [[nodiscard]] const Uses& uses(std::string_view name) const;

  /// The uses of one field of one object, as far as their text shows: all `this.blur` in a class, and its `blur() {}`.
  struct Field {
    std::vector<const Node*> members;
    std::vector<Store> stores;
  };
  /// That of a member, or of a class's property.
  [[nodiscard]] const Field& field(const Node& place) const;
  /// Whether a subclass has its own method or field for a member of `this`.
  [[nodiscard]] bool is_overridden(const Node& member) const;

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
  void add_module(Span range, syntax::Language language, Role role);
  /// The path of the file that `specifier` names from `from`, which is then loaded. Empty if there is none.
  std::string load(const std::string& from, const std::string& specifier, Role role, const Resolver& resolver);
  void follow_imports(Module& module, const Resolver& resolver);

  // project.cpp
  /// The class or binding that a path starts from, or null for a global; and the path.
  using FieldKey = std::pair<const void*, std::string>;
  static std::optional<FieldKey> key_of(const Node& place);
  void index(Module& module);
  void index_member(const Node& member);
  void index_store(const Store& store);
  void index_base(const Node& derived);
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
  std::unordered_map<std::string_view, Uses> uses_;
  std::map<FieldKey, Field> fields_;
  std::map<std::string, const Node*> parsed_functions_;
};

}  // namespace kernelc::script
