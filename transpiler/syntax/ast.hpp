// Our syntax tree. It holds any JavaScript, since a kernel can stand anywhere in a script; the rarer forms are
// `other` nodes. Parentheses, comments and TypeScript's types leave no node.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/source.hpp"

namespace kernelc::syntax {

/// Each kind's children, in order. One marked ? may be null.
enum class Kind : std::uint8_t {
  // Expressions.
  number,       // `number` is its value
  boolean,      // `number` is 0 or 1
  string,       // `text` is its value; a template with no substitution too
  identifier,   // `text` is the name; `undefined` is one too
  this_,        //
  array,        // element?...   A null is a hole. Also a pattern.
  object,       // (property | spread)...   Also a pattern.
  property,     // value, computed key?   `text` is a plain key. A shorthand's value is an identifier, a method's a
                // function.
  spread,       // operand   Also a rest element or parameter.
  function,     // body, parameter...   `text` is its own name. The body is a block, or an arrow's expression.
  member,       // object   `text` is the property's name
  index,        // object, index
  call,         // callee, argument...
  new_,         // callee, argument...
  unary,        // operand   `text` is the operator: - + ! ~ void typeof delete
  update,       // target   `text` is ++ or --
  binary,       // left, right   `text` is the operator, && || and ?? among them
  conditional,  // condition, then, else
  assign,       // target, value   `text` is = or a compound operator. In a pattern or a parameter, a default.
  sequence,     // expression...

  // Statements.
  program,               // statement...
  block,                 // statement...   An empty statement and `debugger` are empty blocks.
  expression_statement,  // expression
  declaration,           // declarator...   `text` is var, let or const
  declarator,            // target, value?
  function_declaration,  // identifier, function
  if_,                   // condition, then, else?
  for_,                  // init? (a statement), condition?, update?, body
  for_of,                // target (a declaration with no value, or an assignment target), iterable, body
  while_,                // condition, body
  do_while,              // condition, body
  switch_,               // discriminant, case...
  case_,                 // test?, statement...
  labelled,              // statement   `text` is the label
  break_,                // `text` is the label, if any
  continue_,             // likewise
  return_,               // value?

  other,  // whatever it contains. `text` is tree-sitter's name for it: "null", "class_declaration",
          // "throw_statement"...
};

/// The `other` nodes whose children have a set order, by their `text`.
namespace form {
/// source, property...   A property's key is the name in that module, "default" or "*"; its value is the local name.
inline constexpr std::string_view import = "import_statement";
/// declaration
inline constexpr std::string_view export_declaration = "export_statement";
/// expression or declaration
inline constexpr std::string_view export_default = "export_default";
/// source?, property...   The key is the exported name. The value is an identifier or, with a source, a string: the
/// name in that module, or "*". With no property, it is `export * from source`.
inline constexpr std::string_view export_list = "export_clause";
/// name?, base?, member...   A method or field is a property. A field with no value has `void 0`.
inline constexpr std::string_view class_declaration = "class_declaration";
inline constexpr std::string_view class_expression = "class";
/// function   The value of a getter's or a setter's property. A setter has a parameter.
inline constexpr std::string_view accessor = "accessor";
/// string   It has the literal's digits.
inline constexpr std::string_view bigint = "bigint";
/// value
inline constexpr std::string_view throw_ = "throw_statement";
/// parameter?, block
inline constexpr std::string_view catch_clause = "catch_clause";
/// As for_of; `for await` is one too, with `is_coroutine` set.
inline constexpr std::string_view for_in = "for_in_statement";
/// Its strings and substitutions, in order.
inline constexpr std::string_view template_string = "template_string";
/// A whole chain of members, indices and calls that has `?.` in it; see Node::is_optional.
inline constexpr std::string_view optional_chain = "optional_chain";
/// operand
inline constexpr std::string_view await = "await_expression";
}  // namespace form

struct Binding;

struct Node {
  Kind kind = Kind::other;
  bool is_arrow = false;
  bool is_prefix = false;     ///< Of an update.
  bool is_coroutine = false;  ///< An async function or a generator.
  bool is_optional = false;   ///< A member, an index or a call with `?.` before it.
  bool is_static = false;     ///< Of a class's property.
  bool is_field = false;      ///< Of a class's property: it is no method.
  Span span;
  std::string text;
  double number = 0;
  Node* parent = nullptr;
  std::vector<Node*> children;

  /// What an identifier names, where it is declared and where it is used; null for a global.
  Binding* binding = nullptr;
  /// The names of a scope: a program, function (parameters and `var`s), block, for, for_of or switch. A function's
  /// body block has the `let`s, `const`s and function declarations of its top level.
  std::vector<Binding*> declared;

  [[nodiscard]] const Node& operator[](std::size_t i) const { return *children[i]; }
  [[nodiscard]] bool is(std::string_view other_form) const { return kind == Kind::other && text == other_form; }
};

struct Binding {
  enum class Kind : std::uint8_t { var, let, const_, parameter, function, other };

  Kind kind = Kind::let;
  std::string name;
  const Node* declaration = nullptr;  ///< The identifier that first declares it.
  const Node* scope = nullptr;        ///< The node that lists it in `declared`.
  const Node* value = nullptr;  ///< Its function or class, or the initialiser of a declarator that is just this name.
  /// It is the target of an assignment, an update or a bare for-of, or a second declaration gives it a value.
  bool reassigned = false;
  std::vector<const Node*> references;  ///< Every identifier that names it, but `declaration`.
  std::vector<const Node*> writes;      ///< Those of them for which is_written() holds.
};

/// Owns the nodes and bindings of a program's trees.
struct Arena {
  std::deque<Node> nodes;
  std::deque<Binding> bindings;
};

}  // namespace kernelc::syntax
