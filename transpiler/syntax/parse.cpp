#include "syntax/parse.hpp"

#include <optional>

#include "syntax/converter.hpp"
#include "syntax/early_errors.hpp"
#include "syntax/syntax_errors.hpp"
#include "syntax/text.hpp"
#include "syntax/tree.hpp"

namespace kernelc::syntax {

namespace {

/// JavaScript ends a statement at a line break if the next line cannot continue it, as after `let a`. tree-sitter never
/// does so before a bracket. Gives the space before the bracket, where a parse has failed in that way.
std::optional<std::uint32_t> missed_semicolon(const Sources& sources, Span range,
                                              const std::vector<std::uint32_t>& failures) {
  if (failures.empty()) return std::nullopt;
  const std::string_view rest = sources.text({range.file, failures.front(), range.end});
  const std::size_t next = rest.find_first_not_of(" \t\r\n");
  if (next == std::string_view::npos || rest.find('\n') > next || (rest[next] != '[' && rest[next] != '('))
    return std::nullopt;
  // A line break that ends a comment must stay.
  const auto space = static_cast<std::uint32_t>(failures.front() + next - 1);
  const std::string_view before = sources.text({range.file, range.begin, space});
  if (before.find("//", before.rfind('\n') + 1) != std::string_view::npos) return std::nullopt;
  return space;
}

/// TypeScript's grammar lets two marks take in too much to their left: it reads `a + b! * c` as `(a + b) * c`, and
/// `a & b as T + c` as `(a & b) + c`. They mean nothing when the code runs, so they are blanked. Says whether any were.
bool blank_greedy_marks(const Tree& tree, std::vector<Patch>& patches) {
  const std::size_t before = patches.size();
  for (const Piece& piece : tree.all({"non_null_expression", "as_expression", "satisfies_expression"})) {
    const Piece operand = piece.operand();
    const bool is_looser =
        among(operand.field("operator").type(), {"==", "!=", "===", "!==", "&", "^", "|", "&&", "||", "??"});
    if (piece.type() != "non_null_expression" && !is_looser) continue;
    for (std::uint32_t at = operand.span().end; at < piece.span().end; ++at) patches.push_back({at, ' '});
  }
  return patches.size() > before;
}

Tree valid_tree(const Sources& sources, Span range, Language language) {
  std::vector<Patch> patches;
  for (std::size_t round = 0;; ++round) {
    Tree tree(sources, range, language, patches);
    if (!tree.has_error()) {
      if (language == Language::typescript && blank_greedy_marks(tree, patches)) continue;
      return tree;
    }
    const std::vector<std::uint32_t> failures = tree.failures();
    const std::optional<std::uint32_t> missed = missed_semicolon(sources, range, failures);
    if (!missed || round >= max_errors) throw CompileError(syntax_errors(sources, tree, failures));
    patches.push_back({*missed, ';'});
  }
}

}  // namespace

Node& parse(const Sources& sources, Span range, Language language, Arena& arena) {
  const Tree tree = valid_tree(sources, range, language);
  ErrorList errors(sources);
  Node& program = Converter(sources, arena, errors).program(tree.root());
  program.span = range;
  find_early_errors(program, errors);
  errors.throw_if_any();
  return program;
}

}  // namespace kernelc::syntax
