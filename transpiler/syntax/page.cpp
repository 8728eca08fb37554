// Finds the scripts in an HTML page.
#include <algorithm>
#include <charconv>

#include "syntax/limits.hpp"
#include "syntax/text.hpp"
#include "syntax/tree.hpp"

namespace kernelc::syntax {
namespace {

/// The grammar's scanner copies its list of open elements at each tag, so its time is the sum of that list's lengths.
/// This bounds the sum from above, since it takes no element to close by itself.
void check_open_tags(const Sources& sources, Span page) {
  const std::string_view text = sources.text(page);
  std::size_t open = 0;
  std::size_t sum = 0;
  for (std::size_t at = text.find('<'); at < text.size() - 1; at = text.find('<', at + 1)) {
    const char next = static_cast<char>(text[at + 1] | 0x20);
    if (next >= 'a' && next <= 'z') ++open;
    if (text[at + 1] == '/' && open > 0) --open;
    sum += open;
    if (sum <= max_open_tags * max_open_tags / 2) continue;
    const auto begin = static_cast<std::uint32_t>(page.begin + at);
    throw CompileError({sources.error({page.file, begin, begin + 1}, "the page leaves too many tags unclosed",
                                      "move its kernels into a .js file")});
  }
}

/// The grammar ends a script at `</scripts>` too, and does not end a comment at once in `<!-->`.
std::vector<Patch> patches_for(const Sources& sources, Span page) {
  const std::string_view text = sources.text(page);
  std::vector<Patch> patches;
  for (std::size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<', at + 1)) {
    const std::string start = lower_case(text.substr(at, 9));
    const bool is_other_tag = start.starts_with("</script") && start.find_first_of(" \t\r\n\f/>", 8) != 8;
    if (is_other_tag || start.starts_with("<!-->")) patches.push_back({static_cast<std::uint32_t>(page.begin + at)});
  }
  return patches;
}

Piece attribute(const Sources& sources, const Piece& tag, std::string_view name) {
  for (const Piece& piece : tag.named_children()) {
    if (piece.type() == "attribute" && lower_case(sources.text(piece.operand().span())) == name) return piece;
  }
  return {TSNode{}, {}};
}

std::string_view value_of(const Sources& sources, const Piece& attribute) {
  if (!attribute) return {};
  const Piece quoted = attribute.child("quoted_attribute_value");
  const Piece value = (quoted ? quoted : attribute).child("attribute_value");
  return value ? sources.text(value.span()) : std::string_view();
}

void add_handler(const Sources& sources, const Piece& attribute, std::vector<PageScript>& scripts) {
  const std::string_view code = value_of(sources, attribute);
  Span span = attribute.span();
  const bool is_event = lower_case(sources.text(span).substr(0, 2)) == "on";
  // A link's scheme reads as a label.
  if (code.empty() || !(is_event || lower_case(code.substr(0, 11)) == "javascript:")) return;
  span.begin += static_cast<std::uint32_t>(code.data() - sources.text(span).data());
  span.end = span.begin + static_cast<std::uint32_t>(code.size());
  scripts.push_back({.text = span, .is_handler = true});
}

/// A browser runs no script that stands in one of these.
bool is_inert(const Sources& sources, const Piece& element) {
  const Piece tag = element.child("start_tag");
  const Piece name = tag ? tag.child("tag_name") : tag;
  return name && among(lower_case(sources.text(name.span())), {"textarea", "noscript", "template", "iframe", "xmp"});
}

/// Shaders, templates and import maps are kept in script elements too.
bool holds_code(std::string_view type) {
  return type.empty() || type == "module" || type.ends_with("/babel") || type.ends_with("javascript") ||
         type.ends_with("ecmascript") || type.ends_with("/typescript");
}

std::string percent_decoded(std::string_view url) {
  std::string text;
  for (std::size_t i = 0; i < url.size(); ++i) {
    unsigned char byte = 0;
    const bool is_escape = url[i] == '%' && i + 2 < url.size() &&
                           std::from_chars(&url[i + 1], &url[i + 2] + 1, byte, 16).ptr > &url[i + 2];
    text += is_escape ? static_cast<char>(byte) : url[i];
    if (is_escape) i += 2;
  }
  return text;
}

}  // namespace

std::vector<PageScript> page_scripts(const Sources& sources, Span page) {
  check_open_tags(sources, page);
  // Browsers forgive faults in markup, so errors in this tree are no errors of ours.
  const Tree tree(sources, page, Language::html, patches_for(sources, page));
  std::vector<PageScript> scripts;
  std::vector<Piece> pending{tree.root()};
  while (!pending.empty()) {
    const Piece element = pending.back();
    pending.pop_back();
    if (element.type() == "element" && is_inert(sources, element)) continue;
    if (element.type() == "attribute") add_handler(sources, element, scripts);
    if (element.type() != "script_element") {
      const std::vector<Piece> children = element.named_children();
      pending.insert(pending.end(), children.rbegin(), children.rend());
      continue;
    }
    const Piece tag = element.child("start_tag");
    for (const Piece& part : tag.named_children()) {
      if (part.type() == "attribute") add_handler(sources, part, scripts);
    }
    const Piece text = element.child("raw_text");
    const std::string_view media_type = value_of(sources, attribute(sources, tag, "type"));
    const std::string type = lower_case(media_type.substr(0, media_type.find_first_of("; ")));
    // A `nomodule` script is a second copy, for browsers that have no modules.
    if (!holds_code(type) || attribute(sources, tag, "nomodule")) continue;
    scripts.push_back({.text = text ? text.span() : Span{.file = page.file},
                       .source = percent_decoded(value_of(sources, attribute(sources, tag, "src"))),
                       .is_module = type == "module",
                       .language = type.ends_with("/typescript") ? Language::typescript : Language::javascript});
  }
  return scripts;
}

}  // namespace kernelc::syntax
