// The command line as data, and the subcommands that act on it. Where the library has options, the flags fill those.
#pragma once

#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernelc/collective.hpp"
#include "kernelc/kernelc.hpp"

namespace kernelc::command {

/// A wrong call, which ends in exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// NAME=TEXT.
struct Assignment {
  std::string name;
  std::string text;
  std::optional<Element> element{};                 ///< For an --arg or a --const, what --arg-type says.
  std::map<std::string, Element> field_elements{};  ///< What it says of single columns or arrays.
};

struct Sweep {
  std::string name;
  std::vector<double> marks;  ///< All the values, or else the two ends of a range.
  std::int64_t count = 1;

  [[nodiscard]] double value(std::int64_t index) const {
    if (index == 0 || count == std::ssize(marks)) return marks.at(index);
    if (index == count - 1) return marks.back();
    // Multiplying first keeps whole values whole.
    return marks[0] + (marks[1] - marks[0]) * static_cast<double>(index) / static_cast<double>(count - 1);
  }
};

enum class Statistic { sum, mean, min, max, argmin, argmax };

constexpr std::string_view name_of(Statistic statistic) {
  return collective_names.at(static_cast<std::size_t>(statistic));
}

/// One --reduce.
struct Reduction {
  std::string output;  ///< Empty for every output.
  Statistic statistic = Statistic::sum;
  std::string name{};  ///< For one output, that of the value which this adds, such as "u_max".

  bool operator==(const Reduction&) const = default;
};

struct PictureOptions {
  std::optional<ValueRange> range;
  std::optional<ColourMap> map;
  std::optional<int> depth;
  int quality = default_jpeg_quality;
};

enum class Emit { shader, ir, reflection };

struct Options;
using Subcommand = int (*)(const Options&);  ///< Gives the exit status, or throws.
using DeviceOpener = std::function<Device(const DeviceOptions&)>;

struct Options {
  Subcommand command = nullptr;
  std::vector<std::string> files;
  std::vector<Assignment> arguments;
  std::vector<Assignment> constants;
  KernelOptions kernel;
  std::vector<std::string> selectors;  ///< Of `compile`, which takes several --kernel flags. They are not in `kernel`.
  RunOptions run;
  Stepping stepping;
  std::optional<Sweep> sweep;
  std::vector<Reduction> reductions;  ///< One for every output, or any number for named ones.
  bool stop_on_nan = false;
  std::string checkpoint_folder;
  std::int64_t checkpoint_every = 0;

  DeviceOptions device;
  bool uses_all_gpus = false;
  DeviceOpener open_device;
  std::optional<Tune> tune;  ///< Its default differs between a run and a compile.
  bool explain = false;

  std::string target;
  Emit emit = Emit::shader;
  std::string after_pass;

  std::vector<std::string> outputs;
  PictureOptions picture;
  bool json = false;

  double timeout_seconds = 0;
  double warmup_seconds = 1;
  double timing_seconds = 0.5;
};

/// The whole command. A process that runs many command lines can keep its devices open through `open_device`.
int run_command_line(int argc, char** argv, const DeviceOpener& open_device);

/// Nothing if the call was answered already, as --help and --version are. Throws UsageError.
std::optional<Options> parse_options(int argc, char** argv);

/// The whole text as a number, as strtod() reads it: 2.5, 1e3, 0xff, NaN, -Infinity.
std::optional<double> parse_number(const std::string& text);

/// Whole numbers from 1 up, separated by commas. `flag` stands in messages.
Shape parse_sizes(const std::string& text, const std::string& flag);

int run_command(const Options& options);
int compile_command(const Options& options);
int check_command(const Options& options);
int bench_command(const Options& options);
int devices_command(const Options& options);

/// What `bench` reports. docs/command.md describes the times.
struct Timings {
  DeviceInfo device;
  double compile_ms = 0;
  std::vector<double> run_ms{};  ///< Ascending.
  double queued_ms = 0;
  std::vector<Build> builds{};
};

Timings time_runs(const Options& options);

}  // namespace kernelc::command
