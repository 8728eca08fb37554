// The user's text, its limits, and places in it.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernelc/diagnostic.hpp"
#include "kernelc/script.hpp"

namespace kernelc::syntax {

// Past these, source is refused, so that nothing later runs out of stack or time.
/// The words, numbers, signs and line breaks in all of a script's files. Parsing takes up to 900 bytes for each.
inline constexpr std::size_t max_tokens = 1'500'000;
/// Statements, expressions and parentheses within one another. A chain such as `a + b - c` is one level.
inline constexpr int max_nesting = 500;
/// The operators of one such chain. It is a tree that leans left, and no stage may recurse down that side.
inline constexpr std::size_t max_chain = 10'000;
/// The tags of a page that may be left unclosed; fewer, if many others follow them.
inline constexpr std::size_t max_open_tags = 30'000;
/// The errors reported for one file.
inline constexpr std::size_t max_errors = 20;

/// The file of the compiler's own JavaScript, which is none of the user's.
inline constexpr std::uint32_t prelude_file = UINT32_MAX;

/// Byte offsets into one file. An empty span at 0 is no place, and nor is one in the prelude.
struct Span {
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] bool known() const { return end != 0 && file != prelude_file; }
  [[nodiscard]] bool contains(Span inner) const {
    return file == inner.file && begin <= inner.begin && inner.end <= end;
  }
  auto operator<=>(const Span&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 sees a `0` in it.
};

class Sources {
 public:
  /// Returns the number for Span::file. Throws CompileError for a file that is too large, or UTF-16.
  std::uint32_t add(SourceFile file);
  [[nodiscard]] const SourceFile& file(std::uint32_t number) const { return files_.at(number); }
  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] std::string_view text(Span span) const;
  [[nodiscard]] int line(std::uint32_t file, std::uint32_t offset) const;
  [[nodiscard]] Location locate(Span span) const;
  [[nodiscard]] Diagnostic error(Span span, std::string message, std::string help = {}) const;

 private:
  struct Index {
    std::vector<std::uint32_t> line_starts{0};
    /// The characters before each block of bytes, so that a column in a minified file need not be counted in full.
    std::vector<int> characters{0};
  };

  [[nodiscard]] int characters_before(std::uint32_t file, std::size_t offset) const;

  std::deque<SourceFile> files_;
  std::vector<Index> indices_;
  std::size_t tokens_ = 0;
};

/// The candidate that `name` is most likely a misspelling of.
std::optional<std::string> near_miss(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace kernelc::syntax
