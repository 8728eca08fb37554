#include "kernelc/wording.hpp"

#include <fmt/format.h>

#include <atomic>

namespace kernelc {
namespace {

std::atomic<FrontEnd> reader = FrontEnd::cpp;

struct Spellings {
  std::string_view command;
  std::string_view cpp;
};

Spellings spellings_of(Setting setting) {
  switch (setting) {
    case Setting::kernel: return {"--kernel NAME or --kernel :LINE", R"(KernelOptions::kernel = "NAME" or ":LINE")"};
    case Setting::constant: return {"--const {0}=VALUE", R"(KernelOptions::constants["{0}"])"};
    case Setting::argument_type: return {"--arg-type {0}={1}", "an array of Element::{1} for '{0}'"};
    case Setting::argument_shape: return {"--arg {0}=f32{1}", "ParameterType::last_axis for '{0}'"};
    case Setting::shapes: return {"--size and each array's shape", "Request::call"};
    case Setting::grid: return {"--size", "a kernelc::Grid"};
    case Setting::kernel_grid: return {"--size {0}=X[,Y[,Z]]", R"(RunOptions::grids["{0}"])"};
    case Setting::result_type: return {"--result-type {0}", "KernelOptions::result = Element::{0}"};
    case Setting::double_precision: return {"--precision double", "KernelOptions::precision = Precision::double_"};
    case Setting::double_data:
      return {"--precision double", "ReadOptions::expect_doubles and KernelOptions::precision = Precision::double_"};
    case Setting::bounds: return {"--bounds", "KernelOptions::bounds"};
    case Setting::turn_limit: return {"--turn-limit", "KernelOptions::turn_limit"};
    case Setting::rgba8: return {"--packing rgba8", "DeviceOptions::rgba8"};
    case Setting::compute_backend:
      return {"--backend compute or webgpu", "DeviceOptions::backend = Backend::compute or Backend::webgpu"};
    case Setting::compute_target: return {"--target compute or wgsl", R"(target_named("compute") or "wgsl")"};
  }
  return {};
}

}  // namespace

void set_front_end(FrontEnd front_end) { reader = front_end; }

std::string spell(Setting setting, std::string_view first, std::string_view second) {
  const Spellings spellings = spellings_of(setting);
  return fmt::format(fmt::runtime(reader == FrontEnd::command ? spellings.command : spellings.cpp), first, second);
}

}  // namespace kernelc
