#include "syntax/tree.hpp"

#include <algorithm>

extern "C" {
const TSLanguage* tree_sitter_javascript();
const TSLanguage* tree_sitter_typescript();
const TSLanguage* tree_sitter_html();
// Added by grammar/tree-sitter.patch.
void ts_parser_set_error_callback(TSParser* parser, void (*callback)(void* payload, std::uint32_t byte_offset));
}

namespace kernelc::syntax {

Span Cst::span() const {
  const Span range = tree_->range_;
  return {range.file, range.begin + ts_node_start_byte(node_), range.begin + ts_node_end_byte(node_)};
}

std::string_view Cst::text() const { return *this ? tree_->sources_.text(span()) : ""; }

Cst Cst::field(std::string_view name) const {
  const auto id = tree_->fields_.find(name);
  return {id == tree_->fields_.end() ? TSNode{} : ts_node_child_by_field_id(node_, id->second), *tree_};
}

std::vector<Cst> Cst::children() const {
  std::vector<Cst> result;
  if (!*this) return result;
  result.reserve(ts_node_child_count(node_));
  TSTreeCursor cursor = ts_tree_cursor_new(node_);
  for (bool more = ts_tree_cursor_goto_first_child(&cursor); more; more = ts_tree_cursor_goto_next_sibling(&cursor)) {
    const TSNode child = ts_tree_cursor_current_node(&cursor);
    const bool is_comment = ts_node_is_extra(child) && !ts_node_is_error(child);
    if (!is_comment) result.emplace_back(child, *tree_);
  }
  ts_tree_cursor_delete(&cursor);
  return result;
}

std::vector<Cst> Cst::named_children() const {
  std::vector<Cst> result = children();
  std::erase_if(result, [](const Cst& child) { return !child.is_named(); });
  return result;
}

Cst Cst::child(std::string_view type) const {
  for (const Cst& child : children()) {
    if (type.empty() ? child.is_named() : child.type() == type) return child;
  }
  return {{}, *tree_};
}

// Without recursion, since the limit on nesting has not been checked yet.
std::vector<Cst> Cst::flatten(bool (*is_opened)(const Cst&)) const {
  std::vector<Cst> result;
  std::vector<Cst> pending{*this};
  while (!pending.empty()) {
    const Cst node = pending.back();
    pending.pop_back();
    if (is_opened(node)) {
      const std::vector<Cst> parts = node.children();
      pending.insert(pending.end(), parts.rbegin(), parts.rend());
    } else {
      result.push_back(node);
    }
  }
  return result;
}

Tree::Tree(const Sources& sources, Span range, Language language) : sources_(sources), range_(range) {
  const TSLanguage* grammar = language == Language::html         ? tree_sitter_html()
                              : language == Language::typescript ? tree_sitter_typescript()
                                                                 : tree_sitter_javascript();
  for (auto id = static_cast<TSFieldId>(ts_language_field_count(grammar)); id > 0; --id) {
    fields_[ts_language_field_name_for_id(grammar, id)] = id;
  }
  const auto read = [](void* payload, std::uint32_t offset, TSPoint, std::uint32_t* size) {
    const std::string_view text = *static_cast<std::string_view*>(payload);
    *size = static_cast<std::uint32_t>(text.size() - std::min<std::size_t>(offset, text.size()));
    return text.data() + (text.size() - *size);
  };
  const auto on_error = [](void* payload, std::uint32_t offset) {
    auto& self = *static_cast<Tree*>(payload);
    self.failures_.push_back(self.range_.begin + offset);
  };
  // Recovery from errors is slow, so text that is not code at all is given up on. This runs every hundred steps.
  const auto gives_up = [](TSParseState* state) {
    constexpr std::size_t max_failures = 1500;
    auto& self = *static_cast<Tree*>(state->payload);
    return (state->has_error && --self.patience_ < 0) || self.failures_.size() > max_failures;
  };

  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), grammar);
  // Browsers forgive faults in markup, so those are not counted.
  if (language != Language::html) ts_parser_set_error_callback(parser.get(), on_error);
  std::string_view text = sources.text(range);
  tree_.reset(ts_parser_parse_with_options(parser.get(), nullptr,
                                           {.payload = &text, .read = read, .encoding = TSInputEncodingUTF8},
                                           {.payload = this, .progress_callback = gives_up}));
  if (tree_) return;
  const std::uint32_t first = failures_.empty() ? range.begin : failures_.front();
  throw CompileError({sources.error({range.file, first, first + 1}, "too many syntax errors, from about here on",
                                    "check that this is the right file")});
}

}  // namespace kernelc::syntax
