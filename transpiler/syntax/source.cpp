#include "syntax/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <numeric>
#include <utility>

#include "syntax/unicode.hpp"

namespace kernelc::syntax {
namespace {

/// How many bytes of a minified line an excerpt shows before the place, and in all.
constexpr std::size_t excerpt_lead = 60;
constexpr std::size_t excerpt_size = 200;
constexpr std::size_t block_size = 1024;

bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

int count_characters(std::string_view text) {
  int count = 0;
  for (; !text.empty(); ++count) take_character(text);
  return count;
}

std::size_t character_start(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && is_continuation(text[at])) --at;
  return std::min(at, text.size());
}

/// At least as many as a parser will find, since those in strings and comments count too.
std::size_t count_tokens(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::size_t count = 0;
  bool is_in_word = false;
  bool is_number = false;
  for (const char c : text) {
    const bool is_letter = ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || is_continuation(c);
    const bool is_word = is_letter || is_digit(c) || (c == '.' && is_in_word && is_number);
    if (is_word ? !is_in_word : c != ' ' && c != '\t') ++count;
    is_number = is_digit(c) && (is_number || !is_in_word);
    is_in_word = is_word;
  }
  return count;
}

void check_readable(const SourceFile& file, std::size_t tokens) {
  const auto refuse = [&](std::string message, std::string help) {
    throw CompileError({{.location = {.file = file.name}, .message = std::move(message), .help = std::move(help)}});
  };
  if (file.text.size() > max_source_bytes) {
    refuse(fmt::format("the file is larger than the limit of {} MiB for source", max_source_bytes >> 20),
           "pass data to the kernel as an argument");
  }
  if (tokens > max_tokens) {
    refuse(fmt::format("the source is past the limit of {} words, numbers, signs and line breaks", max_tokens),
           "pass data to the kernel as an argument, and keep the kernel apart from bundled libraries");
  }
  if (file.text.starts_with("\xff\xfe") || file.text.starts_with("\xfe\xff")) {
    refuse("the file is saved as UTF-16", "save it as UTF-8");
  }
}

/// Edits that turn one into the other, ignoring case. Swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) == std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::uint32_t Sources::add(SourceFile file) {
  tokens_ += count_tokens(file.text);
  check_readable(file, tokens_);
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string& text = file.text;
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());

  Index& index = indices_.emplace_back();
  for (std::uint32_t i = 0; i < text.size(); ++i) {
    // A lone CR ends a line in JavaScript, but not for tree-sitter.
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
    if (text[i] == '\n') index.line_starts.push_back(i + 1);
    if (i % block_size == 0) index.characters.push_back(index.characters.back());
    if (!is_continuation(text[i])) ++index.characters.back();
  }
  files_.push_back(std::move(file));
  return static_cast<std::uint32_t>(files_.size() - 1);
}

std::string_view Sources::text(Span span) const {
  if (span.file == prelude_file) return {};
  return std::string_view(file(span.file).text).substr(span.begin, span.end - span.begin);
}

int Sources::line(std::uint32_t file, std::uint32_t offset) const {
  const std::vector<std::uint32_t>& starts = indices_.at(file).line_starts;
  return static_cast<int>(std::ranges::upper_bound(starts, offset) - starts.begin());
}

int Sources::characters_before(std::uint32_t file, std::size_t offset) const {
  const std::string_view rest =
      std::string_view(files_[file].text).substr(offset - offset % block_size, offset % block_size);
  return indices_[file].characters[offset / block_size] + std::ranges::count_if(rest, std::not_fn(is_continuation));
}

Location Sources::locate(Span span) const {
  if (!span.known()) return {};
  const int number = line(span.file, span.begin);
  const std::vector<std::uint32_t>& starts = indices_[span.file].line_starts;
  const std::uint32_t start = starts[number - 1];
  std::string_view whole = std::string_view(file(span.file).text).substr(start);
  if (number < std::ssize(starts)) whole = whole.substr(0, starts[number] - 1 - start);
  if (whole.ends_with('\r')) whole.remove_suffix(1);

  const std::size_t at = std::min<std::size_t>(span.begin - start, whole.size());
  const std::size_t first =
      whole.size() > excerpt_size && at > excerpt_lead ? character_start(whole, at - excerpt_lead) : 0;
  const std::size_t last = std::max(at, character_start(whole, first + excerpt_size));
  const int excerpt_column = 1 + characters_before(span.file, start + first) - characters_before(span.file, start);
  return {.file = file(span.file).name,
          .line = number,
          .column = excerpt_column + count_characters(whole.substr(first, at - first)),
          .length = count_characters(whole.substr(at, std::min<std::size_t>(span.end - span.begin, last - at))),
          .excerpt = std::string(whole.substr(first, last - first)),
          .excerpt_column = excerpt_column};
}

Diagnostic Sources::error(Span span, std::string message, std::string help) const {
  return {.location = locate(span), .message = std::move(message), .help = std::move(help)};
}

std::optional<std::string> near_miss(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_name = 100;
  if (name.size() > longest_name) return std::nullopt;
  std::optional<std::string> best;
  // One edit in three characters; a name shorter than that can differ only in case.
  std::size_t to_beat = name.size() / 3 + 1;
  for (const std::string& candidate : candidates) {
    if (candidate == name || candidate.size() >= name.size() + to_beat) continue;
    const std::size_t distance = edit_distance(name, candidate);
    if (distance < to_beat) {
      best = candidate;
      to_beat = distance;
    }
  }
  return best;
}

}  // namespace kernelc::syntax
