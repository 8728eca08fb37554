#include "command_line.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <new>
#include <tuple>

#include "kernelc/wording.hpp"
#include "process.hpp"
#include "world.hpp"

namespace kernelc::command {
namespace {

constexpr int fault = 1;
constexpr int wrong_call = 2;

std::string flag_wording(const Remedy& remedy) {
  const auto& [setting, first, second] = remedy;
  switch (setting) {
    case Setting::kernel: return "--kernel NAME or --kernel :LINE";
    case Setting::constant: return fmt::format("--const {}=VALUE", first);
    case Setting::argument_type: return fmt::format("--arg-type {}={}", first, second);
    case Setting::argument_shape: return fmt::format("--arg {}=f32{}", first, second);
    case Setting::parameter_type: return fmt::format("--arg {}={}", first, second);
    case Setting::bound_constants: return "--const as a type";
    case Setting::shapes: return "--size and each array's shape";
    case Setting::grid: return "--size";
    case Setting::kernel_grid: return fmt::format("--size {}=X[,Y[,Z]]", first);
    case Setting::result_type: return fmt::format("--result-type {}", first);
    case Setting::double_precision:
    case Setting::double_data: return "--precision double";
    case Setting::bounds: return "--bounds";
    case Setting::turn_limit: return "--turn-limit";
    case Setting::capacity: return "--capacity N";
    case Setting::rgba8: return "--packing rgba8";
    case Setting::compute_backend: return "--backend compute or webgpu";
    case Setting::compute_target: return "--target compute or wgsl";
  }
  throw InternalError("a setting has no flag");
}

/// After `2>&-`, the next file to be opened would get stderr's number, and with it every message. A read-only file
/// takes the place of each closed stream, so that writing to it still fails.
void fill_closed_streams() {
  int spare = 0;
  while (spare >= 0 && spare <= STDERR_FILENO) spare = open("/dev/null", O_RDONLY);
  close(spare);
}

std::string as_error(std::string_view message) {
  return fmt::format("error: {}{}", message, message.ends_with('\n') ? "" : "\n");
}

}  // namespace

int run_command_line(int argc, char** argv, const DeviceOpener& open_device) {
  fill_closed_streams();
  set_wording(flag_wording);
  // With no desktop session, Mesa's Vulkan layer for choosing a GPU only prints "error: XDG_RUNTIME_DIR is invalid".
  if (std::getenv("XDG_RUNTIME_DIR") == nullptr) setenv("NODEVICE_SELECT", "1", 0);
  int status = 0;
  std::string failure;
  try {
    set_timeout(0);  // MPI starts threads, which must come after the watchdog.
    join_world({argv, static_cast<std::size_t>(argc)});
    if (auto options = parse_options(argc, argv)) {
      options->open_device = open_device;
      if (is_first_rank()) set_timeout(options->timeout_seconds);
      status = options->command(*options);
    }
  } catch (const RankFailed& error) {
    std::tie(failure, status) = std::pair(error.what(), error.status);
  } catch (const SourceError& error) {
    std::tie(failure, status) = std::pair(error.what(), fault);
  } catch (const UsageError& error) {
    std::tie(failure, status) = std::pair(as_error(error.what()), wrong_call);
  } catch (const std::bad_alloc&) {
    std::tie(failure, status) = std::pair(as_error("out of memory"), fault);
  } catch (const std::exception& error) {
    std::tie(failure, status) = std::pair(as_error(error.what()), fault);
  }
  set_timeout(0);
  leave_world(status, failure);
  return status;
}

}  // namespace kernelc::command
