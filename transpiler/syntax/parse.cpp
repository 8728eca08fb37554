// tree-sitter parses the text, and its concrete tree is turned into ours. rule_for() says what becomes of each node.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "syntax/parse_steps.hpp"
#include "syntax/text.hpp"
#include "syntax/walk.hpp"

namespace kernelc::syntax {
namespace {

/// JavaScript's operators that follow an operand, and TypeScript's two, from the loosest to the tightest.
constexpr std::array<std::string_view, 12> operator_levels{
    "?? ||",     "&&",  "|",     "^",  "&",    "== != === !==", "< > <= >= in instanceof as satisfies",
    "<< >> >>>", "+ -", "* / %", "**", "++ --"};
constexpr std::size_t tightest_level = operator_levels.size() - 1;

std::size_t level_of(const Cst& sign) {
  const auto has_sign = [type = sign.type()](std::string_view signs) { return is_one_of(type, signs); };
  return std::ranges::find_if(operator_levels, has_sign) - operator_levels.begin();
}

bool is_operation(const Cst& cst) {
  return among(cst.type(), {"binary_expression", "unary_expression", "update_expression", "await_expression",
                            "as_expression", "satisfies_expression", "type_assertion"});
}

class Converter {
 public:
  Converter(Arena& arena, ErrorList& errors) : arena_(arena), errors_(errors) {}

  Node* program(const Cst& root, Span range) { return make(Kind::program, range, {}, convert_children(root)); }

 private:
  using Nodes = std::vector<Node*>;
  using Rule = std::function<Node*(Converter&, const Cst&)>;

  static const Rule& rule_for(std::string_view type) {
    using C = Converter;
    const auto dropped = [](Converter&, const Cst&) -> Node* { return nullptr; };
    static const auto rules = by_type({
        {{"number", "true", "false"}, &C::scalar},
        {{"string"}, &C::string},
        {{"template_string"}, &C::template_string},
        {{"identifier", "undefined"}, &C::identifier},
        {{"this"}, node_of(Kind::this_, {})},
        {{"array", "array_pattern"}, &C::array},
        {{"object", "object_pattern"}, node_of(Kind::object, {"..."})},
        {{"pair", "pair_pattern"}, &C::pair},
        {{"shorthand_property_identifier", "shorthand_property_identifier_pattern"}, &C::shorthand},
        {{"object_assignment_pattern"}, &C::shorthand},
        {{"method_definition"}, &C::method},
        {{"spread_element", "rest_pattern"}, node_of(Kind::spread, {"..."})},
        {{"function_expression", "generator_function", "arrow_function"}, &C::function},
        {{"member_expression"}, &C::member},
        {{"subscript_expression"}, &C::index},
        {{"call_expression"}, &C::call},
        {{"new_expression"}, node_of(Kind::new_, {"constructor", "...arguments"})},
        {{"ternary_expression"}, node_of(Kind::conditional, {"condition", "consequence", "alternative"})},
        {{"assignment_expression", "assignment_pattern"}, node_of(Kind::assign, {"left", "right"}, "=")},
        {{"augmented_assignment_expression"}, node_of(Kind::assign, {"left", "right"}, "operator")},
        {{"sequence_expression"}, node_of(Kind::sequence, {"..."})},
        {{"parenthesized_expression", "else_clause", "instantiation_expression", "non_null_expression"}, &C::inside},

        {{"statement_block", "empty_statement", "debugger_statement"}, node_of(Kind::block, {"..."})},
        {{"expression_statement"}, node_of(Kind::expression_statement, {"..."})},
        {{"variable_declaration", "lexical_declaration", "using_declaration"}, &C::declaration},
        {{"variable_declarator"}, node_of(Kind::declarator, {"name", "value"})},
        {{"function_declaration", "generator_function_declaration"}, &C::function_declaration},
        {{"if_statement"}, node_of(Kind::if_, {"condition", "consequence", "alternative"})},
        {{"for_statement"}, &C::for_statement},
        {{"for_in_statement"}, &C::for_each},
        {{"while_statement"}, node_of(Kind::while_, {"condition", "body"})},
        {{"do_statement"}, node_of(Kind::do_while, {"condition", "body"})},
        {{"switch_statement"}, node_of(Kind::switch_, {"value", "...body"})},
        {{"switch_case"}, node_of(Kind::case_, {"..."})},
        {{"switch_default"}, node_of(Kind::case_, {"value", "..."})},
        {{"labeled_statement"}, node_of(Kind::labelled, {"body"}, "label")},
        {{"break_statement"}, node_of(Kind::break_, {}, "label")},
        {{"continue_statement"}, node_of(Kind::continue_, {}, "label")},
        {{"return_statement"}, &C::return_statement},
        {{"catch_clause"}, node_of(Kind::other, {"parameter", "body"})},
        {{"class", "class_declaration", "abstract_class_declaration"}, &C::class_definition},
        {{"field_definition", "public_field_definition"}, &C::class_field},
        {{"import_statement"}, &C::import_statement},
        {{"export_statement"}, &C::export_statement},
        {{"hash_bang_line"}, dropped},

        // TypeScript.
        {{"required_parameter", "optional_parameter"}, &C::typed_parameter},
        {{"enum_declaration"}, &C::enumeration},
        {{"type_annotation", "type_arguments", "type_alias_declaration", "interface_declaration", "implements_clause",
          "ambient_declaration", "function_signature", "method_signature", "abstract_method_signature",
          "index_signature"},
         dropped},
    });
    static const Rule other = node_of(Kind::other, {"..."});
    const auto rule = rules.find(type);
    return rule == rules.end() ? other : rule->second;
  }

