// `kernelc compile` and `kernelc check`, which need no device.
#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <set>

#include "commands.hpp"
#include "console.hpp"
#include "es_module.hpp"
#include "inputs.hpp"
#include "reports.hpp"
#include "request.hpp"
#include "sources.hpp"
#include "watchdog.hpp"

namespace kernelc::command {
namespace {

/// Remarks are for --explain. A helper's fault is found once by each kernel that calls it, and is told once.
class Findings {
 public:
  explicit Findings(bool explain) : explain_(explain) {}

  void add(const std::vector<Diagnostic>& diagnostics) {
    for (const Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.severity == Severity::remark && !explain_) continue;
      if (seen_.insert(render(diagnostic)).second) list_.push_back(diagnostic);
    }
  }

  void tell() const {
    for (const Diagnostic& diagnostic : list_) say(diagnostic);
  }

  [[nodiscard]] const std::vector<Diagnostic>& list() const { return list_; }

 private:
  bool explain_;
  std::set<std::string> seen_;
  std::vector<Diagnostic> list_;
};

std::vector<CheckedEntry> check_entries(const Options& options, Findings& findings) {
  const Script script = load_sources(options).script;
  std::vector<Entry> entries = script.roots();
  if (entries.empty() || !options.kernel.empty()) entries = {script.find(options.kernel)};
  for (const Assignment& given : options.arguments) require_parameter(entries, given.name, "--arg");

  const RequestBuilder requests(options, "compute");
  std::vector<CheckedEntry> checked;
  for (const Entry& entry : entries) {
    checked.push_back({entry});
    try {
      if (entry.kind == Entry::Kind::pipeline) {
        script.check_pipeline(entry);
      } else {
        findings.add(compile(script, entry, requests.build(script, entry)).diagnostics);
      }
    } catch (const CompileError& error) {
      findings.add(error.diagnostics());
      checked.back().ok = false;
    }
  }
  return checked;
}

std::string listing(const std::vector<CheckedEntry>& entries) {
  std::string text;
  for (const auto& [entry, ok] : entries) {
    const std::string_view verdict = !ok ? "failed" : entry.kind == Entry::Kind::pipeline ? "pipeline" : "ok";
    text += fmt::format("{}:{}: {}: {}\n", entry.location.file, entry.location.line, call_form(entry), verdict);
  }
  return text;
}

bool wants_module(const Options& options) {
  if (options.outputs.empty() || !options.outputs[0].ends_with(".mjs")) return false;
  if (options.target != "wgsl" && options.target != "webgl2")
    throw UsageError("a .mjs file needs --target wgsl or webgl2");
  if (options.emit != Emit::shader || options.reduce) throw UsageError("a .mjs file takes neither --emit nor --reduce");
  return true;
}

/// A shader is made from the data that is given for it, too.
std::vector<std::filesystem::path> files_read(const Sources& sources, const Options& options) {
  std::vector<std::filesystem::path> files = sources.files;
  for (const auto* list : {&options.arguments, &options.constants}) {
    for (const Assignment& given : *list) {
      if (format_of(given.text)) files.emplace_back(given.text);
    }
  }
  return files;
}

std::string product(const Shader& shader, const Options& options) {
  switch (options.emit) {
    case Emit::ir: return shader.ir;
    case Emit::reflection: return to_json(shader.reflection, 2);
    case Emit::shader: break;
  }
  return shader.text;
}

}  // namespace

int compile_command(const Options& options) {
  const bool is_module = wants_module(options);
  const Sources sources = load_sources(options);
  if (!options.outputs.empty()) refuse_to_overwrite(files_read(sources, options), options.outputs[0]);
  const Script& script = sources.script;
  const Entry& kernel = script.find(options.kernel);
  if (kernel.kind == Entry::Kind::pipeline) {
    throw UsageError(
        fmt::format("{} is a pipeline, which runs on the host and has no shader\n"
                    "help: choose one of its kernels with --kernel",
                    call_form(kernel)));
  }
  for (const Assignment& given : options.arguments) require_parameter({kernel}, given.name, "--arg");
  const Request request = RequestBuilder(options, "fragment").build(script, kernel);
  Shader shader = compile(script, kernel, request);
  for (FaultSite& site : shader.reflection.faults) site.location.file = shipped_name(site.location.file, options);
  Findings findings(options.explain);
  findings.add(shader.diagnostics);
  findings.tell();

  const Shape size = size_for(kernel.name, options);
  const std::string text = is_module ? es_module(shader, request, size.empty() ? kernel.output : size,
                                                 options.seed.value_or(kernel.seed.value_or(0)))
                                     : product(shader, options);
  if (options.outputs.empty()) {
    print(text);
    return 0;
  }
  std::list<WatchedFile> files;
  files.emplace_back(options.outputs[0])->write(text);
  commit_all(files);
  return 0;
}

int check_command(const Options& options) {
  Findings findings(options.explain);
  std::vector<CheckedEntry> entries;
  try {
    entries = check_entries(options, findings);
  } catch (const UsageError&) {
    throw;
  } catch (const CompileError& error) {
    findings.add(error.diagnostics());
  } catch (const Error& error) {
    findings.add({{.message = error.what()}});
  }
  if (!options.json) findings.tell();
  print(options.json ? to_json(entries, findings.list()) : listing(entries));
  return std::ranges::count(findings.list(), Severity::error, &Diagnostic::severity) == 0 ? 0 : 1;
}

}  // namespace kernelc::command
