#include "syntax/typescript.hpp"

#include "syntax/text.hpp"

namespace kernelc::syntax {
namespace {

/// Whether a `!`, `as` or `satisfies` may have taken in more of what stands to its left than it should.
bool is_greedy(const Piece& mark) {
  return mark.type() == "non_null_expression" ||
         among(mark.operand().field("operator").type(), {"==", "!=", "===", "!==", "&", "^", "|", "&&", "||", "??"});
}

/// By TypeScript's rule, `f<T>` before one of these is a comparison.
bool is_comparison(const Sources& sources, Span instantiation) {
  const std::string_view file = sources.file(instantiation.file).text;
  const std::size_t next = file.find_first_not_of(" \t", instantiation.end);
  return next != std::string_view::npos && among(file.substr(next, 1), {"+", "-", "[", "<", ">", "="});
}

}  // namespace

std::vector<Patch> typescript_patches(const Sources& sources, const Tree& tree) {
  std::vector<Patch> patches;
  for (const Piece& piece : tree.all({"binary_expression", "instantiation_expression", "non_null_expression",
                                      "as_expression", "satisfies_expression"})) {
    if (piece.type() == "binary_expression") {
      const Piece sign = piece.field("operator");
      if (sign.type() == "<") patches.push_back({sign.span().begin, '>'});
    } else if (piece.type() == "instantiation_expression") {
      if (is_comparison(sources, piece.span())) patches.push_back({piece.field("type_arguments").span().begin, '>'});
    } else if (is_greedy(piece)) {
      for (std::uint32_t at = piece.operand().span().end; at < piece.span().end; ++at) patches.push_back({at, ' '});
    }
  }
  return patches;
}

}  // namespace kernelc::syntax
