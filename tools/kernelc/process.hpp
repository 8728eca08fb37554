// What the command does as a process: it writes to two streams (console.cpp), and may be told to end (watchdog.cpp).
#pragma once

#include <list>

#include "kernelc/formats.hpp"

namespace kernelc::command {

/// Writes data to stdout, and throws Error if that fails.
void print(std::string_view text);

/// All else goes to stderr, which messages from any thread share with the progress bar. `text` ends in a newline.
void say(std::string_view text);
void say(const Diagnostic& diagnostic);

/// Remarks are for --explain. A helper's fault is found once by each kernel that calls it, and is told once.
std::vector<Diagnostic> worth_telling(std::vector<Diagnostic> diagnostics, bool explain);

/// Draws the bar, on a terminal only, once the work has proved to be long. A share of 1 removes it.
void show_progress(double share);

/// Sets the time limit from now; 0 is none. The first call starts the watchdog, and must come before any other
/// thread, since they inherit its blocking of signals.
void set_timeout(double seconds);

/// Files that take their places together. The watchdog fires before the first commit, and removes them all, or after
/// the last, so that it leaves no mix of old and new.
class WatchedFiles {
 public:
  ~WatchedFiles();
  OutputFile& open(const std::filesystem::path& path);
  /// Has the watchdog remove another process's temporary file too.
  void watch(const std::filesystem::path& temporary);
  void commit();

 private:
  std::list<OutputFile> files_;
};

}  // namespace kernelc::command
