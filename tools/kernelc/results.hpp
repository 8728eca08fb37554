// Where a run's arrays go: stdout, or the files of -o.
#pragma once

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <set>
#include <thread>

#include "command_line.hpp"
#include "throttle.hpp"

namespace kernelc::command {

/// One -o.
struct Destination {
  std::string output;  ///< Empty for the whole result.
  std::string path;
  Format format = Format::json;
  bool numbered = false;  ///< The path holds %d, for a step's number.
};

/// A run's outputs.
struct Answer {
  Outputs outputs;
  /// The names of those whose element type the user did not choose, which are written as floats where that is exact.
  std::set<std::string> untyped;
};

/// The arrays, with the `untyped` ones as floats where that is exact.
NamedArrays narrowed(NamedArrays arrays, const std::set<std::string>& untyped);

/// Throws UsageError if writing `output` would replace one of `sources`.
void refuse_to_overwrite(const std::vector<std::filesystem::path>& sources, const std::string& output);

/// Writes a result as a PNG, and gives what the user should be told of how its numbers became colours. `range` is that
/// of --range. Throws Error if the result has colours, but on no known scale.
std::string write_picture(OutputFile& file, const HostArray& result, std::optional<ValueRange> range,
                          const std::string& path);

class Results {
 public:
  /// Throws if a file could not be written, so that no long run is wasted, or if it is one of the `sources`.
  Results(const Options& options, std::vector<std::filesystem::path> sources);

  /// Throws if the files cannot hold outputs like these. It does not wait for them.
  void check(const Outputs& outputs) const;

  /// Downloads the outputs that write() will need.
  [[nodiscard]] NamedArrays download(const Answer& answer) const;

  /// Writes the numbered files in the background.
  void snapshot(const Answer& answer, std::int64_t step);
  /// Waits until at most this many are unwritten.
  void finish_snapshots(std::size_t leave = 0);

  /// Writes a step's numbered files, or else the others, all or none. It prints JSON if there is no -o.
  void write(const NamedArrays& arrays, std::optional<std::int64_t> step = {}) const;

 private:
  void check_overwriting(std::int64_t step) const;
  [[nodiscard]] bool is_wanted(const std::string& output, bool numbered) const;
  void write_file(OutputFile& file, const std::string& path, const Destination& to, const NamedArrays& arrays) const;

  const Options& options_;
  std::vector<std::filesystem::path> sources_;
  std::vector<Destination> destinations_;
  /// Encoders on every core would slow the threads that feed the device.
  Throttle writers_{std::max(1U, std::thread::hardware_concurrency() / 4)};
  std::deque<std::future<void>> pending_;  ///< Last, since its tasks use the other members.
};

}  // namespace kernelc::command
