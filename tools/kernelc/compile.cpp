// `kernelc compile`.
#include <fmt/format.h>

#include "inputs.hpp"
#include "process.hpp"
#include "reducer.hpp"
#include "results.hpp"

namespace kernelc::command {
namespace {

bool wants_module(const Options& options) {
  if (options.outputs.empty() || !options.outputs[0].ends_with(".mjs")) return false;
  if (options.target != "wgsl" && options.target != "webgl2")
    throw UsageError("a .mjs file needs --target wgsl or webgl2");
  if (options.emit != Emit::shader || !options.reductions.empty())
    throw UsageError("a .mjs file takes neither --emit nor --reduce");
  return true;
}

/// A shader is made from the data that is given for it, too.
std::vector<std::filesystem::path> files_read(const Sources& sources, const Options& options) {
  std::vector<std::filesystem::path> files = sources.files;
  for (const auto* list : {&options.arguments, &options.constants}) {
    for (const Assignment& given : *list) {
      if (const auto file = data_file(given.text)) files.emplace_back(file->path);
    }
  }
  return files;
}

/// What is shipped should tell nothing of the machine that made it. So a source is named by its path from the first
/// source's folder, or only by its last part if it lies elsewhere.
std::string shipped_name(const std::filesystem::path& file, const Options& options) {
  if (file.empty()) return file;
  const auto folder = std::filesystem::absolute(options.files.front()).lexically_normal().parent_path();
  const auto inside = std::filesystem::absolute(file).lexically_normal().lexically_relative(folder);
  return inside.empty() || *inside.begin() == ".." ? file.filename() : inside;
}

}  // namespace

int compile_command(const Options& options) {
  const bool is_module = wants_module(options);
  const Sources sources = load_sources(options);
  if (!options.outputs.empty()) refuse_to_overwrite(files_read(sources, options), options.outputs[0]);
  const Entry& kernel = sources.script.find(options.kernel.kernel);
  if (kernel.kind == Entry::Kind::pipeline) {
    throw UsageError(
        fmt::format("{} is a pipeline, which runs on the host and has no shader\n"
                    "help: choose one of its kernels with --kernel",
                    call_form(kernel)));
  }
  if (!options.reductions.empty() && !fused_reduction(options)) {
    throw UsageError("a shader can hold one reduction, of the kernel's only output\nhelp: give --reduce with no name");
  }
  const Request request = requests_for(sources.script, {kernel}, options)[0];
  Shader shader = compile(sources.script, kernel, request);
  for (FaultSite& site : shader.reflection.faults) site.location.file = shipped_name(site.location.file, options);
  for (const Diagnostic& diagnostic : worth_telling(shader.diagnostics, options.explain)) say(diagnostic);

  const std::uint32_t seed = options.kernel.seed.value_or(kernel.seed.value_or(0));
  const std::string text = is_module ? es_module(shader, request, given_grid(kernel, options), seed)
                           : options.emit == Emit::reflection ? reflection_json(shader.reflection) + "\n"
                           : options.emit == Emit::ir         ? shader.ir
                                                              : shader.text;
  if (options.outputs.empty()) {
    print(text);
    return 0;
  }
  WatchedFiles files;
  files.open(options.outputs[0]).write(text);
  files.commit();
  return 0;
}

}  // namespace kernelc::command
