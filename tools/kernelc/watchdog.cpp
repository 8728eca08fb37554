// Ends the command at Ctrl-C or at --timeout. No driver can stop a kernel under way, so the process just exits,
// after removing the files that it had half written.
#include <fmt/format.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>

#include "process.hpp"

namespace kernelc::command {
namespace {

std::atomic<double> time_limit = 0;
std::mutex unfinished_mutex;
std::multimap<const WatchedFiles*, std::filesystem::path> unfinished;

void watch(sigset_t signals) {
  int signal = 0;
  sigwait(&signals, &signal);
  const std::lock_guard lock(unfinished_mutex);  // Held to the end.
  for (const auto& [owner, path] : unfinished) unlink(path.c_str());
  if (signal == SIGALRM && time_limit > 0) {
    say(fmt::format("error: stopped after {} s, the limit set by --timeout\n", time_limit.load()));
    _exit(1);
  }
  // Dying of the signal, and not just exiting, is what stops a shell's loop around the command.
  say("");
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

void start_watchdog() {
  // A closed pipe and a file past its quota become errors of write(), and SIGUSR1 asks for nothing.
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGUSR1}) std::signal(signal, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGALRM);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR2, SIGXCPU}) {
    // A signal that is ignored, as under nohup, would reach sigwait() once it was blocked.
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(watch, signals).detach();
}

}  // namespace

void set_timeout(double seconds) {
  static std::once_flag started;
  std::call_once(started, start_watchdog);
  time_limit = seconds;
  const auto microseconds = static_cast<std::int64_t>(std::ceil(seconds * 1e6));
  const itimerval timer{.it_value = {microseconds / 1000000, microseconds % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

// The watchdog must never find a temporary that exists and is not on its list. A pipe has none, and opening one may
// take for ever, so that is done without the lock.
OutputFile& WatchedFiles::open(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::is_other(path, unknown)) return files_.emplace_back(path);
  const std::lock_guard lock(unfinished_mutex);
  unfinished.emplace(this, files_.emplace_back(path).temporary());
  return files_.back();
}

void WatchedFiles::watch(const std::filesystem::path& temporary) {
  const std::lock_guard lock(unfinished_mutex);
  unfinished.emplace(this, temporary);
}

void WatchedFiles::commit() {
  for (OutputFile& file : files_) file.close();
  const std::lock_guard lock(unfinished_mutex);
  for (OutputFile& file : files_) file.commit();
}

WatchedFiles::~WatchedFiles() {
  files_.clear();
  const std::lock_guard lock(unfinished_mutex);
  unfinished.erase(this);
}

}  // namespace kernelc::command
