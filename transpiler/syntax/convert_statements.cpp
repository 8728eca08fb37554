#include <fmt/core.h>

#include <set>
#include <utility>

#include "syntax/converter.hpp"
#include "syntax/walk.hpp"

namespace kernelc::syntax {

Converter::Nodes Converter::statements(const std::vector<Piece>& pieces) {
  Nodes nodes;
  for (const Piece& piece : pieces) {
    if (Node* node = convert(piece)) nodes.push_back(node);
    if (after_return_ != nullptr) nodes.push_back(std::exchange(after_return_, nullptr));
  }
  return nodes;
}

/// The one statement under an `if`, a loop or a label.
Node* Converter::body(const Piece& piece) {
  if (piece.type() == "lexical_declaration" || piece.type() == "class_declaration") {
    errors_.add(piece.span(), "syntax error: a declaration cannot stand alone here", "put braces around it");
  }
  Node* node = convert(piece);
  if (node == nullptr) return make(Kind::block, piece.span());
  return node->kind == Kind::function_declaration ? make(Kind::block, piece.span(), {}, {node}) : node;
}

Node* Converter::block(const Piece& piece) {
  return make(Kind::block, piece.span(), {}, statements(piece.named_children()));
}

Node* Converter::expression_statement(const Piece& piece) {
  return make(Kind::expression_statement, piece.span(), {}, {first_operand(piece)});
}

Node* Converter::declaration(const Piece& piece) {
  const std::string_view keyword = piece.type() == "using_declaration" ? "const" : piece.children().front().type();
  Node* node = make(Kind::declaration, piece.span(), keyword);
  for (const Piece& part : piece.named_children()) {
    adopt(*node,
          {make(Kind::declarator, part.span(), {}, {convert(part.field("name")), convert(part.field("value"))})});
  }
  return node;
}

Node* Converter::function_declaration(const Piece& piece) {
  return make(Kind::function_declaration, piece.span(), {}, {identifier(piece.field("name")), function(piece)});
}

Node* Converter::if_statement(const Piece& piece) {
  const Piece otherwise = piece.field("alternative");
  return make(Kind::if_, piece.span(), {},
              {convert(piece.field("condition")), body(piece.field("consequence")),
               otherwise ? body(otherwise.operand()) : nullptr});
}

Node* Converter::for_statement(const Piece& piece) {
  // The JavaScript and TypeScript grammars differ in whether a clause is an expression or a statement.
  const auto clause = [&](std::string_view name) -> Node* {
    const Piece part = piece.field(name);
    if (!part || part.type() == "empty_statement" || part.type() == ";") return nullptr;
    return part.type() == "expression_statement" ? first_operand(part) : convert(part);
  };
  Node* init = clause("initializer");
  if (init != nullptr && init->kind != Kind::declaration)
    init = make(Kind::expression_statement, init->span, {}, {init});
  return make(Kind::for_, piece.span(), {},
              {init, clause("condition"), clause("increment"), body(piece.field("body"))});
}

Node* Converter::for_each(const Piece& piece) {
  Node* target = convert(piece.field("left"));
  if (const Piece keyword = piece.field("kind")) {
    const Span span{target->span.file, keyword.span().begin, target->span.end};
    const bool is_plain = keyword.type() == "var" || keyword.type() == "let";
    target = make(Kind::declaration, span, is_plain ? keyword.type() : "const",
                  {make(Kind::declarator, target->span, {}, {target, nullptr})});
  }
  const Nodes children{target, convert(piece.field("right")), body(piece.field("body"))};
  if (piece.field("operator").type() == "in" || piece.child("await")) {
    Node* loop = make(Kind::other, piece.span(), form::for_in, children);
    loop->is_coroutine = piece.field("operator").type() != "in";
    return loop;
  }
  if (const Piece value = piece.field("value"))
    errors_.add(value.span(), "syntax error: a for-of variable takes no value");
  return make(Kind::for_of, piece.span(), {}, children);
}

Node* Converter::while_statement(const Piece& piece) {
  return make(piece.type() == "do_statement" ? Kind::do_while : Kind::while_, piece.span(), {},
              {convert(piece.field("condition")), body(piece.field("body"))});
}

Node* Converter::switch_statement(const Piece& piece) {
  Node* node = make(Kind::switch_, piece.span(), {}, {convert(piece.field("value"))});
  for (const Piece& arm : piece.field("body").named_children()) {
    std::vector<Piece> parts = arm.named_children();
    Node* case_node = make(Kind::case_, arm.span(), {}, {convert(arm.field("value"))});
    if (case_node->children[0] != nullptr) parts.erase(parts.begin());
    adopt(*case_node, statements(parts));
    adopt(*node, {case_node});
  }
  return node;
}

Node* Converter::labelled(const Piece& piece) {
  return make(Kind::labelled, piece.span(), text(piece.field("label")), {body(piece.field("body"))});
}

Node* Converter::jump(const Piece& piece) {
  const Piece label = piece.field("label");
  return make(piece.type() == "break_statement" ? Kind::break_ : Kind::continue_, piece.span(),
              label ? text(label) : "");
}

Node* Converter::return_statement(const Piece& piece) {
  const Piece operand = piece.operand();
  Node* value = convert(operand);
  // JavaScript ends a `return` at its line; tree-sitter reads on if the next begins with a bracket or a sign.
  Span span = piece.span();
  if (value != nullptr && sources_.line(span.file, span.begin) != sources_.line(span.file, operand.span().begin)) {
    after_return_ = make(Kind::expression_statement, operand.span(), {}, {std::exchange(value, nullptr)});
    span = piece.child("return").span();
  }
  return make(Kind::return_, span, {}, {value});
}

Node* Converter::catch_clause(const Piece& piece) {
  return make(Kind::other, piece.span(), form::catch_clause,
              {convert(piece.field("parameter")), convert(piece.field("body"))});
}

Node* Converter::class_definition(const Piece& piece) {
  const Piece name = piece.field("name");
  Node* node =
      make(Kind::other, piece.span(), piece.type() == "class" ? form::class_expression : form::class_declaration,
           {name ? identifier(name) : nullptr, convert(piece.child("class_heritage"))});
  adopt(*node, convert_all(piece.field("body").named_children()));
  return node;
}

Node* Converter::class_field(const Piece& piece) {
  Node* value = convert(piece.field("value"));
  if (value == nullptr) return nullptr;
  return property(piece, piece.field(piece.type() == "field_definition" ? "property" : "name"), value);
}

/// `enum E { a, b = 4 }` is read as `const E = { a: 0, b: 4 }`.
Node* Converter::enumeration(const Piece& piece) {
  Nodes members;
  std::set<std::string_view> names;
  const Node* previous = nullptr;
  for (const Piece& part : piece.field("body").named_children()) {
    const bool has_value = part.type() == "enum_assignment";
    Node* value = has_value ? convert(part.field("value")) : make(Kind::number, part.span());
    if (!has_value && previous != nullptr) {
      const bool is_negative = previous->kind == Kind::unary && previous->text == "-";
      const Node& magnitude = is_negative ? (*previous)[0] : *previous;
      value->number = (is_negative ? -magnitude.number : magnitude.number) + 1;
      if (magnitude.kind != Kind::number) value = make(Kind::other, part.span(), "enum_member");
    }
    // In `b = a + 1`, the `a` is the member, though our scopes would find a variable.
    if (any_node(*value,
                 [&](const Node& node) { return node.kind == Kind::identifier && names.contains(node.text); })) {
      value = make(Kind::other, part.span(), "enum_member");
    }
    members.push_back(property(part, has_value ? part.field("name") : part, value));
    names.insert(members.back()->text);
    previous = value;
  }
  Node* declarator = make(Kind::declarator, piece.span(), {},
                          {identifier(piece.field("name")), make(Kind::object, piece.span(), {}, members)});
  return make(Kind::declaration, piece.span(), "const", {declarator});
}

Node* Converter::import_statement(const Piece& piece) {
  if (piece.child("type")) return nullptr;
  const Piece require = piece.child("import_require_clause");
  Node* node = make(Kind::other, piece.span(), form::import, {string((require ? require : piece).field("source"))});
  const auto add = [&](std::string_view name, const Piece& local) {
    adopt(*node, {make(Kind::property, local.span(), name, {identifier(local), nullptr})});
  };
  if (require) add("*", require.operand());
  for (const Piece& part : piece.child("import_clause").named_children()) {
    if (part.type() == "identifier") add("default", part);
    if (part.type() == "namespace_import") add("*", part.operand());
    if (part.type() != "named_imports") continue;
    for (const Piece& specifier : part.named_children()) {
      const Piece name = specifier.field("name");
      const Piece alias = specifier.field("alias");
      if (!specifier.child("type")) adopt(*node, {property(specifier, name, identifier(alias ? alias : name))});
    }
  }
  return node;
}

Node* Converter::export_statement(const Piece& piece) {
  if (piece.child("type") || piece.child("namespace")) return nullptr;
  if (piece.field("source") || piece.child("export_clause")) return export_list(piece);
  Node* exported = convert(piece.named_children().back());
  if (exported == nullptr) return nullptr;
  const bool is_default = piece.child("default") || piece.child("=");
  return make(Kind::other, piece.span(), is_default ? form::export_default : form::export_declaration, {exported});
}

Node* Converter::export_list(const Piece& piece) {
  const Piece source = piece.field("source");
  const Piece clause = piece.child("export_clause");
  Node* node = make(Kind::other, piece.span(), form::export_list, {convert(source)});
  if (const Piece space = piece.child("namespace_export")) {
    adopt(*node, {property(space, space.children().back(), make(Kind::string, space.span(), "*"))});
  }
  for (const Piece& specifier : clause.named_children()) {
    const Piece name = specifier.field("name");
    const Piece alias = specifier.field("alias");
    Node* value = name.type() == "string" ? string(name) : identifier(name);
    if (source) value->kind = Kind::string;
    adopt(*node, {property(specifier, alias ? alias : name, value)});
  }
  return clause && node->children.size() == 1 ? nullptr : node;
}

}  // namespace kernelc::syntax
