#include "watchdog.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/time.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <mutex>
#include <set>

#include "console.hpp"

namespace kernelc::command {
namespace {

constexpr int dismissal = SIGUSR1;

std::mutex unfinished_mutex;
std::multiset<std::filesystem::path> unfinished;

/// As under nohup. A signal that is blocked reaches sigwait() even so.
bool is_ignored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void watch(sigset_t signals, double timeout_seconds) {
  int signal = 0;
  sigwait(&signals, &signal);
  if (signal == dismissal) return;

  const std::lock_guard lock(unfinished_mutex);  // Held to the end.
  for (const auto& path : unfinished) unlink(path.c_str());
  if (signal == SIGALRM) {
    say(fmt::format("error: stopped after {} s, the limit set by --timeout\n", timeout_seconds));
    _exit(1);
  }
  // Dying of the signal, and not just exiting, is what stops a shell's loop around the command.
  say("");
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

}  // namespace

Watchdog::Watchdog(double timeout_seconds) {
  // A closed pipe and a file past its quota become errors of write().
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGALRM, dismissal}) sigaddset(&signals, signal);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!is_ignored(signal)) sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  thread_ = std::thread(watch, signals, timeout_seconds);

  const auto microseconds = static_cast<std::int64_t>(std::ceil(timeout_seconds * 1e6));
  const itimerval timer{.it_value = {microseconds / 1000000, microseconds % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

Watchdog::~Watchdog() {
  pthread_kill(thread_.native_handle(), dismissal);
  thread_.join();
}

WatchedFile::WatchedFile(const std::filesystem::path& path) : file_(path), temporary_(file_.temporary()) {
  const std::lock_guard lock(unfinished_mutex);
  unfinished.insert(temporary_);
}

WatchedFile::~WatchedFile() {
  const std::lock_guard lock(unfinished_mutex);
  unfinished.erase(unfinished.find(temporary_));
}

}  // namespace kernelc::command
