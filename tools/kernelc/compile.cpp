// `kernelc compile`.
#include <fmt/format.h>

#include <algorithm>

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

/// What a module holds if no flag chooses: the kernel that would run, or all of them where several could be meant.
std::vector<Entry> module_kernels(const Script& script, const Options& options) {
  try {
    return {script.find()};
  } catch (const CompileError&) {
    std::vector<Entry> kernels = script.roots();
    std::erase_if(kernels, [](const Entry& entry) { return entry.kind == Entry::Kind::pipeline; });
    // An imported file's spare functions are not meant, unless all the kernels stand in such files.
    const auto is_imported = [&](const Entry& entry) {
      return std::ranges::none_of(options.files, [&](const std::filesystem::path& file) {
        return file.lexically_normal() == std::filesystem::path(entry.location.file).lexically_normal();
      });
    };
    if (!std::ranges::all_of(kernels, is_imported)) std::erase_if(kernels, is_imported);
    if (kernels.size() < 2) throw;
    return kernels;
  }
}

std::vector<Entry> chosen_kernels(const Script& script, const Options& options, bool is_module) {
  if (options.selectors.size() > 1 && !is_module)
    throw UsageError("a shader has one kernel, so --kernel takes several values only for a .mjs file");
  std::vector<Entry> kernels;
  for (const std::string& selector : options.selectors) kernels.push_back(script.find(selector));
  if (kernels.empty()) kernels = is_module ? module_kernels(script, options) : std::vector{script.find()};
  for (const Entry& kernel : kernels) {
    if (kernel.kind != Entry::Kind::pipeline) continue;
    throw UsageError(
        fmt::format("{} is a pipeline, which runs on the host and has no shader\n"
                    "help: choose {} of its kernels with --kernel",
                    call_form(kernel), is_module ? "each" : "one"));
  }
  return kernels;
}

ExportedKernel compile_kernel(const Script& script, const Entry& kernel, const Request& request,
                              const Options& options) {
  Shader shader = compile(script, kernel, request);
  for (FaultSite& site : shader.reflection.faults) site.location.file = shipped_name(site.location.file, options);
  for (const Diagnostic& diagnostic : worth_telling(shader.diagnostics, options.explain)) say(diagnostic);
  return {.name = kernel.name,
          .shader = std::move(shader),
          .request = request,
          .size = given_grid(kernel, options),
          .seed = options.kernel.seed.value_or(kernel.seed.value_or(0))};
}

}  // namespace

int compile_command(const Options& options) {
  const bool is_module = wants_module(options);
  const Sources sources = load_sources(options);
  if (!options.outputs.empty()) refuse_to_overwrite(files_read(sources, options), options.outputs[0]);
  const std::vector<Entry> entries = chosen_kernels(sources.script, options, is_module);
  if (!options.reductions.empty() && !fused_reduction(options)) {
    throw UsageError("a shader can hold one reduction, of the kernel's only output\nhelp: give --reduce with no name");
  }
  std::vector<Request> requests = requests_for(sources.script, entries, options);
  for (Request& request : requests) request.target.features.quad_textures = is_module && options.target == "webgl2";
  std::vector<ExportedKernel> kernels;
  kernels.reserve(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i)
    kernels.push_back(compile_kernel(sources.script, entries[i], requests[i], options));

  const Shader& shader = kernels.front().shader;
  const std::string text = is_module                          ? es_module(kernels)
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
