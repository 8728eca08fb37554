// Where a run's arrays go: stdout, or the files of -o.
#pragma once

#include <cstdint>
#include <deque>
#include <future>
#include <optional>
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

class Results {
 public:
  /// Throws if a file could not be written, so that no long run is wasted.
  explicit Results(const Options& options);

  [[nodiscard]] bool has_files() const { return !destinations_.empty(); }

  /// Throws if the files cannot hold outputs like these. It does not wait for them.
  void check(const Outputs& outputs) const;

  /// Downloads the outputs that write() will need.
  [[nodiscard]] NamedArrays download(const Outputs& outputs) const;

  /// Writes the numbered files in the background.
  void snapshot(const Outputs& outputs, std::int64_t step);
  void finish_snapshots();

  /// Writes the other files, all or none; or prints JSON if there is no -o.
  void write(const NamedArrays& arrays) const;

 private:
  struct Snapshot {
    std::future<void> written;
    std::size_t bytes = 0;
  };

  [[nodiscard]] bool is_wanted(const std::string& output, bool numbered) const;
  void write_files(const NamedArrays& arrays, std::optional<std::int64_t> step) const;
  void write_file(OutputFile& file, const std::string& path, const Destination& to, const NamedArrays& arrays) const;
  void finish_oldest_snapshot();

  const Options& options_;
  std::vector<Destination> destinations_;
  std::size_t pending_bytes_ = 0;
  std::deque<Snapshot> pending_;  ///< Last, since its tasks use the other members.
};

}  // namespace kernelc::command