  static std::unordered_map<std::string_view, Rule> by_type(
      std::initializer_list<std::pair<std::vector<std::string_view>, Rule>> rows) {
    std::unordered_map<std::string_view, Rule> rules;
    for (const auto& [types, rule] : rows) {
      for (const std::string_view type : types) rules[type] = rule;
    }
    return rules;
  }

  /// The rule for a node whose children are these fields. "...body" stands for all the children of that field, and
  /// "..." for the node's own. `text` names the field or the token that gives its text.
  static Rule node_of(Kind kind, const std::vector<std::string_view>& fields, std::string_view text = {}) {
    return [=](Converter& self, const Cst& cst) {
      const Cst word = text.empty() || cst.field(text) ? cst.field(text) : cst.child(text);
      Node* node = self.make(kind, cst.span(), kind == Kind::other ? cst.type() : word.text());
      for (const std::string_view name : fields) {
        const bool is_list = name.starts_with("...");
        adopt(*node, is_list ? self.convert_children(name == "..." ? cst : cst.field(name.substr(3)))
                             : Nodes{self.field(cst, name)});
      }
      return node;
    };
  }

  /// Null for none, and for TypeScript's types.
  Node* convert(const Cst& cst) {
    if (!cst) return nullptr;
    if (is_operation(cst)) return operation(cst);
    return nested(cst, [&] { return rule_for(cst.type())(*this, cst); });
  }

  template <typename Convert>
  Node* nested(const Cst& cst, Convert convert_inner) {
    if (++depth_ > max_nesting) {
      errors_.fail(cst.span(), fmt::format("the code is nested more than {} levels deep", max_nesting),
                   "hold the inner parts in variables, or move them into functions");
    }
    Node* node = convert_inner();
    --depth_;
    return node;
  }

  Nodes convert_children(const Cst& cst) {
    Nodes nodes;
    for (const Cst& child : cst.named_children()) {
      if (Node* node = convert(child)) nodes.push_back(node);
      if (after_return_ != nullptr) nodes.push_back(std::exchange(after_return_, nullptr));
    }
    return nodes;
  }

  /// A function or a type that stands alone under an `if`, a loop or a label gets a block of its own.
  Node* field(const Cst& cst, std::string_view name) {
    const Cst part = cst.field(name);
    Node* node = convert(part);
    if (node == nullptr) return part ? make(Kind::block, part.span()) : nullptr;
    return node->kind == Kind::function_declaration ? make(Kind::block, node->span, {}, {node}) : node;
  }

  Node* inside(const Cst& cst) { return convert(cst.child()); }

  Node* make(Kind kind, Span span, std::string_view text = {}, const Nodes& children = {}) {
    Node& node = arena_.nodes.emplace_back(Node{.kind = kind, .span = span, .text = std::string(text)});
    adopt(node, children);
    return &node;
  }

  static void adopt(Node& parent, const Nodes& children) {
    parent.children.insert(parent.children.end(), children.begin(), children.end());
    for (Node* child : children) {
      if (child != nullptr) child->parent = &parent;
    }
  }

