// Ends the command at Ctrl-C or at --timeout. No driver can stop a kernel under way, so the process just exits,
// after removing the files that it had half written.
#pragma once

#include <filesystem>
#include <thread>

#include "kernelc/formats.hpp"

namespace kernelc::command {

class Watchdog {
 public:
  /// Make it before any other thread, since they inherit its blocking of signals. 0 seconds is no limit.
  explicit Watchdog(double timeout_seconds);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  std::thread thread_;
};

/// An OutputFile that the watchdog removes, if it fires before the commit.
class WatchedFile {
 public:
  explicit WatchedFile(const std::filesystem::path& path);
  WatchedFile(const WatchedFile&) = delete;
  WatchedFile& operator=(const WatchedFile&) = delete;
  ~WatchedFile();

  OutputFile& operator*() { return file_; }
  OutputFile* operator->() { return &file_; }

 private:
  OutputFile file_;
  std::filesystem::path temporary_;
};

}  // namespace kernelc::command
