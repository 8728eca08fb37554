// Finds the scripts in an HTML page.
#include <algorithm>
#include <cctype>

#include "syntax/parse.hpp"
#include "syntax/tree.hpp"

namespace kernelc::syntax {
namespace {

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::tolower(c); });
  return result;
}

std::string_view attribute(const Sources& sources, const Piece& tag, std::string_view name) {
  for (const Piece& piece : tag.named_children()) {
    if (piece.type() != "attribute" || lower_case(sources.text(piece.operand().span())) != name) continue;
    const Piece quoted = piece.child("quoted_attribute_value");
    if (const Piece value = (quoted ? quoted : piece).child("attribute_value")) return sources.text(value.span());
  }
  return {};
}

/// Shaders, templates and import maps are kept in script elements too.
bool holds_code(std::string_view type) {
  return type.empty() || type == "module" || type.ends_with("/babel") || type.ends_with("/javascript") ||
         type.ends_with("/ecmascript") || type.ends_with("/typescript");
}

}  // namespace

std::vector<PageScript> page_scripts(const Sources& sources, Span page) {
  // Browsers forgive faults in markup, so errors in this tree are no errors of ours.
  const Tree tree(sources, page, Language::html);
  std::vector<PageScript> scripts;
  std::vector<Piece> pending{tree.root()};
  while (!pending.empty()) {
    const Piece element = pending.back();
    pending.pop_back();
    if (element.type() != "script_element") {
      const std::vector<Piece> children = element.named_children();
      pending.insert(pending.end(), children.rbegin(), children.rend());
      continue;
    }
    const Piece tag = element.child("start_tag");
    const Piece text = element.child("raw_text");
    const std::string type = lower_case(attribute(sources, tag, "type"));
    if (!holds_code(type)) continue;
    scripts.push_back({.text = text ? text.span() : Span{.file = page.file},
                       .source = std::string(attribute(sources, tag, "src")),
                       .is_module = type == "module",
                       .language = type.ends_with("/typescript") ? Language::typescript : Language::javascript});
  }
  return scripts;
}

}  // namespace kernelc::syntax
