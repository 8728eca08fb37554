// Where a script begins and ends is settled by HTML's tokens alone, so no tree of elements is built.
#include "syntax/page.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "syntax/text.hpp"

namespace kernelc::syntax {
namespace {

constexpr std::string_view spaces = " \t\r\n\f";
constexpr std::string_view name_ends = " \t\r\n\f/>=";

struct Tag {
  std::string name;
  std::map<std::string, std::string_view> attributes;
  bool closes_itself = false;
};

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : rest_(text) {}

  std::optional<Tag> next_start_tag() {
    while (take(rest_.find('<')), skip("<")) {
      if (rest_.starts_with("!--")) {
        take(rest_.find("-->"));
      } else if (!rest_.empty() && is_letter(rest_.front())) {
        return tag();
      }
    }
    return std::nullopt;
  }

  /// The content of an element in which only its own end tag is markup.
  std::string_view raw_text(const std::string& name) {
    std::size_t end = rest_.find("</");
    for (; end != std::string_view::npos; end = rest_.find("</", end + 1)) {
      const std::string_view word = rest_.substr(end + 2, name.size() + 1);
      if (lower_case(word.substr(0, word.find_first_of(name_ends))) == name) break;
    }
    return take(end);
  }

 private:
  static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool skip(std::string_view text) { return rest_.starts_with(text) && !take(text.size()).empty(); }
  void skip_spaces() { take(rest_.find_first_not_of(spaces)); }
  std::string name() { return lower_case(take(rest_.find_first_of(name_ends, 1))); }

  Tag tag() {
    Tag result{.name = name()};
    for (skip_spaces(); !rest_.empty() && !skip(">"); skip_spaces()) {
      result.closes_itself = skip("/");
      if (result.closes_itself) continue;
      std::string key = name();
      skip_spaces();
      result.attributes.try_emplace(std::move(key), skip("=") ? value() : "");
    }
    return result;
  }

  std::string_view value() {
    skip_spaces();
    for (const std::string_view quote : {"\"", "'"}) {
      if (!skip(quote)) continue;
      const std::string_view quoted = take(rest_.find(quote));
      skip(quote);
      return quoted;
    }
    return take(rest_.find_first_of(" \t\r\n\f>"));
  }

  std::string_view rest_;
};

/// An SVG picture's `<title/>` has no content; a browser reads on after `<script/>`.
bool has_raw_text(const Tag& tag) {
  return tag.name == "script" ||
         (!tag.closes_itself && among(tag.name, {"style", "textarea", "title", "noscript", "iframe", "xmp"}));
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
  const std::string_view whole = sources.text(page);
  std::vector<PageScript> scripts;
  Tokenizer tokenizer(whole);
  while (std::optional<Tag> tag = tokenizer.next_start_tag()) {
    if (!has_raw_text(*tag)) continue;
    const std::string_view text = tokenizer.raw_text(tag->name);
    const std::string_view media_type = tag->attributes["type"];
    const std::string type = lower_case(media_type.substr(0, media_type.find_first_of("; ")));
    // A `nomodule` script is a second copy, for browsers that have no modules.
    if (tag->name != "script" || !holds_code(type) || tag->attributes.contains("nomodule")) continue;
    const auto begin = static_cast<std::uint32_t>(page.begin + (text.data() - whole.data()));
    scripts.push_back({.text = {page.file, begin, begin + static_cast<std::uint32_t>(text.size())},
                       .source = percent_decoded(tag->attributes["src"]),
                       .is_module = type == "module",
                       .language = type.ends_with("/typescript") ? Language::typescript : Language::javascript});
  }
  return scripts;
}

}  // namespace kernelc::syntax
