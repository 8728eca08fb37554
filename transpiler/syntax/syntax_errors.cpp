// Says, in a newcomer's terms, why text does not parse.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "syntax/parse_steps.hpp"
#include "syntax/text.hpp"
#include "syntax/unicode.hpp"

namespace kernelc::syntax {
namespace {

std::string_view closer_of(std::string_view token) {
  if (token == "(") return ")";
  if (token == "[") return "]";
  return token == "{" || token == "${" ? "}" : "";
}

bool is_closer(std::string_view token) { return among(token, {")", "]", "}"}); }

bool wants_operand(std::string_view token) {
  return token != "++" && token != "--" && token.find_first_not_of("+-*/%=<>&|^!~?") == std::string_view::npos;
}

/// Walks the tokens, with the brackets that are open at each, and words an error at those where the parser failed.
class Explainer {
 public:
  Explainer(const Sources& sources, const Tree& tree, ErrorList& errors)
      : sources_(sources),
        errors_(errors),
        tokens_(tree.root().flatten([](const Cst& cst) { return !cst.is_token(); })) {
    std::erase_if(tokens_, [](const Cst& token) { return token.text().empty(); });  // Recovery made these up.
  }

  void explain(const std::vector<std::uint32_t>& failures) {
    for (const Cst& token : tokens_) {
      if (token.type() == "/" && sources_.file(token.span().file).text[token.span().end] == '*') {
        return errors_.add(token.span(), "syntax error: this comment is never closed", "end it with */");
      }
      const bool is_name = token.type().find("identifier") != std::string_view::npos;
      if (is_name && !explained_.contains(line(token)) && report_symbol_in_name(token, errors_)) {
        explained_.insert(line(token));
      }
    }
    for (const std::uint32_t failure : failures) {
      while (next_ < tokens_.size() && tokens_[next_].span().end <= failure) advance();
      if (next_ == tokens_.size()) {
        // After an earlier error, the open brackets are in doubt.
        if (!explained_.empty() || tokens_.empty()) return;
        if (!open_.empty()) return report_unclosed();
        return errors_.add(tokens_.back().span(),
                           fmt::format("syntax error: the code ends after {}", quoted(tokens_.back())));
      }
      const Cst& previous = tokens_[next_ == 0 ? 0 : next_ - 1];
      const bool is_echo = explained_.contains(line(previous)) || explained_.contains(line(tokens_[next_])) ||
                           (!explained_.empty() && is_closer(tokens_[next_].type()) && !wants_operand(previous.text()));
      if (!is_echo) explain_token(previous, tokens_[next_]);
      explained_.insert(line(previous));
    }
  }

 private:
  [[nodiscard]] int line(const Cst& token) const { return sources_.line(token.span().file, token.span().begin); }

  static std::string quoted(const Cst& token) {
    constexpr std::size_t longest = 40;
    const auto is_control = [](unsigned char c) { return c < ' '; };
    if (token.text().size() > longest || std::ranges::any_of(token.text(), is_control)) return "text";
    return fmt::format("'{}'", token.text());
  }

  [[nodiscard]] std::size_t indent(const Cst& token) const {
    const std::string_view file = sources_.file(token.span().file).text;
    const std::size_t start = file.rfind('\n', token.span().begin) + 1;
    return file.find_first_not_of(" \t", start) - start;
  }

  void advance() {
    const Cst& token = tokens_[next_++];
    if (!closer_of(token.type()).empty()) open_.push_back(token);
    if (open_.empty() || closer_of(open_.back().type()) != token.type()) return;
    // A brace that is indented less than its partner most likely belongs to an outer one.
    if (!suspect_ && token.type() == "}" && line(token) != line(open_.back()) && indent(token) < indent(open_.back())) {
      suspect_ = open_.back();
    }
    open_.pop_back();
  }

  void report_unclosed() {
    const Cst opener = open_.back().type() == "{" ? suspect_.value_or(open_.back()) : open_.back();
    errors_.add(opener.span(), fmt::format("syntax error: this '{}' is never closed", opener.type()),
                fmt::format("add the missing '{}'", closer_of(opener.type())));
  }

