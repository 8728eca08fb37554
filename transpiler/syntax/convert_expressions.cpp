#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "syntax/converter.hpp"
#include "syntax/limits.hpp"
#include "syntax/literals.hpp"
#include "syntax/syntax_errors.hpp"

namespace kernelc::syntax {
namespace {

/// TypeScript's grammar has no field for a call's `?.`.
bool is_optional(const Piece& access) {
  return access.field("optional_chain") || (access.type() == "call_expression" && access.child("?."));
}

bool mixes_nullish(const Piece& binary) {
  const auto sign = [](const Piece& piece) {
    return piece.type() == "binary_expression" ? piece.field("operator").type() : "";
  };
  const auto clash = [](std::string_view a, std::string_view b) { return a == "??" && (b == "||" || b == "&&"); };
  const std::string_view own = sign(binary);
  if (own != "??" && own != "||" && own != "&&") return false;
  return std::ranges::any_of(std::array{sign(binary.field("left")), sign(binary.field("right"))},
                             [&](std::string_view inner) { return clash(own, inner) || clash(inner, own); });
}

}  // namespace

Node* Converter::number(const Piece& piece) {
  if (text(piece).ends_with('n')) return make(Kind::other, piece.span(), "bigint");
  Node* node = make(Kind::number, piece.span());
  node->number = number_value(text(piece));
  return node;
}

Node* Converter::boolean(const Piece& piece) {
  Node* node = make(Kind::boolean, piece.span());
  node->number = piece.type() == "true" ? 1 : 0;
  return node;
}

Node* Converter::string(const Piece& piece) {
  const std::string_view quoted = text(piece);
  return make(Kind::string, piece.span(), unescape(quoted.substr(1, quoted.size() - 2)));
}

Node* Converter::template_string(const Piece& piece) {
  Nodes parts;
  // Like a string's, each part's span has one more character at each end.
  Span part = piece.span();
  const auto add_text = [&](std::uint32_t end) {
    part.end = end;
    parts.push_back(make(Kind::string, part, unescape(sources_.text({part.file, part.begin + 1, end - 1}))));
  };
  for (const Piece& child : piece.named_children()) {
    if (child.type() != "template_substitution") continue;
    add_text(child.span().begin + 1);
    parts.push_back(first_operand(child));
    part.begin = child.span().end - 1;
  }
  add_text(piece.span().end);
  return parts.size() == 1 ? parts[0] : make(Kind::other, piece.span(), form::template_string, parts);
}

Node* Converter::identifier(const Piece& piece) {
  report_symbol_in_name(sources_, piece.span(), errors_);
  return make(Kind::identifier, piece.span(), unescape(text(piece)));
}

Node* Converter::this_expression(const Piece& piece) { return make(Kind::this_, piece.span()); }

Node* Converter::array(const Piece& piece) {
  Nodes elements;
  bool is_filled = false;
  for (const Piece& child : piece.children()) {
    if (child.is_named()) elements.push_back(convert(child));
    if (child.type() == "," && !is_filled) elements.push_back(nullptr);
    is_filled = child.is_named();
  }
  return make(Kind::array, piece.span(), {}, elements);
}

Node* Converter::object(const Piece& piece) {
  return make(Kind::object, piece.span(), {}, convert_all(piece.named_children()));
}

Node* Converter::property(const Piece& piece, const Piece& key, Node* value) {
  if (key.type() == "computed_property_name")
    return make(Kind::property, piece.span(), {}, {value, first_operand(key)});
  std::string name;
  if (key.type() == "number") {
    name = fmt::format("{}", number(key)->number);
  } else {
    name = (key.type() == "string" ? string(key) : identifier(key))->text;
  }
  return make(Kind::property, piece.span(), name, {value, nullptr});
}

Node* Converter::pair(const Piece& piece) { return property(piece, piece.field("key"), convert(piece.field("value"))); }

Node* Converter::shorthand(const Piece& piece) {
  Node* name = identifier(piece);
  return make(Kind::property, piece.span(), name->text, {name, nullptr});
}

Node* Converter::shorthand_with_default(const Piece& piece) {
  const Piece left = piece.field("left");
  if (left.type() != "shorthand_property_identifier_pattern") errors_.add(left.span(), "syntax error: expected a name");
  Node* name = make(Kind::identifier, left.span(), unescape(text(left)));
  Node* value = make(Kind::assign, piece.span(), "=", {name, convert(piece.field("right"))});
  return make(Kind::property, piece.span(), name->text, {value, nullptr});
}

Node* Converter::method(const Piece& piece) {
  Node* value = function(piece);
  if (piece.child("get") || piece.child("set")) value = make(Kind::other, piece.span(), "accessor", {value});
  return property(piece, piece.field("name"), value);
}

Node* Converter::spread(const Piece& piece) { return make(Kind::spread, piece.span(), {}, {first_operand(piece)}); }

Node* Converter::function(const Piece& piece) {
  const Piece name = piece.field("name");
  const Piece lone_parameter = piece.field("parameter");
  const Nodes parameters =
      lone_parameter ? Nodes{identifier(lone_parameter)} : convert_all(piece.field("parameters").named_children());
  Node* node = make(Kind::function, piece.span(), name.type() == "identifier" ? unescape(text(name)) : "",
                    {convert(piece.field("body"))});
  adopt(*node, parameters);
  node->is_arrow = piece.type() == "arrow_function";
  node->is_coroutine = std::ranges::any_of(
      piece.children(), [](const Piece& child) { return child.type() == "async" || child.type() == "*"; });
  return node;
}

Node* Converter::typed_parameter(const Piece& piece) {
  const Piece pattern = piece.field("pattern");
  if (pattern.type() == "this") return nullptr;
  const Piece value = piece.field("value");
  return value ? make(Kind::assign, piece.span(), "=", {convert(pattern), convert(value)}) : convert(pattern);
}

/// Adds a member, index or call to its chain. `?.` marks the whole chain, so that in `a?.f(x)` the callee is `a.f`.
Node* Converter::link(Node* access, bool is_optional) {
  Node*& object = access->children[0];
  const bool is_in_parentheses = object->span.begin != access->span.begin;
  if (object->is(form::optional_chain) && (!is_in_parentheses || access->kind == Kind::call)) {
    object = object->children[0];
    object->parent = access;
    is_optional = true;
  }
  return is_optional ? make(Kind::other, access->span, form::optional_chain, {access}) : access;
}

Node* Converter::member(const Piece& piece) {
  const Piece name = piece.field("property");
  report_symbol_in_name(sources_, name.span(), errors_);
  Node* node = make(Kind::member, piece.span(), unescape(text(name)), {convert(piece.field("object"))});
  return link(node, is_optional(piece));
}

Node* Converter::index(const Piece& piece) {
  Node* node = make(Kind::index, piece.span(), {}, {convert(piece.field("object")), convert(piece.field("index"))});
  return link(node, is_optional(piece));
}

Node* Converter::call(const Piece& piece) {
  Node* callee = convert(piece.field("function"));
  const Piece arguments = piece.field("arguments");
  if (arguments.type() != "arguments") {
    return make(Kind::other, piece.span(), "tagged_template", {callee, convert(arguments)});
  }
  // Babel and tsc write a call of an import as `(0, module.f)(x)`.
  if (callee->kind == Kind::sequence && callee->children.size() == 2 && (*callee)[0].kind == Kind::number) {
    callee = callee->children[1];
  }
  if (callee->kind == Kind::index && (*callee)[1].kind == Kind::string) {
    callee = make(Kind::member, callee->span, (*callee)[1].text, {callee->children[0]});
  }
  Node* node = make(Kind::call, piece.span(), {}, {callee});
  adopt(*node, convert_all(arguments.named_children()));
  return link(node, is_optional(piece));
}

Node* Converter::new_expression(const Piece& piece) {
  Node* node = make(Kind::new_, piece.span(), {}, {convert(piece.field("constructor"))});
  adopt(*node, convert_all(piece.field("arguments").named_children()));
  return node;
}

/// tree-sitter reads `a + b = c` as `a + (b = c)`.
Node* Converter::operand(const Piece& piece) {
  if (piece.type().ends_with("assignment_expression")) {
    errors_.add(piece.span(), "syntax error: the left side of this assignment is not a variable",
                "to compare, write ===; to assign here, put the assignment in parentheses");
  }
  return convert(piece);
}

Node* Converter::unary(const Piece& piece) {
  return make(Kind::unary, piece.span(), piece.field("operator").type(), {operand(piece.field("argument"))});
}

Node* Converter::update(const Piece& piece) {
  const Piece sign = piece.field("operator");
  Node* node = make(Kind::update, piece.span(), sign.type(), {convert(piece.field("argument"))});
  node->is_prefix = sign.span().begin == piece.span().begin;
  return node;
}

Node* Converter::binary(const Piece& piece) {
  std::vector<Piece> chain{piece};
  Piece first = piece.field("left");
  for (; first.type() == "binary_expression"; first = first.field("left")) {
    chain.push_back(first);
    if (chain.size() > max_chain) {
      refuse(piece.span(), fmt::format("this expression chains more than {} operators", max_chain),
             "write it as a loop, or as several statements");
    }
  }
  if (first.type() == "unary_expression" && chain.back().field("operator").type() == "**") {
    errors_.add(first.span(), "syntax error: a unary operator before ** needs parentheses",
                "write (-a) ** b or -(a ** b)");
  }
  Node* node = operand(first);
  for (; !chain.empty(); chain.pop_back()) {
    const Piece& link = chain.back();
    if (mixes_nullish(link)) {
      errors_.add(link.span(), "syntax error: ?? beside || or && needs parentheses",
                  "write (a ?? b) || c or a ?? (b || c)");
    }
    node = make(Kind::binary, link.span(), text(link.field("operator")), {node, operand(link.field("right"))});
  }
  return node;
}

Node* Converter::conditional(const Piece& piece) {
  return make(
      Kind::conditional, piece.span(), {},
      {convert(piece.field("condition")), convert(piece.field("consequence")), convert(piece.field("alternative"))});
}

Node* Converter::assign(const Piece& piece) {
  const Piece sign = piece.field("operator");
  return make(Kind::assign, piece.span(), sign ? sign.type() : "=",
              {convert(piece.field("left")), convert(piece.field("right"))});
}

Node* Converter::sequence(const Piece& piece) {
  return make(Kind::sequence, piece.span(), {}, convert_all(piece.named_children()));
}

}  // namespace kernelc::syntax
