#include "kernelc/wording.hpp"

#include <fmt/format.h>

#include <atomic>

#include "kernelc/diagnostic.hpp"

namespace kernelc {
namespace {

std::atomic<Wording> reader_wording = cpp_wording;

}  // namespace

std::string cpp_wording(const Remedy& remedy) {
  const auto& [setting, first, second] = remedy;
  switch (setting) {
    case Setting::kernel: return R"(KernelOptions::kernel = "NAME" or ":LINE")";
    case Setting::constant: return fmt::format(R"(KernelOptions::constants["{}"])", first);
    case Setting::argument_type: return fmt::format("an array of Element::{1} for '{0}'", first, second);
    case Setting::argument_shape: return fmt::format("ParameterType::last_axis for '{}'", first);
    case Setting::parameter_type: return fmt::format("{1} for '{0}' in Signature::parameters", first, second);
    case Setting::bound_constants: return "Signature::bound_constants";
    case Setting::shapes: return "Request::call";
    case Setting::grid: return "a kernelc::Grid";
    case Setting::kernel_grid: return fmt::format(R"(RunOptions::grids["{}"])", first);
    case Setting::result_type: return fmt::format("KernelOptions::result = Element::{}", first);
    case Setting::double_precision: return "KernelOptions::precision = Precision::double_";
    case Setting::double_data: return "ReadOptions::expect_doubles and KernelOptions::precision = Precision::double_";
    case Setting::bounds: return "KernelOptions::bounds";
    case Setting::turn_limit: return "KernelOptions::turn_limit";
    case Setting::capacity: return "KernelOptions::capacity";
    case Setting::rgba8: return "DeviceOptions::rgba8";
    case Setting::compute_backend: return "DeviceOptions::backend = Backend::compute or Backend::webgpu";
    case Setting::compute_target: return R"(target_named("compute") or "wgsl")";
  }
  throw InternalError("a setting has no name in C++");
}

void set_wording(Wording wording) { reader_wording = wording; }

std::string spell(Setting setting, std::string_view first, std::string_view second) {
  return reader_wording.load()({setting, first, second});
}

std::string suggest_element(std::string_view array, std::string_view element) {
  return fmt::format("give it another type, as with {}, or in a pipeline with this.zeros(shape, '{}')",
                     spell(Setting::argument_type, array, element), element);
}

}  // namespace kernelc