  /// The grammar's grouping of operators is not used, since TypeScript's is wrong: it reads `a >= b < c` as
  /// `a >= (b < c)`, and `a & b as T + c` as `(a & b) + c`. The operands and signs are listed and grouped afresh.
  Node* operation(const Cst& cst) {
    const std::vector<Cst> parts = cst.flatten(is_operation);
    std::size_t next = 0;
    return group(parts, next, 0);
  }

  /// Takes an operand, and then the operators from `lowest_level` up, each with what it applies to.
  Node* group(const std::vector<Cst>& parts, std::size_t& next, std::size_t lowest_level) {
    const Cst& first = parts[next++];
    const auto operand = [&](std::size_t level) { return nested(first, [&] { return group(parts, next, level); }); };
    const auto span_so_far = [&] { return Span{first.span().file, first.span().begin, parts[next - 1].span().end}; };
    const bool is_cast = first.type() == "type_arguments";
    Node* left = first.is_named() && !is_cast ? convert(first) : operand(tightest_level);
    if (!first.is_named()) left = prefixed(first.type(), span_so_far(), left);

    for (std::size_t length = 1; next < parts.size(); ++length) {
      const std::size_t level = level_of(parts[next]);
      if (level < lowest_level) break;
      if (length > max_chain) {
        errors_.fail(span_so_far(), fmt::format("this expression chains more than {} operators", max_chain),
                     "write it as a loop, or as several statements");
      }
      const std::string_view sign = parts[next++].type();
      if (sign == "as" || sign == "satisfies") {
        ++next;  // The type.
      } else if (level == tightest_level) {
        left = make(Kind::update, span_so_far(), sign, {left});
      } else {
        Node* right = operand(sign == "**" ? level : level + 1);  // Only ** groups from the right.
        left = make(Kind::binary, span_so_far(), sign, {left, right});
      }
    }
    return left;
  }

  Node* prefixed(std::string_view sign, Span span, Node* operand) {
    if (sign == "await") return make(Kind::other, span, form::await, {operand});
    Node* node = make(sign == "++" || sign == "--" ? Kind::update : Kind::unary, span, sign, {operand});
    node->is_prefix = node->kind == Kind::update;
    return node;
  }

  Node* scalar(const Cst& cst) {
    if (const std::string_view text = cst.text(); text.ends_with('n'))
      return make(Kind::other, cst.span(), form::bigint,
                  {make(Kind::string, cst.span(), text.substr(0, text.size() - 1))});
    Node* node = make(cst.type() == "number" ? Kind::number : Kind::boolean, cst.span());
    node->number = cst.type() == "number" ? number_value(cst.text()) : cst.type() == "true" ? 1 : 0;
    return node;
  }

  Node* quoted(Span span, std::string_view text) {
    return make(Kind::string, span, unescape(text.substr(1, text.size() - 2)));
  }

  Node* string(const Cst& cst) { return quoted(cst.span(), cst.text()); }

  Node* template_string(const Cst& cst) {
    Nodes parts;
    // Like a string's, each part's span has one more character at each end.
    Span part = cst.span();
    const auto add_text = [&](std::uint32_t end) {
      part.end = end;
      parts.push_back(quoted(part, cst.text().substr(part.begin - cst.span().begin, end - part.begin)));
    };
    for (const Cst& child : cst.named_children()) {
      if (child.type() != "template_substitution") continue;
      add_text(child.span().begin + 1);
      parts.push_back(inside(child));
      part.begin = child.span().end - 1;
    }
    add_text(cst.span().end);
    return parts.size() == 1 ? parts[0] : make(Kind::other, cst.span(), form::template_string, parts);
  }

  std::string name(const Cst& cst) {
    report_symbol_in_name(cst, errors_);
    return unescape(cst.text());
  }

  Node* identifier(const Cst& cst) { return make(Kind::identifier, cst.span(), name(cst)); }

  Node* array(const Cst& cst) {
    Nodes elements;
    bool is_filled = false;
    for (const Cst& child : cst.children()) {
      if (child.is_named()) elements.push_back(convert(child));
      if (child.type() == "," && !is_filled) elements.push_back(nullptr);
      is_filled = child.is_named();
    }
    return make(Kind::array, cst.span(), {}, elements);
  }

