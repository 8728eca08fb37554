// Small values kept between processes. It is only ever a short cut: what cannot be read is a miss, and what cannot be
// written is dropped.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kernelc::runtime {

class DiskCache {
 public:
  static constexpr std::uintmax_t default_capacity = std::uintmax_t{128} << 20;

  /// $KERNELC_CACHE, or kernelc/ in the user's cache directory; empty if there is neither.
  static std::filesystem::path default_directory();

  /// `scope` is part of every key. An empty `directory` keeps nothing.
  DiskCache(std::filesystem::path directory, std::string scope, std::uintmax_t capacity = default_capacity)
      : directory_(std::move(directory)), scope_(std::move(scope)), capacity_(capacity) {}

  [[nodiscard]] bool enabled() const { return !directory_.empty(); }
  [[nodiscard]] std::optional<std::string> get(std::string_view key) const;
  void put(std::string_view key, std::string_view value);

 private:
  /// What an entry's file starts with, after its checksum, and that file.
  [[nodiscard]] std::pair<std::string, std::filesystem::path> entry_for(std::string_view key) const;
  void trim() const;

  std::filesystem::path directory_;
  std::string scope_;
  std::uintmax_t capacity_;
};

}  // namespace kernelc::runtime
