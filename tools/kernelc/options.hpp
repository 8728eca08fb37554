// The command line, as data.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernelc/device.hpp"
#include "kernelc/formats.hpp"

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
};

struct Sweep {
  std::string name;
  double first = 0;
  double last = 0;
  std::int64_t count = 1;

  [[nodiscard]] double at(std::int64_t index) const;
};

struct Stepping {
  std::int64_t steps = 1;
  std::vector<Assignment> feeds;  ///< An argument, and the output that it receives; no text is the kernel's result.
  std::string counter;
  std::int64_t every = 0;
};

using DeviceOpener = std::function<Device(const DeviceOptions&)>;

enum class Command { compile, run, check, bench, devices };
enum class Emit { shader, ir, reflection };

struct Options {
  Command command = Command::run;
  std::vector<std::string> files;
  std::string kernel;

  std::vector<Assignment> arguments;
  std::vector<Assignment> constants;
  std::map<std::string, Element> element_types;
  std::map<std::string, Shape> sizes;  ///< Grids by kernel name. The one with no name is for any kernel.

  std::optional<Element> result;
  Precision precision = Precision::single;
  Bounds bounds = Bounds::nan;
  std::optional<std::uint32_t> seed;
  std::optional<Reduce> reduce;
  std::uint32_t turn_limit = 0;

  std::optional<Tune> tune;
  bool explain = false;
  bool rgba8 = false;
  Backend backend = Backend::automatic;
  GlVersion gl = GlVersion::automatic;
  std::optional<int> device;
  DeviceOpener open_device;
  double timeout_seconds = 0;

  std::string target;
  Emit emit = Emit::shader;

  std::vector<std::string> outputs;
  std::optional<ValueRange> colour_range;
  bool json = false;

  Stepping stepping;
  std::optional<Sweep> sweep;

  double warmup_seconds = 1;
  double timing_seconds = 0.5;
};

/// The grid that --size gives the kernel of this name; empty if none.
Shape size_for(const std::string& kernel, const Options& options);

/// Nothing if the call was answered already, as --help and --version are. Throws UsageError.
std::optional<Options> parse_options(int argc, char** argv);

/// The whole text as a number, as strtod() reads it: 2.5, 1e3, 0xff, NaN, -Infinity.
std::optional<double> parse_number(const std::string& text);

/// Whole numbers from 1 up, separated by commas. `flag` stands in messages.
std::vector<std::int64_t> parse_sizes(const std::string& text, const std::string& flag);

}  // namespace kernelc::command
