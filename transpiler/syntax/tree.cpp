#include "syntax/tree.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "syntax/limits.hpp"
#include "syntax/text.hpp"

extern "C" {
const TSLanguage* tree_sitter_javascript();
const TSLanguage* tree_sitter_typescript();
const TSLanguage* tree_sitter_html();
}

namespace kernelc::syntax {
namespace {

class Cursor {
 public:
  explicit Cursor(TSNode node) : cursor_(ts_tree_cursor_new(node)) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { ts_tree_cursor_delete(&cursor_); }

  [[nodiscard]] TSNode node() const { return ts_tree_cursor_current_node(&cursor_); }
  bool down() { return ts_tree_cursor_goto_first_child(&cursor_); }
  bool next() { return ts_tree_cursor_goto_next_sibling(&cursor_); }
  bool up() { return ts_tree_cursor_goto_parent(&cursor_); }

 private:
  TSTreeCursor cursor_;
};

bool is_comment(TSNode node) { return ts_node_is_extra(node) && !ts_node_is_error(node); }

const TSLanguage* grammar_of(Language language) {
  if (language == Language::html) return tree_sitter_html();
  return language == Language::typescript ? tree_sitter_typescript() : tree_sitter_javascript();
}

/// tree-sitter's own search for a field's name is linear, and takes a third of the time to convert a tree.
TSFieldId field_id(const TSLanguage* grammar, std::string_view name) {
  using Ids = std::unordered_map<std::string_view, TSFieldId>;
  const auto ids_of = [](const TSLanguage* language) {
    Ids ids;
    for (auto id = static_cast<TSFieldId>(ts_language_field_count(language)); id > 0; --id) {
      ids[ts_language_field_name_for_id(language, id)] = id;
    }
    return ids;
  };
  static const Ids javascript = ids_of(tree_sitter_javascript());
  static const Ids typescript = ids_of(tree_sitter_typescript());
  const Ids& ids = grammar == tree_sitter_javascript() ? javascript : typescript;
  const auto found = ids.find(name);
  return found == ids.end() ? 0 : found->second;
}

/// Recovery from errors is slow, so text that is not code at all is given up on. tree-sitter reports progress every
/// hundred steps, and says whether it is stuck then. Errors that it gets past show only in its log, which is too slow
/// to keep, so that is read for one stretch in fifty.
struct Patience {
  TSParser* sampled = nullptr;
  int left = 300;
  int reports = 0;
  std::uint32_t first_error = 0;

  static void read_log(void* payload, TSLogType /*type*/, const char* message) {
    if (std::string_view(message).starts_with("resume version")) static_cast<Patience*>(payload)->left -= 10;
  }

  static bool exhausted(TSParseState* state) {
    auto& self = *static_cast<Patience*>(state->payload);
    if (self.sampled != nullptr) {
      ts_parser_set_logger(self.sampled, ++self.reports % 50 == 0 ? TSLogger{&self, read_log} : TSLogger{});
    }
    if (state->has_error) --self.left;
    if (self.first_error == 0 && self.left < Patience{}.left) self.first_error = state->current_byte_offset;
    return self.left < 0;
  }
};

/// Null where patience ran out.
TSTree* run_parser(std::string_view text, Language language, Patience& patience, TSLogger logger = {}) {
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), grammar_of(language));
  ts_parser_set_logger(parser.get(), logger);
  if (logger.log == nullptr && language != Language::html) patience.sampled = parser.get();
  const auto read = [](void* payload, std::uint32_t offset, TSPoint, std::uint32_t* size) {
    const std::string_view all = *static_cast<std::string_view*>(payload);
    const std::string_view rest = all.substr(std::min<std::size_t>(offset, all.size()));
    *size = static_cast<std::uint32_t>(rest.size());
    return rest.data();
  };
  return ts_parser_parse_with_options(parser.get(), nullptr,
                                      {.payload = &text, .read = read, .encoding = TSInputEncodingUTF8},
                                      {.payload = &patience, .progress_callback = Patience::exhausted});
}

/// Reads the parser's log. Each reading that fails logs "detect_error", and "resume" follows when none is left.
struct FailureLog {
  TSPoint position{};
  TSPoint furthest{};
  std::vector<TSPoint> failures;

