#include "watchdog.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/time.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <functional>
#include <mutex>
#include <set>

#include "console.hpp"

namespace kernelc::command {
namespace {

/// It only wakes the watchdog, since anyone may send it.
constexpr int dismissal = SIGUSR1;

std::mutex unfinished_mutex;
std::multiset<std::filesystem::path> unfinished;

/// As under nohup. A signal that is blocked reaches sigwait() even so.
bool is_ignored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void watch(sigset_t signals, double timeout_seconds, const std::atomic<bool>& dismissed) {
  int signal = dismissal;
  while (signal == dismissal) {
    if (dismissed) return;
    sigwait(&signals, &signal);
  }

  const std::lock_guard lock(unfinished_mutex);  // Held to the end.
  for (const auto& path : unfinished) unlink(path.c_str());
  if (signal == SIGALRM && timeout_seconds > 0) {
    say(fmt::format("error: stopped after {} s, the limit set by --timeout\n", timeout_seconds));
    _exit(1);
  }
  // Dying of the signal, and not just exiting, is what stops a shell's loop around the command.
  say("");
  sigdelset(&signals, dismissal);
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
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR2, SIGXCPU}) {
    if (!is_ignored(signal)) sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  thread_ = std::thread(watch, signals, timeout_seconds, std::cref(dismissed_));

  const auto microseconds = static_cast<std::int64_t>(std::ceil(timeout_seconds * 1e6));
  const itimerval timer{.it_value = {microseconds / 1000000, microseconds % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

Watchdog::~Watchdog() {
  const itimerval never{};
  setitimer(ITIMER_REAL, &never, nullptr);
  dismissed_ = true;
  pthread_kill(thread_.native_handle(), dismissal);
  thread_.join();
}

// The watchdog must never find a temporary that exists and is not on its list. A pipe has none, and opening one may
// take for ever, so that is done without the lock.
WatchedFile::WatchedFile(const std::filesystem::path& path) {
  std::error_code unknown;
  std::unique_lock lock(unfinished_mutex, std::defer_lock);
  if (!std::filesystem::is_other(path, unknown)) lock.lock();
  temporary_ = file_.emplace(path).temporary();
  if (!lock.owns_lock()) lock.lock();
  unfinished.insert(temporary_);
}

WatchedFile::~WatchedFile() {
  file_.reset();
  const std::lock_guard lock(unfinished_mutex);
  unfinished.erase(unfinished.find(temporary_));
}

void commit_all(std::list<WatchedFile>& files) {
  for (WatchedFile& file : files) file->close();
  const std::lock_guard lock(unfinished_mutex);
  for (WatchedFile& file : files) file->commit();
}

}  // namespace kernelc::command