  Node* property(const Cst& cst, const Cst& key, Node* value) {
    if (key.type() == "computed_property_name") return make(Kind::property, cst.span(), {}, {value, inside(key)});
    const std::string text = key.type() == "number"   ? fmt::format("{}", number_value(key.text()))
                             : key.type() == "string" ? string(key)->text
                                                      : name(key);
    return make(Kind::property, cst.span(), text, {value, nullptr});
  }

  Node* pair(const Cst& cst) { return property(cst, cst.field("key"), field(cst, "value")); }

  /// `{ a }`, or in a pattern `{ a = 1 }`.
  Node* shorthand(const Cst& cst) {
    const Cst key = cst.field("left") ? cst.field("left") : cst;
    if (!key.type().starts_with("shorthand_property")) errors_.add(key.span(), "syntax error: expected a name");
    Node* value = identifier(key);
    if (cst.field("right")) value = make(Kind::assign, cst.span(), "=", {value, field(cst, "right")});
    return make(Kind::property, cst.span(), unescape(key.text()), {value, nullptr});
  }

  Node* method(const Cst& cst) {
    Node* value = function(cst);
    if (cst.child("get") || cst.child("static get") || cst.child("set"))
      value = make(Kind::other, cst.span(), form::accessor, {value});
    Node* node = property(cst, cst.field("name"), value);
    node->is_static = cst.child("static") || cst.child("static get");
    if (node->text == "constructor") assign_parameter_properties(cst.field("parameters"), *value->children[0]);
    return node;
  }

  /// TypeScript's `constructor(public x)` also means `this.x = x`, at the start or after the call of `super`.
  void assign_parameter_properties(const Cst& parameters, Node& body) {
    const auto calls_super = [](const Node* statement) {
      return statement->kind == Kind::expression_statement && (*statement)[0].kind == Kind::call &&
             (*statement)[0][0].is("super");
    };
    auto next = std::ranges::find_if(body.children, calls_super);
    next = next == body.children.end() ? body.children.begin() : next + 1;
    for (const Cst& parameter : parameters.named_children()) {
      if (!parameter.child("accessibility_modifier") && !parameter.child("readonly")) continue;
      const Span span = parameter.span();
      Node* value = identifier(parameter.field("pattern"));
      Node* target = make(Kind::member, span, value->text, {make(Kind::this_, span)});
      Node* statement = make(Kind::expression_statement, span, {}, {make(Kind::assign, span, "=", {target, value})});
      statement->parent = &body;
      next = body.children.insert(next, statement) + 1;
    }
  }

  Node* function(const Cst& cst) {
    const Cst own_name = cst.field("name");
    const Cst lone_parameter = cst.field("parameter");
    Node* node = make(Kind::function, cst.span(), own_name.type() == "identifier" ? unescape(own_name.text()) : "",
                      {field(cst, "body")});
    adopt(*node, lone_parameter ? Nodes{identifier(lone_parameter)} : convert_children(cst.field("parameters")));
    node->is_arrow = cst.type() == "arrow_function";
    node->is_coroutine = cst.child("async") || cst.child("*");
    return node;
  }

  Node* typed_parameter(const Cst& cst) {
    if (cst.field("pattern").type() == "this") return nullptr;
    Node* pattern = field(cst, "pattern");
    return cst.field("value") ? make(Kind::assign, cst.span(), "=", {pattern, field(cst, "value")}) : pattern;
  }

  /// Adds a member, index or call to its chain. `?.` marks the whole chain, so that in `a?.f(x)` the callee is `a.f`.
  Node* link(const Cst& cst, Node* access) {
    // TypeScript's grammar has no field for a call's `?.`.
    bool is_optional = cst.field("optional_chain") || (access->kind == Kind::call && cst.child("?."));
    access->is_optional = is_optional;
    Node*& object = access->children[0];
    const bool is_in_parentheses = object->span.begin != access->span.begin;
    if (object->is(form::optional_chain) && (!is_in_parentheses || access->kind == Kind::call)) {
      object = object->children[0];
      object->parent = access;
      is_optional = true;
    }
    return is_optional ? make(Kind::other, access->span, form::optional_chain, {access}) : access;
  }

  Node* member(const Cst& cst) {
    return link(cst, make(Kind::member, cst.span(), name(cst.field("property")), {field(cst, "object")}));
  }

  Node* index(const Cst& cst) {
    return link(cst, make(Kind::index, cst.span(), {}, {field(cst, "object"), field(cst, "index")}));
  }

