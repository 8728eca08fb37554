#include "device/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace kernelc::runtime {

namespace {

std::string cache_scope(const Capabilities& capabilities) {
  const DeviceInfo& info = capabilities.info;
  return fmt::format("kernelc {}; {}; {}; {} {}", KERNELC_VERSION, info.name, info.driver, name_of(info.backend),
                     static_cast<int>(capabilities.target.dialect));
}

/// $KERNELC_MACHINE gives a device another machine's schedules, so that a software renderer can test a GPU's.
void choose_machine(Target& target, bool is_software) {
  const char* chosen = std::getenv("KERNELC_MACHINE");
  const std::string_view name = chosen != nullptr && *chosen != 0 ? chosen : is_software ? "cpu" : "gpu";
  if (name == "gpu") return;
  if (name != "cpu") throw DeviceError(fmt::format("KERNELC_MACHINE is '{}'; set it to gpu or cpu, or unset it", name));
  target.machine = cpu_machine;
  target.layouts = cpu_layouts;
}

}  // namespace

void Shared::report(const Diagnostic& diagnostic) {
  const std::lock_guard lock(reporting);
  if (options.on_diagnostic) {
    options.on_diagnostic(diagnostic);
  } else if (diagnostic.severity != Severity::remark) {
    std::fputs(render(diagnostic).c_str(), stderr);
  }
}

Engine::Engine(Shared& shared_state, std::unique_ptr<Driver> opened)
    : shared(shared_state),
      driver(std::move(opened)),
      cache(shared.options.cache.value_or(DiskCache::default_directory()), cache_scope(capabilities)) {
  Target& target = capabilities.target;
  if (capabilities.needs_probe) probe(*driver, cache, target);
  choose_machine(target, capabilities.info.software);

  Limits& limits = capabilities.info.limits;
  constexpr auto granule = static_cast<std::int64_t>(BufferPool::granule);
  limits.array_bytes = std::min(limits.array_bytes, max_elements) / granule * granule;
  if (shared.options.memory_bytes != 0) limits.memory_bytes = shared.options.memory_bytes;
  // Textures, staging buffers and other programs need some of the memory too.
  const auto budget = static_cast<std::size_t>(limits.memory_bytes - limits.memory_bytes / 8);
  pool.when_full(budget != 0 ? budget : SIZE_MAX, [this] { return pager.page_out(*this); });
  limits.bindings = target.limits.max_bindings;
  limits.loop_turns = target.quirks.loop_budget;
  limits.doubles = target.has_doubles();
  if (target.stage != Stage::compute) return;
  limits.workgroup_invocations = target.limits.max_invocations;
  limits.shared_bytes = target.limits.shared_bytes;
}

void Engine::deliver_downloads(std::size_t most_left) {
  while (downloads.size() > most_left || (!downloads.empty() && downloads.front().readback->ready())) {
    downloads.front().deliver();
    downloads.pop_front();
  }
}

Buffer& Engine::buffer_of(DeviceArray& array) {
  if (array.split != nullptr) throw InternalError("an array in slabs was taken for one buffer");
  if (array.page) pager.page_in(*this, array);
  if (!array.buffer) array.buffer = pool.lease(array.bytes());
  return *array.buffer;
}

}  // namespace kernelc::runtime
