#include "console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <mutex>
#include <optional>

#include "kernelc/formats.hpp"

namespace kernelc::command {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

class Console {
 public:
  void say(std::string_view text) {
    const std::lock_guard lock(mutex_);
    erase_bar();
    put(text);
  }

  void show_progress(double share) {
    if (!is_terminal_) return;
    const std::lock_guard lock(mutex_);
    if (share >= 1) {
      started_.reset();
      return erase_bar();
    }
    const auto now = Clock::now();
    if (!started_) {
      started_ = now;
      next_draw_ = now + 400ms;
    }
    if (now < next_draw_ || share <= 0) return;
    next_draw_ = now + 100ms;
    constexpr int width = 30;
    const double elapsed = std::chrono::duration<double>(now - *started_).count();
    put(fmt::format("\r[{:<{}}] {:3.0f}%, {:.0f} s left\033[K", std::string(static_cast<int>(share * width), '#'),
                    width, share * 100, elapsed * (1 - share) / share));
    has_bar_ = true;
  }

 private:
  // There is nowhere to report a failure of stderr.
  static void put(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

  void erase_bar() {
    if (has_bar_) put("\r\033[K");
    has_bar_ = false;
  }

  std::mutex mutex_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool has_bar_ = false;
  std::optional<Clock::time_point> started_;
  Clock::time_point next_draw_;
};

Console console;

}  // namespace

void print(std::string_view text) {
  OutputFile out = OutputFile::standard_output();
  out.write(text);
  out.commit();
}

void say(std::string_view text) { console.say(text); }
void say(const Diagnostic& diagnostic) { console.say(render(diagnostic)); }
void show_progress(double share) { console.show_progress(share); }

}  // namespace kernelc::command