  Node* call(const Cst& cst) {
    Node* callee = field(cst, "function");
    const Cst arguments = cst.field("arguments");
    if (arguments.type() != "arguments") {
      return make(Kind::other, cst.span(), "tagged_template", {callee, convert(arguments)});
    }
    // Babel and tsc write a call of an import as `(0, module.f)(x)`.
    if (callee->kind == Kind::sequence && callee->children.size() == 2 && (*callee)[0].kind == Kind::number) {
      callee = callee->children[1];
    }
    if (callee->kind == Kind::index && (*callee)[1].kind == Kind::string) {
      callee = make(Kind::member, callee->span, (*callee)[1].text, {callee->children[0]});
    }
    Node* node = make(Kind::call, cst.span(), {}, {callee});
    adopt(*node, convert_children(arguments));
    return link(cst, node);
  }

  /// `using` declares a constant.
  static std::string_view keyword_of(std::string_view word) { return among(word, {"var", "let"}) ? word : "const"; }

  Node* declaration(const Cst& cst) {
    return make(Kind::declaration, cst.span(), keyword_of(cst.children().front().type()), convert_children(cst));
  }

  Node* declaration_of(Span span, std::string_view keyword, Node* target, Node* value) {
    return make(Kind::declaration, span, keyword,
                {make(Kind::declarator, value ? span : target->span, {}, {target, value})});
  }

  Node* function_declaration(const Cst& cst) {
    return make(Kind::function_declaration, cst.span(), {}, {identifier(cst.field("name")), function(cst)});
  }

  Node* for_statement(const Cst& cst) {
    // The JavaScript and TypeScript grammars differ in whether a clause is an expression or a statement.
    const auto clause = [&](std::string_view name) -> Node* {
      const Cst part = cst.field(name);
      if (part.type() == "empty_statement" || part.type() == ";") return nullptr;
      return part.type() == "expression_statement" ? inside(part) : convert(part);
    };
    Node* init = clause("initializer");
    if (init && init->kind != Kind::declaration) init = make(Kind::expression_statement, init->span, {}, {init});
    return make(Kind::for_, cst.span(), {}, {init, clause("condition"), clause("increment"), field(cst, "body")});
  }

  Node* for_each(const Cst& cst) {
    Node* target = field(cst, "left");
    if (const Cst keyword = cst.field("kind")) {
      const Span span{target->span.file, keyword.span().begin, target->span.end};
      target = declaration_of(span, keyword_of(keyword.type()), target, nullptr);
    }
    const Nodes children{target, field(cst, "right"), field(cst, "body")};
    if (cst.field("operator").type() == "in" || cst.child("await")) {
      Node* loop = make(Kind::other, cst.span(), form::for_in, children);
      loop->is_coroutine = cst.field("operator").type() != "in";
      return loop;
    }
    if (const Cst value = cst.field("value"))
      errors_.add(value.span(), "syntax error: a for-of variable takes no value");
    return make(Kind::for_of, cst.span(), {}, children);
  }

  /// JavaScript ends a `return` at its line, where tree-sitter reads on if the next line begins with a sign.
  Node* return_statement(const Cst& cst) {
    const Cst value = cst.child();
    if (!value || cst.text().substr(0, value.span().begin - cst.span().begin).find('\n') == std::string_view::npos) {
      return make(Kind::return_, cst.span(), {}, {convert(value)});
    }
    after_return_ = make(Kind::expression_statement, value.span(), {}, {convert(value)});
    return make(Kind::return_, cst.child("return").span(), {}, {nullptr});
  }

  Node* class_definition(const Cst& cst) {
    const Cst own_name = cst.field("name");
    const Cst heritage = cst.child("class_heritage");
    const Cst clause = heritage.child("extends_clause");  // Only TypeScript's grammar has one.
    Node* node = make(Kind::other, cst.span(), cst.type() == "class" ? form::class_expression : form::class_declaration,
                      {own_name ? identifier(own_name) : nullptr, inside(clause ? clause : heritage)});
    adopt(*node, convert_children(cst.field("body")));
    return node;
  }