  static std::uint32_t number_after(std::string_view line, std::string_view label) {
    std::uint32_t number = 0;
    line.remove_prefix(line.find(label) + label.size());
    std::from_chars(line.data(), line.data() + line.size(), number);
    return number;
  }

  static void read(void* payload, TSLogType type, const char* message) {
    auto& self = *static_cast<FailureLog*>(payload);
    if (type != TSLogTypeParse || self.failures.size() == max_errors) return;
    const std::string_view line = message;
    if (line.starts_with("process version")) {
      self.position = {number_after(line, "row:"), number_after(line, "col:")};
    } else if (line.starts_with("detect_error")) {
      self.furthest = self.position;
    } else if (line.starts_with("resume version")) {
      self.failures.push_back(self.furthest);
    }
  }
};

}  // namespace

Span Piece::span() const {
  return {origin_.file, origin_.begin + ts_node_start_byte(node_), origin_.begin + ts_node_end_byte(node_)};
}

Piece Piece::field(std::string_view name) const {
  return {ts_node_child_by_field_id(node_, field_id(ts_node_language(node_), name)), origin_};
}

std::vector<Piece> Piece::children() const {
  std::vector<Piece> result;
  if (!*this) return result;
  result.reserve(ts_node_child_count(node_));
  Cursor cursor(node_);
  for (bool more = cursor.down(); more; more = cursor.next()) {
    const TSNode child = cursor.node();
    if (!is_comment(child)) result.emplace_back(child, origin_);
  }
  return result;
}

std::vector<Piece> Piece::named_children() const {
  std::vector<Piece> result = children();
  std::erase_if(result, [](const Piece& piece) { return !piece.is_named(); });
  return result;
}

Piece Piece::child(std::string_view type) const {
  for (const Piece& piece : children()) {
    if (piece.type() == type) return piece;
  }
  return {{}, origin_};
}

Piece Piece::operand() const {
  const std::vector<Piece> named = named_children();
  return named.empty() ? Piece({}, origin_) : named.front();
}

Tree::Tree(const Sources& sources, Span range, Language language, const std::vector<Patch>& patches)
    : text_(sources.text(range)), range_(range), language_(language), tree_(nullptr, ts_tree_delete) {
  for (const Patch patch : patches) text_[patch.offset - range.begin] = patch.byte;
  Patience patience;
  tree_.reset(run_parser(text_, language, patience));
  if (!tree_) {
    const std::uint32_t at = range.begin + patience.first_error;
    throw CompileError(
        {sources.error({range.file, at, at}, "too many syntax errors, the first of them above this point",
                       "check that this is the right file")});
  }
}

/// In source order, and without recursion: the limit on nesting has not been checked yet.
template <typename Test>
std::vector<Piece> Tree::select(Test test) const {
  std::vector<Piece> result;
  Cursor cursor(ts_tree_root_node(tree_.get()));
  while (true) {
    if (test(cursor.node())) result.emplace_back(cursor.node(), range_);
    if (cursor.down()) continue;
    while (!cursor.next()) {
      if (!cursor.up()) return result;
    }
  }
}

std::vector<Piece> Tree::all(std::initializer_list<std::string_view> types) const {
  return select([&](TSNode node) { return among(ts_node_type(node), types); });
}

std::vector<Piece> Tree::tokens() const {
  return select([](TSNode node) {
    return ts_node_child_count(node) == 0 && !is_comment(node) && ts_node_start_byte(node) < ts_node_end_byte(node);
  });
}

std::vector<std::uint32_t> Tree::failures() const {
  const std::string_view text = text_;
  FailureLog log;
  Patience patience;
  ts_tree_delete(run_parser(text, language_, patience, {.payload = &log, .log = FailureLog::read}));

  std::vector<std::uint32_t> offsets;
  for (const TSPoint point : log.failures) {
    std::size_t line_start = 0;
    for (std::uint32_t row = 0; row < point.row; ++row) line_start = text.find('\n', line_start) + 1;
    offsets.push_back(range_.begin + static_cast<std::uint32_t>(line_start) + point.column);
  }
  return offsets;
}

}  // namespace kernelc::syntax
