#include "kernelc/formats.hpp"

namespace kernelc {

std::optional<std::string> read_import(const std::string& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
  return read_text(path, max_source_bytes);
}

Script read_script(const std::vector<std::filesystem::path>& paths, const Resolver& resolver) {
  std::vector<SourceFile> files;
  files.reserve(paths.size());
  for (const auto& path : paths) files.push_back({path.string(), read_text(path, max_source_bytes)});
  return Script(std::move(files), resolver ? resolver : read_import);
}

}  // namespace kernelc
