// The kernel's source files, and the names of its parameters.
#include "inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::command {

Sources load_sources(const Options& options) {
  const std::vector<std::filesystem::path> given(options.files.begin(), options.files.end());
  std::vector<std::filesystem::path> files = given;
  Script script = read_script(given, [&](const std::string& path) {
    std::optional<std::string> text = read_import(path);
    if (text) files.emplace_back(path);
    return text;
  });
  for (const auto& [kernel, grid] : options.run.grids) {
    if (std::ranges::count(script.entries(), kernel, &Entry::name) == 0)
      throw Error(fmt::format("--size names '{}', which is no kernel of the script", kernel));
  }
  return {std::move(script), std::move(files)};
}

void require_parameter(const std::vector<Entry>& entries, const std::string& name, const std::string& flag) {
  std::vector<std::string> forms;
  for (const Entry& entry : entries) {
    if (std::ranges::find(entry.parameters, name) != entry.parameters.end()) return;
    forms.push_back(call_form(entry));
  }
  throw Error(fmt::format("{} names '{}', which is not a parameter of {}", flag, name, fmt::join(forms, " or ")));
}

}  // namespace kernelc::command
