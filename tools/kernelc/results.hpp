// Where a run's arrays go: stdout, or the files of -o.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <future>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernelc/argument.hpp"
#include "kernelc/formats.hpp"
#include "options.hpp"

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

class Results {
 public:
  /// Throws if a file could not be written, so that no long run is wasted, or if it is one of the `sources`.
  Results(const Options& options, std::vector<std::filesystem::path> sources);

  [[nodiscard]] bool has_files() const { return !destinations_.empty(); }

  /// Throws if the files cannot hold outputs like these. It does not wait for them.
  void check(const Outputs& outputs) const;

  /// Downloads the outputs that write() will need.
  [[nodiscard]] NamedArrays download(const Outputs& outputs) const;

  /// Writes the numbered files in the background.
  void snapshot(const Answer& answer, std::int64_t step);
  void finish_snapshots();

  /// Writes the other files, all or none; or prints JSON if there is no -o.
  void write(const NamedArrays& arrays) const;

 private:
  struct Snapshot {
    std::future<void> written;
    std::size_t bytes = 0;
  };

  void check_overwriting(std::int64_t step) const;
  [[nodiscard]] bool is_wanted(const std::string& output, bool numbered) const;
  void write_files(const NamedArrays& arrays, std::optional<std::int64_t> step) const;
  void write_file(OutputFile& file, const std::string& path, const Destination& to, const NamedArrays& arrays) const;
  void finish_oldest_snapshot();

  const Options& options_;
  std::vector<std::filesystem::path> sources_;
  std::vector<Destination> destinations_;
  std::size_t pending_bytes_ = 0;
  std::deque<Snapshot> pending_;  ///< Last, since its tasks use the other members.
};

}  // namespace kernelc::command
