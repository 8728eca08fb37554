// A kernel or a pipeline, ready to run on one device.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "kernelc/argument.hpp"
#include "kernelc/constant.hpp"
#include "kernelc/diagnostic.hpp"
#include "kernelc/script.hpp"
#include "kernelc/signature.hpp"

namespace kernelc {

class Device;

namespace runtime {
class KernelState;
}

/// A value for `this.constants`. An array of more than 64 elements is uploaded once and bound like an input.
struct ConstantValue {
  ConstantValue() = default;
  ConstantValue(Constant constant) : value(std::move(constant)) {}
  ConstantValue(HostArray array) : value(std::move(array)) {}

  template <class T>
  requires std::is_arithmetic_v<T> ConstantValue(T number)
      : value(Constant::of(static_cast<std::conditional_t<std::is_same_v<T, bool>, bool, double>>(number))) {}

  std::variant<Constant, HostArray> value;
};

enum class Tune {
  off,        ///< One cell per invocation.
  automatic,  ///< A tuned shader follows when the work is large or repeats.
  always,     ///< The tuned shader at any size, for tests.
  search,     ///< Times several schedules, and remembers the winner on disk.
};

struct KernelOptions {
  /// Which kernel or pipeline of the file: NAME or ":LINE". May be empty if the file has one.
  std::string kernel{};
  /// They override the script's. "NAME" reaches every kernel of a pipeline, and "KERNEL.NAME" only that one.
  std::map<std::string, ConstantValue> constants{};
  /// For those of the `constants` that are tables, under the same keys. A kernel may then read their columns by name.
  std::map<std::string, TableHeader> constant_headers{};
  Precision precision = Precision::single;
  Bounds bounds = Bounds::nan;
  std::optional<Element> result{};      ///< Any but f16 and unorm8; by default, the precision's float.
  std::optional<std::uint32_t> seed{};  ///< By default the script's `randomSeed`, or 0.
  std::uint32_t turn_limit = 0;         ///< A thread that runs more loop turns fails the run; 0 is no limit.
  /// For Device::compile: the name in messages. Its extension chooses the language, and imports are relative to it.
  std::string file_name = "kernel.js";
  /// Reads imports. Without one, Device::load reads them from disk and Device::compile follows none.
  Resolver resolver{};
  std::optional<Tune> tune{};       ///< By default, the device's.
  int capacity = default_capacity;  ///< The room in an array that grows, where the kernel's text sets no bound.
  bool trap_nan = false;            ///< The operation that makes a NaN fails the run.
  /// Like `result`, which they override, for the outputs of these names. In a pipeline, they reach every kernel.
  std::map<std::string, Element> results{};
};

struct RunOptions {
  /// Overrides a kernel's `output`. In a pipeline, it gives each kernel the sizes that the script does not.
  Grid grid{};
  /// Runs only these threads, with `this.thread` and `Math.random()` as in the whole. Results have its shape.
  std::optional<GridRegion> region{};
  /// "result" is one value, of no axes; for argmin and argmax, the winning thread's i32 coordinates, x first.
  std::optional<Reduce> reduce{};
  /// Existing arrays to receive the outputs of these names. They may be arguments of the same run.
  std::vector<Outputs::Named> into{};
  /// Replaces the count of earlier runs that `Math.random()` depends on, so that the regions of one grid agree.
  std::optional<std::uint32_t> run_number{};
  /// The grids of single kernels, by name. Each overrides that kernel's `output`, and `grid`.
  std::map<std::string, Grid> grids{};
  /// The scalar parameters whose values will change from run to run, so that no shader is tuned for just this one.
  std::vector<std::string> varying{};
  /// Arrays for `this.constants` in this run alone. They hide the kernel's own. Not for a pipeline.
  std::map<std::string, Argument> constants{};
};

/// What a kernel's text shows about a parameter. All of a pipeline's appear as scalars, and take anything.
struct Parameter {
  std::string name;
  int rank = 0;  ///< The axes that it is indexed on; 0 for a scalar.
  bool has_default = false;
};

/// One shader that was made for a Kernel.
struct Build {
  std::string kernel;               ///< The kernel's name.
  std::string shader;               ///< Its text; empty where the entry only says which shader stays.
  std::string schedule;             ///< The optimiser's schedule in words; empty for one cell per invocation.
  std::vector<Diagnostic> remarks;  ///< What the optimiser did, or why not.
  double transpile_ms = 0;
  double driver_ms = 0;
  bool from_disk = false;  ///< The driver's binary was in the cache.
};

/// A handle: copies share their shaders and their count of runs. Any thread may use one. A shader is compiled when
/// arguments of new types first come, so a run may throw CompileError.
class Kernel {
 public:
  /// No kernel. Any call but the test for one throws ArgumentError.
  Kernel() = default;
  explicit operator bool() const { return state_ != nullptr; }

  /// Queues a run, and returns its one result. A kernel that only changes arguments gives the first of them.
  template <class... Ts>
  Array operator()(const Grid& grid, const Ts&... arguments) const {
    return call(Arguments::of(arguments...), grid);
  }

  /// The same, on the default grid.
  template <class... Ts>
  requires(std::is_constructible_v<Argument, Ts>&&...) Array operator()(const Ts&... arguments) const {
    return call(Arguments::of(arguments...), {});
  }

  /// Queues a run. Atomics change their arrays in place, so the outputs may be of no interest.
  Outputs run(const Arguments& arguments = {}, const RunOptions& options = {}) const;  // NOLINT(*-nodiscard)

  /// Compiles all that such a run would come to use, the tuned shader included, and waits. It may run the kernel on
  /// these arguments to time it, but no array is changed.
  void prepare(const Arguments& arguments = {}, const RunOptions& options = {}) const;

  /// Compiles a kernel's plain shader for these types and this many grid axes, before any array exists.
  void prepare_for(const std::vector<ParameterType>& types, int grid_rank) const;

  [[nodiscard]] Device device() const;
  /// Its name, its place, whether it is a pipeline, and the script's `output`.
  [[nodiscard]] const Entry& entry() const;
  [[nodiscard]] std::vector<Parameter> parameters() const;
  /// The grid of a run that gives none. Throws ArgumentError, or CompileError if the script computes it at run time.
  [[nodiscard]] Grid default_grid(const Arguments& arguments = {}) const;
  /// How often each kernel of the script has run, which `Math.random()` depends on. A program that saves these can go
  /// on later with the same random numbers.
  [[nodiscard]] std::vector<std::uint32_t> run_counts() const;
  /// Throws ArgumentError if they are another script's.
  void set_run_counts(const std::vector<std::uint32_t>& counts) const;
  /// The shaders made so far, oldest first; at most the latest 256.
  [[nodiscard]] std::vector<Build> builds() const;

 private:
  friend class Device;
  [[nodiscard]] Array call(const Arguments& arguments, const Grid& grid) const;

  std::shared_ptr<runtime::KernelState> state_;
};

}  // namespace kernelc
