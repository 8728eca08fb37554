// Turns tree-sitter's concrete tree into our syntax tree.
#pragma once

#include <string_view>
#include <vector>

#include "syntax/ast.hpp"
#include "syntax/error_list.hpp"
#include "syntax/tree.hpp"

namespace kernelc::syntax {

class Converter {
 public:
  Converter(const Sources& sources, Arena& arena, ErrorList& errors)
      : sources_(sources), arena_(arena), errors_(errors) {}

  Node& program(const Piece& root);

 private:
  using Nodes = std::vector<Node*>;

  // converter.cpp
  /// Null for no piece, and for TypeScript's types.
  Node* convert(const Piece& piece);
  Nodes convert_all(const std::vector<Piece>& pieces);
  Node* make(Kind kind, Span span, std::string_view text = {}, Nodes children = {});
  static void adopt(Node& parent, const Nodes& children);
  [[nodiscard]] std::string_view text(const Piece& piece) const { return sources_.text(piece.span()); }
  [[noreturn]] void refuse(Span span, std::string message, std::string help) const;
  Node* other(const Piece& piece);
  Node* type(const Piece& piece);
  Node* first_operand(const Piece& piece);
  Node* last_operand(const Piece& piece);

  // convert_expressions.cpp
  Node* number(const Piece& piece);
  Node* boolean(const Piece& piece);
  Node* string(const Piece& piece);
  Node* template_string(const Piece& piece);
  Node* identifier(const Piece& piece);
  Node* this_expression(const Piece& piece);
  Node* array(const Piece& piece);
  Node* object(const Piece& piece);
  Node* property(const Piece& piece, const Piece& key, Node* value);
  Node* pair(const Piece& piece);
  Node* shorthand(const Piece& piece);
  Node* shorthand_with_default(const Piece& piece);
  Node* method(const Piece& piece);
  Node* spread(const Piece& piece);
  Node* function(const Piece& piece);
  Node* typed_parameter(const Piece& piece);
  Node* member(const Piece& piece);
  Node* index(const Piece& piece);
  Node* call(const Piece& piece);
  Node* new_expression(const Piece& piece);
  Node* link(Node* access, bool is_optional);
  Node* operand(const Piece& piece);
  Node* unary(const Piece& piece);
  Node* update(const Piece& piece);
  Node* binary(const Piece& piece);
  Node* conditional(const Piece& piece);
  Node* assign(const Piece& piece);
  Node* sequence(const Piece& piece);

  // convert_statements.cpp
  Nodes statements(const std::vector<Piece>& pieces);
  Node* body(const Piece& piece);
  Node* block(const Piece& piece);
  Node* expression_statement(const Piece& piece);
  Node* declaration(const Piece& piece);
  Node* function_declaration(const Piece& piece);
  Node* if_statement(const Piece& piece);
  Node* for_statement(const Piece& piece);
  Node* for_each(const Piece& piece);
  Node* while_statement(const Piece& piece);
  Node* switch_statement(const Piece& piece);
  Node* labelled(const Piece& piece);
  Node* jump(const Piece& piece);
  Node* return_statement(const Piece& piece);
  Node* catch_clause(const Piece& piece);
  Node* class_definition(const Piece& piece);
  Node* class_field(const Piece& piece);
  Node* enumeration(const Piece& piece);
  Node* import_statement(const Piece& piece);
  Node* export_statement(const Piece& piece);
  Node* export_list(const Piece& piece);

  const Sources& sources_;
  Arena& arena_;
  ErrorList& errors_;
  int depth_ = 0;
  /// A statement that tree-sitter took for the value of a `return` on the line above.
  Node* after_return_ = nullptr;
};

}  // namespace kernelc::syntax
