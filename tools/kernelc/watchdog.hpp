// Ends the command at Ctrl-C or at --timeout. No driver can stop a kernel under way, so the process just exits,
// after removing the files that it had half written.
#pragma once

#include <atomic>
#include <filesystem>
#include <list>
#include <optional>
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
  std::atomic<bool> dismissed_ = false;
  std::thread thread_;
};

/// An OutputFile that the watchdog removes, if it fires before the commit.
class WatchedFile {
 public:
  explicit WatchedFile(const std::filesystem::path& path);
  WatchedFile(const WatchedFile&) = delete;
  WatchedFile& operator=(const WatchedFile&) = delete;
  ~WatchedFile();

  OutputFile& operator*() { return *file_; }
  OutputFile* operator->() { return &*file_; }

 private:
  std::optional<OutputFile> file_;
  std::filesystem::path temporary_;
};

/// The watchdog fires before the first commit or after the last, so that it leaves no mix of old and new.
void commit_all(std::list<WatchedFile>& files);

}  // namespace kernelc::command
