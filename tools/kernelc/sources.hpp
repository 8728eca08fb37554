// The user's script, and the files that it was read from, which no output may replace.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernelc/script.hpp"
#include "options.hpp"

namespace kernelc::command {

struct Sources {
  Script script;
  std::vector<std::filesystem::path> files;  ///< Those given, their imports, and the scripts of their pages.
};

Sources load_sources(const Options& options);

/// Throws UsageError if writing `output` would replace one of `sources`.
void refuse_to_overwrite(const std::vector<std::filesystem::path>& sources, const std::string& output);

/// A source's name for what is shipped, which should tell nothing of the machine that made it: its path from the
/// first source's folder, or only its last part if it lies elsewhere.
std::string shipped_name(const std::string& file, const Options& options);

}  // namespace kernelc::command
