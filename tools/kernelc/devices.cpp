// `kernelc devices`.
#include <fmt/format.h>

#include "commands.hpp"
#include "console.hpp"
#include "reports.hpp"

namespace kernelc::command {
namespace {

std::string describe(const DeviceInfo& device) {
  const Limits& limits = device.limits;
  std::string text = fmt::format("--backend {} --device {}: {}{}\n", name_of(device.backend), device.number,
                                 device.name, device.software ? " (software)" : "");
  const auto row = [&](std::string_view name, const std::string& value) {
    text += fmt::format("  {:<18}{}\n", name, value);
  };
  row("driver", device.driver);
  if (device.backend == Backend::compute) row("back ends", "compute, fragment");
  row("largest array", fmt::format("{} MiB", limits.array_bytes >> 20));
  row("sampled arrays", fmt::format("{} a side, or {} with three axes; f32 is {}filtered", limits.texture_2d,
                                    limits.texture_3d, limits.filters_f32 ? "" : "not "));
  row("bindings", std::to_string(limits.bindings));
  if (device.backend != Backend::fragment) {
    row("workgroup",
        fmt::format("{} invocations, {} KiB shared", limits.workgroup_invocations, limits.shared_bytes >> 10));
  }
  row("doubles", limits.doubles ? "yes" : "no");
  if (limits.loop_turns > 0) row("loops", fmt::format("the driver cuts them short after {} turns", limits.loop_turns));
  return text;
}

}  // namespace

int devices_command(const Options& options) {
  const DeviceList list = list_devices();
  if (options.json) {
    print(to_json(list));
  } else {
    for (const DeviceInfo& device : list.devices) print(describe(device));
  }
  for (const std::string& problem : list.problems) {
    say(fmt::format("{}: {}\n", list.devices.empty() ? "error" : "note", problem));
  }
  return list.devices.empty() ? 1 : 0;
}

}  // namespace kernelc::command
