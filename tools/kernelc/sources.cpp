#include "sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernelc/formats.hpp"

namespace kernelc::command {

namespace fs = std::filesystem;

Sources load_sources(const Options& options) {
  const std::vector<fs::path> given(options.files.begin(), options.files.end());
  std::vector<fs::path> files = given;
  Script script = read_script(given, [&](const std::string& path) {
    std::optional<std::string> text = read_import(path);
    if (text) files.emplace_back(path);
    return text;
  });
  for (const auto& size : options.sizes) {
    if (!size.first.empty() && std::ranges::count(script.entries(), size.first, &Entry::name) == 0) {
      throw Error(fmt::format("--size names '{}', which is no kernel of the script", size.first));
    }
  }
  return {std::move(script), std::move(files)};
}

void refuse_to_overwrite(const std::vector<fs::path>& sources, const std::string& output) {
  for (const fs::path& source : sources) {
    if (!is_same_file(source, output)) continue;
    throw UsageError(fmt::format("-o {} would overwrite {}, a source of the kernel\nhelp: write to another file",
                                 output, source.string()));
  }
}

std::string shipped_name(const std::string& file, const Options& options) {
  if (file.empty()) return file;
  const fs::path folder = fs::absolute(options.files.front()).lexically_normal().parent_path();
  const fs::path inside = fs::absolute(file).lexically_normal().lexically_relative(folder);
  return inside.empty() || *inside.begin() == ".." ? fs::path(file).filename() : inside;
}

}  // namespace kernelc::command
