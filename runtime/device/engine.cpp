#include "device/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "device/probe.hpp"

namespace kernelc::runtime {

namespace {

std::string cache_scope(const Capabilities& capabilities) {
  const DeviceInfo& info = capabilities.info;
  return fmt::format("kernelc {}; {}; {}; {} {}", KERNELC_VERSION, info.name, info.driver, name_of(info.backend),
                     static_cast<int>(capabilities.target.dialect));
}

}  // namespace

void Shared::report(const Diagnostic& diagnostic) {
  const std::lock_guard lock(reporting_);
  if (options.on_diagnostic) {
    options.on_diagnostic(diagnostic);
  } else if (diagnostic.severity != Severity::remark) {
    std::fputs(render(diagnostic).c_str(), stderr);
  }
}

Engine::Engine(Shared& shared_state, std::unique_ptr<Driver> opened)
    : shared(shared_state),
      driver(std::move(opened)),
      capabilities(driver->capabilities()),
      cache(shared.options.cache.value_or(DiskCache::default_directory()), cache_scope(capabilities)),
      pool(*driver),
      faults(*driver),
      library(*this) {
  probe(*driver, cache, capabilities.target);
  Limits& limits = capabilities.info.limits;
  constexpr auto granule = static_cast<std::int64_t>(BufferPool::granule);
  limits.array_bytes = std::min(limits.array_bytes, max_elements) / granule * granule;
  limits.bindings = capabilities.target.limits.max_bindings;
  limits.loop_turns = capabilities.target.quirks.loop_budget;
  limits.doubles = capabilities.target.has_doubles();
}

Engine::~Engine() { downloads.finish(*this); }

Buffer& Engine::buffer_of(DeviceArray& array) {
  if (!array.buffer) array.buffer = pool.lease(array.bytes());
  return *array.buffer;
}

}  // namespace kernelc::runtime
