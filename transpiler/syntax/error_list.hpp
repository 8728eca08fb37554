// Collects a file's errors, so that one run reports several.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "syntax/limits.hpp"
#include "syntax/source.hpp"

namespace kernelc::syntax {

class ErrorList {
 public:
  explicit ErrorList(const Sources& sources) : sources_(sources) {}

  void add(Span span, std::string message, std::string help = {}, Span related = {}, std::string note = {}) {
    if (errors_.size() == max_errors) return;
    errors_.push_back(sources_.error(span, std::move(message), std::move(help)));
    if (related.known()) errors_.back().notes.push_back({sources_.locate(related), std::move(note)});
  }

  /// In source order.
  [[nodiscard]] std::vector<Diagnostic> sorted() const {
    std::vector<Diagnostic> result = errors_;
    std::ranges::stable_sort(result, {}, [](const Diagnostic& error) {
      return std::tie(error.location.file, error.location.line, error.location.column);
    });
    return result;
  }

  void throw_if_any() const {
    if (!errors_.empty()) throw CompileError(sorted());
  }

 private:
  const Sources& sources_;
  std::vector<Diagnostic> errors_;
};

}  // namespace kernelc::syntax