  void explain_token(const Cst& previous, const Cst& token) {
    const bool same_line = line(previous) == line(token);
    const std::string_view wanted = open_.empty() ? "" : closer_of(open_.back().type());
    const bool in_list = wanted == ")" || wanted == "]";
    if (previous.type() == "string_fragment") {
      errors_.add(previous.span(), "syntax error: this string is not closed", "end it with a quote on the same line");
    } else if (next_ > 0 && wants_operand(previous.text())) {
      errors_.add(
          (same_line ? token : previous).span(),
          fmt::format("syntax error: expected an expression after {}, not {}", quoted(previous), quoted(token)));
    } else if (in_list && token.text() != wanted &&
               (is_closer(token.text()) ||
                among(token.text(), {";", "{", "const", "let", "var", "return", "if", "for"}))) {
      errors_.add((same_line ? token : previous).span(),
                  fmt::format("syntax error: expected '{}' before {}", wanted, quoted(token)), {}, open_.back().span(),
                  fmt::format("this '{}' is still open", open_.back().type()));
    } else if (token.text() == ")" && wanted == "}" && suspect_) {
      report_unclosed();
    } else if (is_closer(token.text()) && token.text() != wanted) {
      errors_.add(token.span(), fmt::format("syntax error: this {} closes nothing", quoted(token)),
                  wanted.empty() ? "remove it, or add its partner above"
                                 : fmt::format("remove it, or add a missing '{}' before it", wanted));
    } else {
      errors_.add(token.span(), fmt::format("syntax error: unexpected {}", quoted(token)), advice(previous, token));
    }
  }

  /// For habits from other languages, and the commonest slips.
  static std::string advice(const Cst& previous, const Cst& token) {
    if (among(previous.text(), {"float", "int", "uint", "double", "bool", "auto", "vec2", "vec3", "vec4"})) {
      return "JavaScript has no type names: declare a variable with 'let' or 'const'";
    }
    if (among(previous.text(), {"if", "while", "for", "switch"})) {
      return fmt::format("put parentheses around what follows '{}'", previous.text());
    }
    if (among(previous.text(), {"let", "const", "var", "function"})) return "a name must follow, and not a keyword";
    if (token.text() == "and") return "write &&";
    if (token.text() == "or") return "write ||";
    if (token.text() == "=") return "only a variable, an element or a field can be assigned to; to compare, write ===";
    if (token.text() == ":") return "if this is TypeScript, give the file a name that ends in .ts";
    if (previous.type() == "number" && token.text() == "f") return "JavaScript's numbers have no suffix";
    if (token.is_named() || token.text() == "this") return "an operator, a ',' or a ';' may be missing before it";
    return {};
  }

  const Sources& sources_;
  ErrorList& errors_;
  std::vector<Cst> tokens_;
  std::size_t next_ = 0;
  std::vector<Cst> open_;
  std::optional<Cst> suspect_;
  std::set<int> explained_;  ///< Lines that have an error; a second on one is most likely its echo.
};

std::string help_for_symbol(char32_t c) {
  // What a word processor or a web page makes of some ASCII.
  static const std::map<char32_t, std::string_view> lookalikes{
      {U'−', "-"},  {U'–', "-"},  {U'—', "-"},  {U'‐', "-"},   {U'‑', "-"},   {U'×', "*"},     {U'∗', "*"},
      {U'⋅', "*"},  {U'÷', "/"},  {U'∕', "/"},  {U'⁄', "/"},   {U'‘', "'"},   {U'’', "'"},     {U'“', "\""},
      {U'”', "\""}, {U'≤', "<="}, {U'≥', ">="}, {U'≠', "!=="}, {U'…', "..."}, {U'²', " ** 2"}, {U'³', " ** 3"},
      {U'；', ";"}, {U'，', ","}, {U'（', "("}, {U'）', ")"},  {0x37e, ";"}};
  return lookalikes.contains(c) ? fmt::format("type {} in its place", lookalikes.at(c)) : "";
}

}  // namespace

void explain_syntax_errors(const Sources& sources, const Tree& tree) {
  ErrorList errors(sources);
  Explainer(sources, tree, errors).explain(tree.failures());
  errors.throw_if_any();
  errors.fail(tree.root().span(), "syntax error");
}

bool report_symbol_in_name(const Cst& name, ErrorList& errors) {
  Span span = name.span();
  for (std::string_view rest = name.text(); !rest.empty();) {
    span.begin = span.end - rest.size();
    const char32_t c = take_character(rest);
    if (c < 0x7f || is_name_character(c)) continue;
    span.end -= rest.size();
    const std::string character = fmt::format("'{}' (U+{:04X})", to_utf8(c), std::uint32_t{c});
    errors.add(span, fmt::format("syntax error: the character {} is not JavaScript", character), help_for_symbol(c));
    return true;
  }
  return false;
}

}  // namespace kernelc::syntax
