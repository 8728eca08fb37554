#include "command_line.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <new>

#include "commands.hpp"
#include "console.hpp"
#include "kernelc/wording.hpp"
#include "watchdog.hpp"

namespace kernelc::command {
namespace {

constexpr int fault = 1;
constexpr int wrong_call = 2;

std::string_view flag_pattern(Setting setting) {
  switch (setting) {
    case Setting::kernel: return "--kernel NAME or --kernel :LINE";
    case Setting::constant: return "--const {0}=VALUE";
    case Setting::argument_type: return "--arg-type {0}={1}";
    case Setting::argument_shape: return "--arg {0}=f32{1}";
    case Setting::parameter_type: return "--arg {0}={1}";
    case Setting::bound_constants: return "--const as a type";
    case Setting::shapes: return "--size and each array's shape";
    case Setting::grid: return "--size";
    case Setting::kernel_grid: return "--size {0}=X[,Y[,Z]]";
    case Setting::result_type: return "--result-type {0}";
    case Setting::double_precision:
    case Setting::double_data: return "--precision double";
    case Setting::bounds: return "--bounds";
    case Setting::turn_limit: return "--turn-limit";
    case Setting::rgba8: return "--packing rgba8";
    case Setting::compute_backend: return "--backend compute or webgpu";
    case Setting::compute_target: return "--target compute or wgsl";
    case Setting::feed: return "--feed";
  }
  throw InternalError("a setting has no flag");
}

std::string flag_wording(const Remedy& remedy) {
  return fmt::format(fmt::runtime(flag_pattern(remedy.setting)), remedy.first, remedy.second);
}

int dispatch(const Options& options) {
  const Watchdog watchdog(options.timeout_seconds);
  switch (options.command) {
    case Command::compile: return compile_command(options);
    case Command::check: return check_command(options);
    case Command::run: return run_command(options);
    case Command::bench: return bench_command(options);
    case Command::devices: return devices_command(options);
  }
  throw InternalError("a subcommand has no function");
}

/// After `2>&-`, the next file to be opened would get stderr's number, and with it every message. A read-only file
/// takes the place of each closed stream, so that writing to it still fails.
void fill_closed_streams() {
  int spare = 0;
  while (spare >= 0 && spare <= STDERR_FILENO) spare = open("/dev/null", O_RDONLY);
  close(spare);
}

int fail(std::string_view message, int status) {
  say(fmt::format("error: {}{}", message, message.ends_with('\n') ? "" : "\n"));
  return status;
}

}  // namespace

int run_command_line(int argc, char** argv, const DeviceOpener& open_device) {
  fill_closed_streams();
  set_wording(flag_wording);
  // With no desktop session, Mesa's Vulkan layer for choosing a GPU only prints "error: XDG_RUNTIME_DIR is invalid".
  if (std::getenv("XDG_RUNTIME_DIR") == nullptr) setenv("NODEVICE_SELECT", "1", 0);
  try {
    auto options = parse_options(argc, argv);
    if (!options) return 0;
    options->open_device = open_device;
    return dispatch(*options);
  } catch (const SourceError& error) {
    for (const Diagnostic& diagnostic : error.diagnostics()) say(diagnostic);
    return fault;
  } catch (const UsageError& error) {
    return fail(error.what(), wrong_call);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", fault);
  } catch (const std::exception& error) {
    return fail(error.what(), fault);
  }
}

}  // namespace kernelc::command
