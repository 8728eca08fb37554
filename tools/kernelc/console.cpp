#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <mutex>
#include <set>
#include <utility>

#include "process.hpp"
#include "world.hpp"

namespace kernelc::command {
namespace {

std::mutex console_mutex;
bool shows_bar = false;

/// Writes over the bar, if there is one. There is nowhere to report a failure of stderr.
void put(std::string_view text) {
  if (!is_first_rank()) return;
  if (std::exchange(shows_bar, false)) std::fputs("\r\033[K", stderr);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

void print(std::string_view text) {
  OutputFile out = OutputFile::standard_output();
  out.write(text);
  out.commit();
}

void say(std::string_view text) {
  const std::lock_guard lock(console_mutex);
  put(text);
}

void say(const Diagnostic& diagnostic) { say(render(diagnostic)); }

std::vector<Diagnostic> worth_telling(std::vector<Diagnostic> diagnostics, bool explain) {
  std::set<std::string> seen;
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
    return (diagnostic.severity == Severity::remark && !explain) || !seen.insert(render(diagnostic)).second;
  });
  return diagnostics;
}

void show_progress(double share) {
  using Clock = std::chrono::steady_clock;
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  static std::optional<Clock::time_point> started;
  static double next_draw_seconds = 0;
  if (!is_terminal) return;
  const std::lock_guard lock(console_mutex);
  if (share >= 1) {
    started.reset();
    return put("");
  }
  if (!started) {
    started = Clock::now();
    next_draw_seconds = 0.4;
  }
  const double elapsed = std::chrono::duration<double>(Clock::now() - *started).count();
  if (elapsed < next_draw_seconds || share <= 0) return;
  next_draw_seconds = elapsed + 0.1;
  constexpr int width = 30;
  put(fmt::format("\r[{:<{}}] {:3.0f}%, {:.0f} s left", std::string(static_cast<int>(share * width), '#'), width,
                  share * 100, elapsed * (1 - share) / share));
  shows_bar = true;
}

}  // namespace kernelc::command
