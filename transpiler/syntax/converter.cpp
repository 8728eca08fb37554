#include "syntax/converter.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "syntax/limits.hpp"

namespace kernelc::syntax {

Node& Converter::program(const Piece& root) {
  return *make(Kind::program, root.span(), {}, statements(root.named_children()));
}

Node* Converter::convert(const Piece& piece) {
  using C = Converter;
  static const std::unordered_map<std::string_view, Node* (C::*)(const Piece&)> rules{
      {"number", &C::number},
      {"true", &C::boolean},
      {"false", &C::boolean},
      {"string", &C::string},
      {"template_string", &C::template_string},
      {"identifier", &C::identifier},
      {"undefined", &C::identifier},
      {"this", &C::this_expression},
      {"array", &C::array},
      {"array_pattern", &C::array},
      {"object", &C::object},
      {"object_pattern", &C::object},
      {"pair", &C::pair},
      {"pair_pattern", &C::pair},
      {"shorthand_property_identifier", &C::shorthand},
      {"shorthand_property_identifier_pattern", &C::shorthand},
      {"object_assignment_pattern", &C::shorthand_with_default},
      {"method_definition", &C::method},
      {"spread_element", &C::spread},
      {"rest_pattern", &C::spread},
      {"function_expression", &C::function},
      {"generator_function", &C::function},
      {"arrow_function", &C::function},
      {"member_expression", &C::member},
      {"subscript_expression", &C::index},
      {"call_expression", &C::call},
      {"new_expression", &C::new_expression},
      {"unary_expression", &C::unary},
      {"update_expression", &C::update},
      {"binary_expression", &C::binary},
      {"ternary_expression", &C::conditional},
      {"assignment_expression", &C::assign},
      {"augmented_assignment_expression", &C::assign},
      {"assignment_pattern", &C::assign},
      {"sequence_expression", &C::sequence},
      {"parenthesized_expression", &C::first_operand},

      {"statement_block", &C::block},
      {"empty_statement", &C::block},
      {"debugger_statement", &C::block},
      {"expression_statement", &C::expression_statement},
      {"variable_declaration", &C::declaration},
      {"lexical_declaration", &C::declaration},
      {"using_declaration", &C::declaration},
      {"function_declaration", &C::function_declaration},
      {"generator_function_declaration", &C::function_declaration},
      {"if_statement", &C::if_statement},
      {"for_statement", &C::for_statement},
      {"for_in_statement", &C::for_each},
      {"while_statement", &C::while_statement},
      {"do_statement", &C::while_statement},
      {"switch_statement", &C::switch_statement},
      {"labeled_statement", &C::labelled},
      {"break_statement", &C::jump},
      {"continue_statement", &C::jump},
      {"return_statement", &C::return_statement},
      {"catch_clause", &C::catch_clause},
      {"class", &C::class_definition},
      {"class_declaration", &C::class_definition},
      {"field_definition", &C::class_field},
      {"import_statement", &C::import_statement},
      {"export_statement", &C::export_statement},
      {"hash_bang_line", &C::type},

      // TypeScript.
      {"required_parameter", &C::typed_parameter},
      {"optional_parameter", &C::typed_parameter},
      {"as_expression", &C::first_operand},
      {"satisfies_expression", &C::first_operand},
      {"instantiation_expression", &C::first_operand},
      {"type_assertion", &C::last_operand},
      {"abstract_class_declaration", &C::class_definition},
      {"public_field_definition", &C::class_field},
      {"enum_declaration", &C::enumeration},
      {"abstract_method_signature", &C::type},
      {"ambient_declaration", &C::type},
      {"function_signature", &C::type},
      {"implements_clause", &C::type},
      {"index_signature", &C::type},
      {"interface_declaration", &C::type},
      {"method_signature", &C::type},
      {"type_alias_declaration", &C::type},
      {"type_annotation", &C::type},
      {"type_arguments", &C::type},
  };
  if (!piece) return nullptr;
  if (++depth_ > max_nesting) {
    refuse(piece.span(), fmt::format("the code is nested more than {} levels deep", max_nesting),
           "hold the inner parts in variables, or move them into functions");
  }
  const auto rule = rules.find(piece.type());
  Node* node = rule == rules.end() ? other(piece) : (this->*rule->second)(piece);
  --depth_;
  return node;
}

Converter::Nodes Converter::convert_all(const std::vector<Piece>& pieces) {
  Nodes nodes;
  nodes.reserve(pieces.size());
  for (const Piece& piece : pieces) {
    if (Node* node = convert(piece)) nodes.push_back(node);
  }
  return nodes;
}

Node* Converter::make(Kind kind, Span span, std::string_view text, Nodes children) {
  Node& node = arena_.nodes.emplace_back();
  node.kind = kind;
  node.span = span;
  node.text = text;
  node.children = std::move(children);
  for (Node* child : node.children) {
    if (child != nullptr) child->parent = &node;
  }
  return &node;
}

void Converter::adopt(Node& parent, const Nodes& children) {
  for (Node* child : children) {
    parent.children.push_back(child);
    child->parent = &parent;
  }
}

void Converter::refuse(Span span, std::string message, std::string help) const {
  throw CompileError({sources_.error(span, std::move(message), std::move(help))});
}

Node* Converter::other(const Piece& piece) {
  return make(Kind::other, piece.span(), piece.type(), convert_all(piece.named_children()));
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the table of rules holds members.
Node* Converter::type(const Piece& /*piece*/) { return nullptr; }

Node* Converter::first_operand(const Piece& piece) { return convert(piece.operand()); }

Node* Converter::last_operand(const Piece& piece) { return convert(piece.named_children().back()); }

}  // namespace kernelc::syntax
