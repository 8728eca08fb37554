// Where a run's arrays go: stdout, or the files of -o.
#pragma once

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <set>
#include <thread>

#include "answer.hpp"
#include "stack.hpp"
#include "throttle.hpp"

namespace kernelc::command {

/// One -o.
struct Destination {
  std::string output;  ///< Empty for the whole result.
  std::string path;
  Format format = Format::json;
  bool numbered = false;  ///< The path holds %d, for a step's number.
};

template <class Named>
std::string names_of(const std::vector<Named>& arrays) {
  std::string names;
  for (const Named& array : arrays) names += (names.empty() ? "" : ", ") + array.first;
  return names;
}

/// Throws UsageError if writing `output` would replace one of `sources`.
void refuse_to_overwrite(const std::vector<std::filesystem::path>& sources, const std::string& output);

/// Writes a result as a PNG or a JPEG, and gives what the user should be told of how its numbers became colours. Throws
/// Error if the result has colours, but on no known scale.
std::string write_picture(OutputFile& file, Format format, const HostArray& result, const PictureOptions& options);

class Results {
 public:
  /// Throws if a file could not be written, so that no long run is wasted, or if it is one of the `sources`.
  Results(const Options& options, std::vector<std::filesystem::path> sources, std::vector<std::string> parameters);

  /// Throws if the files cannot hold outputs like these. It does not wait for them. A pipeline has no grid.
  void check(const Outputs& outputs, std::optional<int> grid_rank) const;

  /// Starts to download the outputs that write() will need.
  [[nodiscard]] Download download(const Answer& answer) const { return download(answer, /*numbered=*/false); }

  /// Writes the numbered files in the background, and adds a row to the time series.
  void snapshot(const Answer& answer, std::int64_t step);
  /// Takes the rows of the time series that have arrived, and waits until at most this many have not.
  void take_rows(std::size_t leave = max_pending_rows);
  /// Waits for all the rows and numbered files.
  void finish_snapshots();

  /// For a checkpoint, after finish_snapshots(): the rows of the time series that go to a file.
  [[nodiscard]] NamedArrays series_so_far(std::int64_t steps_done) const;
  void resume_series(const NamedArrays& rows);

  /// Writes the files that have no number, all or none; or prints, if there is no -o.
  void write(Download last) const;
  void write(const Stack& sweep, const std::set<std::string>& untyped) const;

 private:
  static constexpr std::size_t max_pending_rows = 256;

  /// What goes to one destination.
  struct Contents {
    std::vector<std::string> outputs;
    bool has_names = false;   ///< Otherwise it is one bare array.
    bool is_stacked = false;  ///< The outputs have a first axis, for the sweep or the time series.
  };

  void check_overwriting(std::int64_t step) const;
  /// With --reduce OUTPUT=HOW, the outputs themselves go only to the files that name them.
  [[nodiscard]] bool is_set_aside(const std::string& output) const;
  [[nodiscard]] bool is_in_series(const std::string& output) const { return series_ && !is_set_aside(output); }
  [[nodiscard]] bool is_wanted(const std::string& output, bool numbered,
                               const std::map<std::string, std::string>& in_blocks = {}) const;
  [[nodiscard]] Download download(const Answer& answer, bool numbered) const;
  template <class Named>
  [[nodiscard]] Contents contents_of(const Destination& to, const std::vector<Named>& arrays) const;

  void wait_for_files(std::size_t leave);
  void write_files(const NamedArrays& arrays, const Stack* stack, std::optional<std::int64_t> step,
                   const Download* source) const;
  void write_file(OutputFile& file, const Destination& to, const NamedArrays& arrays, const Stack* stack) const;

  const Options& options_;
  std::vector<std::filesystem::path> sources_;
  std::vector<std::string> parameters_;
  std::vector<Destination> destinations_;
  std::optional<Stack> series_;
  std::deque<std::pair<std::int64_t, Download>> rows_;  ///< Those on their way to `series_`, with their steps.
  /// Encoders on every core would slow the threads that feed the device.
  Throttle writers_{std::max(1U, std::thread::hardware_concurrency() / 4)};
  std::deque<std::future<void>> pending_;  ///< Last, since its tasks use the other members.
};

}  // namespace kernelc::command
