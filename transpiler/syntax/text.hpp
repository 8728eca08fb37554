// Comparing words.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

namespace kernelc::syntax {

inline bool among(std::string_view text, std::initializer_list<std::string_view> options) {
  return std::ranges::find(options, text) != options.end();
}

/// The same for a long list, whose words have spaces between them.
inline bool is_one_of(std::string_view word, std::string_view words) {
  const std::size_t end = std::min(words.find(' '), words.size());
  return words.substr(0, end) == word || (end < words.size() && is_one_of(word, words.substr(end + 1)));
}

/// Of ASCII letters only, whatever the host program's locale.
inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return result;
}

}  // namespace kernelc::syntax
