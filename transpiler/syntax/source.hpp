// The user's text, and places in it.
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

/// Byte offsets into one file. An empty span at 0 is no place.
struct Span {
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] bool known() const { return end != 0; }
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
  /// A character whose column is known, so that a place in a minified file is not counted from its line's start.
  struct Milestone {
    std::uint32_t offset = 0;
    int column = 1;
  };
  struct Lines {
    std::vector<std::uint32_t> starts{0};
    std::vector<Milestone> milestones{{}};  ///< Each line's start, and places within the long ones.
  };

  [[nodiscard]] int column(std::uint32_t file, std::uint32_t offset) const;

  std::deque<SourceFile> files_;
  std::vector<Lines> lines_;
  std::size_t tokens_ = 0;
};

/// The candidate that `name` is most likely a misspelling of.
std::optional<std::string> near_miss(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace kernelc::syntax
