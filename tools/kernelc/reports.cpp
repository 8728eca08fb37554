// The subcommands that print a report, as text or as JSON: `check`, `bench` and `devices`.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "inputs.hpp"
#include "process.hpp"

namespace kernelc::command {
namespace {

using Json = nlohmann::ordered_json;

void print_json(const Json& json) { print(json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"); }

Json list_of(const auto& items, const auto& json_of) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(json_of(item));
  return list;
}

Json placed(const Location& at, const Json& fields) {
  Json json = {{"file", at.file}, {"line", at.line}, {"column", at.column}, {"length", at.length}};
  json.update(fields);
  return json;
}

Json diagnostic_json(const Diagnostic& diagnostic) {
  const Json notes = list_of(diagnostic.notes, [](const Note& note) {
    return placed(note.location, {{"message", note.message}});
  });
  const Severity severity = diagnostic.severity;
  const char* word = severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "remark";
  return placed(diagnostic.location,
                {{"severity", word}, {"message", diagnostic.message}, {"help", diagnostic.help}, {"notes", notes}});
}

Json entry_json(const Entry& entry, bool ok) {
  return {{"name", entry.name},
          {"kind", entry.kind == Entry::Kind::pipeline ? "pipeline" : "kernel"},
          {"file", entry.location.file},
          {"line", entry.location.line},
          {"parameters", entry.parameters},
          {"output", entry.output},
          {"ok", ok}};
}

Json device_json(const DeviceInfo& device) {
  const Limits& limits = device.limits;
  return {{"number", device.number},
          {"name", device.name},
          {"backend", name_of(device.backend)},
          {"driver", device.driver},
          {"software", device.software},
          {"limits",
           {{"array_bytes", limits.array_bytes},
            {"memory_bytes", limits.memory_bytes},
            {"texture_2d", limits.texture_2d},
            {"texture_3d", limits.texture_3d},
            {"bindings", limits.bindings},
            {"workgroup_invocations", limits.workgroup_invocations},
            {"shared_bytes", limits.shared_bytes},
            {"loop_turns", limits.loop_turns},
            {"doubles", limits.doubles},
            {"filters_f32", limits.filters_f32}}}};
}

void print_device(const DeviceInfo& device) {
  const Limits& limits = device.limits;
  print(fmt::format("--backend {} --device {}: {}{}\n", name_of(device.backend), device.number, device.name,
                    device.software ? " (software)" : ""));
  const auto row = [](std::string_view name, std::string_view value) {
    print(fmt::format("  {:<18}{}\n", name, value));
  };
  row("driver", device.driver);
  if (device.backend == Backend::compute) row("back ends", "compute, fragment");
  row("largest buffer", fmt::format("{} MiB; a larger array is held in slabs", limits.array_bytes >> 20));
  if (limits.memory_bytes > 0) row("memory", fmt::format("{} MiB", limits.memory_bytes >> 20));
  row("sampled arrays", fmt::format("{} a side, or {} with three axes; f32 is {}filtered", limits.texture_2d,
                                    limits.texture_3d, limits.filters_f32 ? "" : "not "));
  row("bindings", std::to_string(limits.bindings));
  if (device.backend != Backend::fragment) {
    row("workgroup",
        fmt::format("{} invocations, {} KiB shared", limits.workgroup_invocations, limits.shared_bytes >> 10));
  }
  row("doubles", limits.doubles ? "yes" : "no");
  if (limits.loop_turns > 0) row("loops", fmt::format("the driver cuts them short after {} turns", limits.loop_turns));
}

/// Adds what it finds to `found`, and says whether the entry passed.
bool check_entry(const Script& script, const Entry& entry, const Request& request, std::vector<Diagnostic>& found) {
  try {
    if (entry.kind == Entry::Kind::pipeline) {
      script.check_pipeline(entry);
    } else {
      std::ranges::copy(compile(script, entry, request).diagnostics, std::back_inserter(found));
    }
    return true;
  } catch (const CompileError& error) {
    std::ranges::copy(error.diagnostics(), std::back_inserter(found));
    return false;
  }
}

}  // namespace

int check_command(const Options& options) {
  std::vector<Diagnostic> found;
  Json kernels = Json::array();
  std::string listing;
  try {
    const Script script = load_sources(options).script;
    std::vector<Entry> entries = script.roots();
    if (entries.empty() || !options.kernel.kernel.empty()) entries = {script.find(options.kernel.kernel)};
    const std::vector<Request> requests = requests_for(script, entries, options);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Entry& entry = entries[i];
      const bool ok = check_entry(script, entry, requests[i], found);
      const std::string_view verdict = !ok ? "failed" : entry.kind == Entry::Kind::pipeline ? "pipeline" : "ok";
      listing += fmt::format("{}:{}: {}: {}\n", entry.location.file, entry.location.line, call_form(entry), verdict);
      kernels.push_back(entry_json(entry, ok));
    }
  } catch (const UsageError&) {
    throw;
  } catch (const CompileError& error) {
    found = error.diagnostics();
  } catch (const Error& error) {
    found.push_back({.message = error.what()});
  }
  found = worth_telling(found, options.explain);
  const bool ok = std::ranges::count(found, Severity::error, &Diagnostic::severity) == 0;
  if (options.json) {
    print_json({{"ok", ok}, {"kernels", kernels}, {"diagnostics", list_of(found, diagnostic_json)}});
  } else {
    for (const Diagnostic& diagnostic : found) say(diagnostic);
    print(listing);
  }
  return ok ? 0 : 1;
}

int bench_command(const Options& options) {
  const auto [device, compile_ms, run_ms, queued_ms, builds] = time_runs(options);
  const double median_ms = run_ms[run_ms.size() / 2];
  double transpile_ms = 0;
  std::string schedule;
  std::string tuned_kernel;
  for (const Build& build : builds) {
    transpile_ms += build.transpile_ms;
    // A kernel's last entry has the schedule that it kept, which may be none.
    if (build.schedule.empty() && build.kernel != tuned_kernel) continue;
    schedule = build.schedule;
    tuned_kernel = build.kernel;
  }
  if (options.json) {
    print_json({{"device", device.name},
                {"driver", device.driver},
                {"software", device.software},
                {"backend", name_of(device.backend)},
                {"schedule", schedule},
                {"compile_ms", compile_ms},
                {"transpile_ms", transpile_ms},
                {"median_ms", median_ms},
                {"min_ms", run_ms.front()},
                {"queued_ms", queued_ms},
                {"runs", run_ms.size()}});
    return 0;
  }
  print(fmt::format(
      "device    {}\nback end  {}\nschedule  {}\ncompile   {:.1f} ms\n"
      "run       {:.4g} ms (median of {}, each waited for; least {:.4g} ms)\nqueued    {:.4g} ms a run, back to back\n",
      device.name, name_of(device.backend), schedule.empty() ? "one cell per invocation" : schedule, compile_ms,
      median_ms, run_ms.size(), run_ms.front(), queued_ms));
  return 0;
}

int devices_command(const Options& options) {
  const auto [devices, problems] = list_devices();
  if (options.json) {
    print_json({{"devices", list_of(devices, device_json)}, {"problems", problems}});
  } else {
    std::ranges::for_each(devices, print_device);
  }
  for (const std::string& problem : problems) say(fmt::format("{}: {}\n", devices.empty() ? "error" : "note", problem));
  return devices.empty() ? 1 : 0;
}

}  // namespace kernelc::command