  Node* class_field(const Cst& cst) {
    if (cst.child("declare") || cst.child("abstract")) return nullptr;
    Node* value = cst.field("value") ? field(cst, "value")
                                     : make(Kind::unary, cst.span(), "void", {make(Kind::number, cst.span())});
    Node* node = property(cst, cst.field(cst.type() == "field_definition" ? "property" : "name"), value);
    node->is_field = true;
    node->is_static = bool(cst.child("static"));
    return node;
  }

  /// `enum E { a, b = 4 }` is read as `const E = { a: 0, b: 4 }`.
  Node* enumeration(const Cst& cst) {
    Node* object = make(Kind::object, cst.span());
    std::set<std::string_view> names;
    // In `b = a + 1`, the `a` is the member, though our scopes would find a variable.
    const auto is_member = [&](const Node& node) { return node.kind == Kind::identifier && names.contains(node.text); };
    std::optional<double> previous = -1;
    for (const Cst& part : cst.field("body").named_children()) {
      const bool has_value = part.type() == "enum_assignment";
      Node* value = has_value ? field(part, "value") : make(Kind::number, part.span());
      if (!has_value && previous) value->number = *previous + 1;
      if (has_value ? any_node(*value, is_member) : !previous) value = make(Kind::other, part.span(), "enum_member");
      const bool is_negative = value->kind == Kind::unary && value->text == "-";
      const Node& magnitude = is_negative ? (*value)[0] : *value;
      previous = is_negative ? -magnitude.number : magnitude.number;
      if (magnitude.kind != Kind::number) previous.reset();
      adopt(*object, {property(part, has_value ? part.field("name") : part, value)});
      names.insert(object->children.back()->text);
    }
    return declaration_of(cst.span(), "const", identifier(cst.field("name")), object);
  }

  static Cst alias_or_name(const Cst& cst) { return cst.field(cst.field("alias") ? "alias" : "name"); }

  Node* import_statement(const Cst& cst) {
    if (cst.child("type")) return nullptr;
    const Cst require = cst.child("import_require_clause");
    Node* node = make(Kind::other, cst.span(), form::import, {field(require ? require : cst, "source")});
    const auto add = [&](std::string_view key, const Cst& local) {
      adopt(*node, {make(Kind::property, local.span(), key, {identifier(local), nullptr})});
    };
    if (require) add("*", require.child());
    const Cst clause = cst.child("import_clause");
    if (const Cst local = clause.child("identifier")) add("default", local);
    if (const Cst space = clause.child("namespace_import")) add("*", space.child());
    for (const Cst& part : clause.child("named_imports").named_children()) {
      if (!part.child("type")) adopt(*node, {property(part, part.field("name"), identifier(alias_or_name(part)))});
    }
    return node;
  }

  Node* export_statement(const Cst& cst) {
    if (cst.child("type") || cst.child("namespace")) return nullptr;
    if (cst.field("source") || cst.child("export_clause")) return export_list(cst);
    Node* exported = convert(cst.named_children().back());
    if (exported == nullptr) return nullptr;
    const bool is_default = cst.child("default") || cst.child("=");
    return make(Kind::other, cst.span(), is_default ? form::export_default : form::export_declaration, {exported});
  }

  Node* export_list(const Cst& cst) {
    const Cst clause = cst.child("export_clause");
    Node* node = make(Kind::other, cst.span(), form::export_list, {field(cst, "source")});
    if (const Cst space = cst.child("namespace_export")) {
      adopt(*node, {property(space, space.children().back(), make(Kind::string, space.span(), "*"))});
    }
    for (const Cst& part : clause.named_children()) {
      Node* value = part.field("name").type() == "string" ? field(part, "name") : identifier(part.field("name"));
      if (cst.field("source")) value->kind = Kind::string;
      adopt(*node, {property(part, alias_or_name(part), value)});
    }
    return clause && node->children.size() == 1 ? nullptr : node;
  }

  Arena& arena_;
  ErrorList& errors_;
  int depth_ = 0;
  /// A statement that tree-sitter took for the value of a `return` on the line above.
  Node* after_return_ = nullptr;
};

}  // namespace

Node& parse(const Sources& sources, Span range, Language language, Arena& arena) {
  const Tree tree(sources, range, language);
  if (tree.has_error()) explain_syntax_errors(sources, tree);
  ErrorList errors(sources);
  Node& program = *Converter(arena, errors).program(tree.root(), range);
  find_early_errors(program, errors);
  errors.throw_if_any();
  return program;
}

}  // namespace kernelc::syntax
