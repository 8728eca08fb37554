// Finds the scripts in an HTML page.
#include <charconv>
#include <map>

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

Cst value_of(const Cst& attribute) {
  const Cst quoted = attribute.child("quoted_attribute_value");
  return (quoted ? quoted : attribute).child("attribute_value");
}

/// A link's scheme needs no removing, since it reads as a label.
bool is_handler(const Cst& attribute) {
  const Cst code = value_of(attribute);
  return code &&
         (lower_case(attribute.text().substr(0, 2)) == "on" || lower_case(code.text().substr(0, 11)) == "javascript:");
}

/// Whether to look inside. A browser runs no script that stands in one of the five elements named here.
bool may_hold_scripts(const Cst& cst) {
  const std::string name = lower_case(cst.child("start_tag").child("tag_name").text());
  return !among(cst.type(), {"attribute", "script_element"}) &&
         !among(name, {"textarea", "noscript", "template", "iframe", "xmp"});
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
  const Tree tree(sources, page, Language::html);
  std::vector<PageScript> scripts;
  for (const Cst& part : tree.root().flatten(may_hold_scripts)) {
    const bool is_script = part.type() == "script_element";
    std::map<std::string, std::string_view> values;
    for (const Cst& attribute : is_script ? part.child("start_tag").named_children() : std::vector{part}) {
      values.emplace(lower_case(attribute.child("attribute_name").text()), value_of(attribute).text());
      if (is_handler(attribute)) scripts.push_back({.text = value_of(attribute).span(), .is_handler = true});
    }
    if (!is_script) continue;
    const std::string_view media_type = values["type"];
    const std::string type = lower_case(media_type.substr(0, media_type.find_first_of("; ")));
    // A `nomodule` script is a second copy, for browsers that have no modules.
    if (!holds_code(type) || values.contains("nomodule")) continue;
    const Cst text = part.child("raw_text");
    scripts.push_back({.text = text ? text.span() : Span{.file = page.file},
                       .source = percent_decoded(values["src"]),
                       .is_module = type == "module",
                       .language = type.ends_with("/typescript") ? Language::typescript : Language::javascript});
  }
  return scripts;
}

}  // namespace kernelc::syntax
