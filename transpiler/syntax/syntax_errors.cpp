#include "syntax/syntax_errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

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
  Explainer(const Sources& sources, const Tree& tree) : sources_(sources), errors_(sources), tokens_(tree.tokens()) {}

  std::vector<Diagnostic> explain(const std::vector<std::uint32_t>& failures) {
    for (const Piece& token : tokens_) {
      if (token.type() == "/" && sources_.file(token.span().file).text[token.span().end] == '*') {
        errors_.add(token.span(), "syntax error: this comment is never closed", "end it with */");
        return errors_.sorted();
      }
      const bool is_name = token.type().find("identifier") != std::string_view::npos;
      if (is_name && !explained_.contains(line(token)) && report_symbol_in_name(sources_, token.span(), errors_)) {
        explained_.insert(line(token));
      }
    }
    for (const std::uint32_t failure : failures) {
      while (next_ < tokens_.size() && tokens_[next_].span().end <= failure) advance();
      if (next_ == tokens_.size()) {
        // After an earlier error, the open brackets are in doubt.
        if (explained_.empty() && !tokens_.empty()) explain_end();
        break;
      }
      const Piece& previous = tokens_[next_ == 0 ? 0 : next_ - 1];
      const bool is_echo = explained_.contains(line(previous)) || explained_.contains(line(tokens_[next_])) ||
                           (!explained_.empty() && is_closer(tokens_[next_].type()) && !wants_operand(text(previous)));
      if (!is_echo) explain_token(previous, tokens_[next_]);
      explained_.insert(line(previous));
    }
    return errors_.sorted();
  }

 private:
  [[nodiscard]] int line(const Piece& token) const { return sources_.line(token.span().file, token.span().begin); }
  [[nodiscard]] std::string_view text(const Piece& token) const { return sources_.text(token.span()); }

  [[nodiscard]] std::string quoted(const Piece& token) const {
    constexpr std::size_t longest = 40;
    const auto is_control = [](unsigned char c) { return c < ' '; };
    if (text(token).size() > longest || std::ranges::any_of(text(token), is_control)) return "text";
    return fmt::format("'{}'", text(token));
  }

  [[nodiscard]] std::size_t indent(const Piece& token) const {
    const std::string_view file = sources_.file(token.span().file).text;
    const std::size_t start = file.rfind('\n', token.span().begin) + 1;
    return file.find_first_not_of(" \t", start) - start;
  }

  void advance() {
    const Piece& token = tokens_[next_++];
    if (!closer_of(token.type()).empty()) open_.push_back(token);
    if (open_.empty() || closer_of(open_.back().type()) != token.type()) return;
    // A brace that is indented less than its partner most likely belongs to an outer one.
    if (!suspect_ && token.type() == "}" && line(token) != line(open_.back()) && indent(token) < indent(open_.back())) {
      suspect_ = open_.back();
    }
    open_.pop_back();
  }

  void report_unclosed() {
    const Piece opener = open_.back().type() == "{" ? suspect_.value_or(open_.back()) : open_.back();
    errors_.add(opener.span(), fmt::format("syntax error: this '{}' is never closed", opener.type()),
                fmt::format("add the missing '{}'", closer_of(opener.type())));
  }

  void explain_end() {
    if (!open_.empty()) return report_unclosed();
    errors_.add(tokens_.back().span(), fmt::format("syntax error: the code ends after {}", quoted(tokens_.back())));
  }

  void explain_token(const Piece& previous, const Piece& token) {
    const bool same_line = line(previous) == line(token);
    const std::string_view wanted = open_.empty() ? "" : closer_of(open_.back().type());
    const bool in_list = wanted == ")" || wanted == "]";
    if (previous.type() == "string_fragment") {
      errors_.add(previous.span(), "syntax error: this string is not closed", "end it with a quote on the same line");
    } else if (next_ > 0 && wants_operand(text(previous))) {
      errors_.add(
          (same_line ? token : previous).span(),
          fmt::format("syntax error: expected an expression after {}, not {}", quoted(previous), quoted(token)));
    } else if (in_list && text(token) != wanted &&
               (is_closer(text(token)) ||
                among(text(token), {";", "{", "const", "let", "var", "return", "if", "for"}))) {
      errors_.add((same_line ? token : previous).span(),
                  fmt::format("syntax error: expected '{}' before {}", wanted, quoted(token)), {}, open_.back().span(),
                  fmt::format("this '{}' is still open", open_.back().type()));
    } else if (text(token) == ")" && wanted == "}" && suspect_) {
      report_unclosed();
    } else if (is_closer(text(token)) && text(token) != wanted) {
      errors_.add(token.span(), fmt::format("syntax error: this {} closes nothing", quoted(token)),
                  wanted.empty() ? "remove it, or add its partner above"
                                 : fmt::format("remove it, or add a missing '{}' before it", wanted));
    } else {
      errors_.add(token.span(), fmt::format("syntax error: unexpected {}", quoted(token)), advice(previous, token));
    }
  }

  /// For habits from other languages, and the commonest slips.
  [[nodiscard]] std::string advice(const Piece& previous, const Piece& token) const {
    if (among(text(previous), {"float", "int", "uint", "double", "bool", "auto", "vec2", "vec3", "vec4"})) {
      return "JavaScript has no type names: declare a variable with 'let' or 'const'";
    }
    if (among(text(previous), {"if", "while", "for", "switch"})) {
      return fmt::format("put parentheses around what follows '{}'", text(previous));
    }
    if (among(text(previous), {"let", "const", "var", "function"})) return "a name must follow, and not a keyword";
    if (text(token) == "and") return "write &&";
    if (text(token) == "or") return "write ||";
    if (text(token) == "=") return "only a variable, an element or a field can be assigned to; to compare, write ===";
    if (text(token) == ":") return "if this is TypeScript, give the file a name that ends in .ts";
    if (previous.type() == "number" && text(token) == "f") return "JavaScript's numbers have no suffix";
    if (token.is_named() || text(token) == "this") return "an operator, a ',' or a ';' may be missing before it";
    return {};
  }

  const Sources& sources_;
  ErrorList errors_;
  std::vector<Piece> tokens_;
  std::size_t next_ = 0;
  std::vector<Piece> open_;
  std::optional<Piece> suspect_;
  std::set<int> explained_;  ///< Lines that have an error; a second on one is most likely its echo.
};

}  // namespace

std::vector<Diagnostic> syntax_errors(const Sources& sources, const Tree& tree,
                                      const std::vector<std::uint32_t>& failures) {
  std::vector<Diagnostic> errors = Explainer(sources, tree).explain(failures);
  if (errors.empty()) errors.push_back(sources.error(tree.root().span(), "syntax error"));
  return errors;
}

bool report_symbol_in_name(const Sources& sources, Span name, ErrorList& errors) {
  std::string_view rest = sources.text(name);
  while (!rest.empty()) {
    const auto begin = static_cast<std::uint32_t>(name.end - rest.size());
    const char32_t c = take_character(rest);
    if (c < 0x7f || !is_symbol(c)) continue;
    const std::string_view twin = ascii_twin(c);
    errors.add({name.file, begin, static_cast<std::uint32_t>(name.end - rest.size())},
               fmt::format("syntax error: the character '{}' (U+{:04X}) is not JavaScript", to_utf8(c),
                           static_cast<std::uint32_t>(c)),
               twin.empty() ? "" : fmt::format("type {} in its place", twin));
    return true;
  }
  return false;
}

}  // namespace kernelc::syntax
