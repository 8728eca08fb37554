#include "syntax/parse.hpp"

#include <optional>

#include "syntax/converter.hpp"
#include "syntax/early_errors.hpp"
#include "syntax/syntax_errors.hpp"
#include "syntax/text.hpp"
#include "syntax/tree.hpp"
#include "syntax/typescript.hpp"

namespace kernelc::syntax {

namespace {

/// Of one text, each with more patches than the last.
constexpr std::size_t max_parses = 24;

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

/// The grammars take a line break before the `of` in `for (var a of b)` for a semicolon. These blank such gaps.
std::vector<Patch> gaps_before_of(const Sources& sources, const Tree& tree) {
  const std::vector<Piece> tokens = tree.tokens();
  std::vector<Patch> patches;
  std::vector<bool> is_header;  // For each open bracket.
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const Span before = tokens[i - 1].span();
    const std::string_view token = sources.text(tokens[i].span());
    if (among(token, {"(", "[", "{", "${"})) is_header.push_back(among(sources.text(before), {"for", "await"}));
    if (among(token, {")", "]", "}"}) && !is_header.empty()) is_header.pop_back();
    const Span gap{before.file, before.end, tokens[i].span().begin};
    if (token != "of" || is_header.empty() || !is_header.back() ||
        sources.text(gap).find('\n') == std::string_view::npos)
      continue;
    for (std::uint32_t at = gap.begin; at < gap.end; ++at) patches.push_back({at});
  }
  return patches;
}

Tree valid_tree(const Sources& sources, Span range, Language language) {
  std::vector<Patch> patches;
  for (std::size_t round = 1;; ++round) {
    Tree tree(sources, range, language, patches);
    if (!tree.has_error()) {
      const auto more = language == Language::typescript ? typescript_patches(sources, tree) : std::vector<Patch>{};
      if (more.empty()) return tree;
      if (round == max_parses) {
        const std::uint32_t at = more.front().offset;
        throw CompileError({sources.error({range.file, at, at + 1}, "comparisons and types cannot be told apart here",
                                          "put each comparison in parentheses")});
      }
      patches.insert(patches.end(), more.begin(), more.end());
      continue;
    }
    if (round == 1) patches = gaps_before_of(sources, tree);
    if (round == 1 && !patches.empty()) continue;
    const std::vector<std::uint32_t> failures = tree.failures();
    const std::optional<std::uint32_t> missed = missed_semicolon(sources, range, failures);
    if (!missed || round == max_parses) throw CompileError(syntax_errors(sources, tree, failures));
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
