// An entry is one file: a checksum of the rest, the whole key, and the value. It appears by rename(), so a reader sees
// all of it or none.
#include "device/disk_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>
#include <utility>
#include <vector>

namespace kernelc::runtime {

namespace fs = std::filesystem;

namespace {

/// Only files with this extension are ever removed, in case the directory holds others.
constexpr std::string_view extension = ".kernelc-cache";
constexpr std::size_t digest_length = 16;

std::string digest(std::string_view bytes) { return fmt::format("{:016x}", std::hash<std::string_view>()(bytes)); }

}  // namespace

fs::path DiskCache::default_directory() {
  if (const char* chosen = std::getenv("KERNELC_CACHE")) return chosen;
  if (const char* base = std::getenv("XDG_CACHE_HOME"); base != nullptr && *base == '/') {
    return fs::path(base) / "kernelc";
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/') return fs::path(home) / ".cache/kernelc";
  return {};
}

std::pair<std::string, fs::path> DiskCache::entry_for(std::string_view key) const {
  const std::string header = fmt::format("\n{}\n{}\n{}\n", scope_, key.size(), key);
  return {header, directory_ / digest(header).append(extension)};
}

std::optional<std::string> DiskCache::get(std::string_view key) const {
  if (!enabled()) return std::nullopt;
  const auto [header, path] = entry_for(key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size < digest_length || size > capacity_) return std::nullopt;

  std::string file(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(file.data(), std::ssize(file))) return std::nullopt;
  const std::string_view body = std::string_view(file).substr(digest_length);
  if (!body.starts_with(header) || !file.starts_with(digest(body))) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);  // Trimming spares what was used last.
  return std::string(body.substr(header.size()));
}

void DiskCache::put(std::string_view key, std::string_view value) {
  if (!enabled()) return;
  std::error_code error;
  fs::create_directories(directory_, error);
  const auto [header, path] = entry_for(key);
  const std::string body = header + std::string(value);
  std::random_device random;
  const fs::path draft = directory_ / fmt::format("draft-{:x}-{:x}{}", random(), random(), extension);

  std::ofstream file(draft, std::ios::binary);
  file << digest(body) << body;
  file.close();
  if (file) fs::rename(draft, path, error);
  if (!file || error) fs::remove(draft, error);

  // Listing the directory costs more than an entry does, so do it about once for each 64th of the capacity.
  if (random() % (capacity_ / 64 + 1) < body.size()) trim();
}

void DiskCache::trim() const {
  struct File {
    fs::file_time_type used;
    std::uintmax_t size;
    fs::path path;
  };
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator at(directory_, error), end; !error && at != end; at.increment(error)) {
    std::error_code gone;
    File file{at->last_write_time(gone), at->file_size(gone), at->path()};
    if (!gone && file.path.extension() == extension) files.push_back(std::move(file));
  }
  std::ranges::sort(files, std::greater<>(), &File::used);
  std::uintmax_t total = 0;
  for (const File& file : files) {
    total += file.size;
    if (total > capacity_) fs::remove(file.path, error);
  }
}

}  // namespace kernelc::runtime
