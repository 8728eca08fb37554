// The steps from text to a resolved tree, and what they share.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "syntax/tree.hpp"

namespace kernelc::syntax {

/// Collects a file's errors, so that one run reports several.
class ErrorList {
 public:
  explicit ErrorList(const Sources& sources) : sources_(sources) {}

  void add(Span span, std::string message, std::string help = {}, Span related = {}, std::string note = {}) {
    if (errors_.size() == max_errors) return;
    errors_.push_back(sources_.error(span, std::move(message), std::move(help)));
    if (related.known()) errors_.back().notes.push_back({sources_.locate(related), std::move(note)});
  }

  /// For an error after which nothing more can be checked.
  [[noreturn]] void fail(Span span, std::string message, std::string help = {}) const {
    throw CompileError({sources_.error(span, std::move(message), std::move(help))});
  }

  /// In source order.
  void throw_if_any() {
    std::ranges::stable_sort(errors_, {}, [](const Diagnostic& error) {
      return std::tie(error.location.file, error.location.line, error.location.column);
    });
    if (!errors_.empty()) throw CompileError(errors_);
  }

 private:
  const Sources& sources_;
  std::vector<Diagnostic> errors_;
};

/// Says, in a newcomer's terms, why the text of a tree that has errors does not parse. Throws CompileError.
[[noreturn]] void explain_syntax_errors(const Sources& sources, const Tree& tree);

/// What JavaScript refuses before it runs anything, but for names that are declared twice.
void find_early_errors(Node& program, ErrorList& errors);

/// tree-sitter reads `b−c`, with U+2212, as one name. Reports the first such symbol in a name, if there is one.
bool report_symbol_in_name(const Cst& name, ErrorList& errors);

/// Any literal but a BigInt: decimal, 0x, 0o, 0b or legacy octal, with `_` between digits.
double number_value(std::string_view literal);

/// The text between a string's quotes, with its escapes decoded and CRLF as LF.
std::string unescape(std::string_view raw);

}  // namespace kernelc::syntax
