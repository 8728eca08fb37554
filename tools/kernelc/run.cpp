// `kernelc run`, and the runs that `kernelc bench` times.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "inputs.hpp"
#include "process.hpp"
#include "results.hpp"

namespace kernelc::command {
namespace {

/// The flag that gives each argument its first value must name a parameter, and none may be left out.
void check_arguments(const Entry& entry, const Options& options) {
  std::set<std::string> given;
  const auto give = [&](const std::string& name, const std::string& flag) {
    require_parameter({entry}, name, flag);
    given.insert(name);
  };
  for (const Assignment& argument : options.arguments) give(argument.name, "--arg");
  if (!options.stepping.counter.empty()) give(options.stepping.counter, "--counter");
  if (options.sweep) give(options.sweep->name, "--sweep");
  for (const Feed& feed : options.stepping.feeds) require_parameter({entry}, feed.argument, "--feed");
  for (std::size_t i = 0; i < entry.required_parameters; ++i) {
    const std::string& name = entry.parameters[i];
    if (given.contains(name)) continue;
    throw Error(fmt::format("{0} needs a value for '{1}'\nhelp: give it with --arg {1}=VALUE", call_form(entry), name));
  }
  if (options.sweep && options.stepping.every > 0) throw UsageError("--every cannot be used with --sweep");
  if (options.run.reduce && options.stepping.every > 0 && !options.stepping.feeds.empty()) {
    throw UsageError("--every cannot be used with both --feed and --reduce, which reduces only the last step");
  }
}

Device open_device(const Options& options) {
  DeviceOptions wanted = options.device;
  wanted.tune = options.tune.value_or(Tune::automatic);
  wanted.on_diagnostic = [explain = options.explain](const Diagnostic& diagnostic) {
    if (explain || diagnostic.severity != Severity::remark) say(diagnostic);
  };
  wanted.on_log = [](const std::string& line) { say(line + "\n"); };
  if (options.command == run_command && options.stepping.steps == 1 && !options.sweep)
    wanted.on_progress = show_progress;
  Device device = options.open_device(wanted);
  if (device.info().software && !wanted.device) {
    say(fmt::format("note: no GPU was found, so this runs on a software renderer: {}\n", device.info().name));
  }
  return device;
}

double swept_value(const Sweep& sweep, std::int64_t index) {
  if (index == 0) return sweep.first;
  if (index == sweep.count - 1) return sweep.last;
  // Multiplying first keeps whole values whole.
  return sweep.first + (sweep.last - sweep.first) * static_cast<double>(index) / static_cast<double>(sweep.count - 1);
}

/// A kernel on a device with its arguments resident: what `run` runs and `bench` times.
class Simulation {
 public:
  /// Every file is read before the device is opened, so that a mistake is reported at once.
  Simulation(const Options& options, const Script& script, Results& results) : options_(options), results_(results) {
    check_arguments(script.find(options.kernel.kernel), options);
    KernelOptions wanted = options.kernel;
    for (const Assignment& given : options.constants)
      wanted.constants[given.name].value = load_data(given, options, true);
    std::map<std::string, Data> loaded;
    for (const Assignment& given : options.arguments) loaded[given.name] = load_data(given, options, false);

    const Device device = open_device(options);
    kernel_ = device.compile(script, wanted);
    for (auto& [name, data] : loaded) {
      const auto* array = std::get_if<HostArray>(&data);
      arguments_.set(name, array != nullptr ? device.upload(*array)
                                            : device.upload_data(std::get<Constant>(data), wanted.precision));
      data = {};  // The host's copy is not needed again.
    }
  }
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  /// After an error, work may be queued that nobody wants.
  ~Simulation() { kernel_.device().cancel(); }

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  void wait() const { kernel_.device().wait(); }
  void prepare() const { prepare_steps(kernel_, first_arguments(0), options_.stepping, options_.run); }

  /// Queues all the steps, and their snapshots, for one value of the sweep.
  [[nodiscard]] Answer run(std::int64_t sweep_index = 0) const {
    const Arguments arguments = first_arguments(sweep_index);
    Stepping stepping = options_.stepping;
    stepping.on_snapshot = [&](std::int64_t done, const Outputs& outputs) {
      results_.snapshot(answer(outputs, arguments), done);
    };
    if (sweep_index == 0) stepping.on_first_step = [&](const Outputs& outputs) { check_first_step(outputs); };
    if (options_.command == run_command) {
      const auto all_steps = static_cast<double>(stepping.steps * (options_.sweep ? options_.sweep->count : 1));
      stepping.on_progress = [all_steps, before = sweep_index * stepping.steps](std::int64_t done) {
        show_progress(static_cast<double>(before + done) / all_steps);
      };
    }
    return answer(run_steps(kernel_, arguments, stepping, options_.run), arguments);
  }

 private:
  [[nodiscard]] Arguments first_arguments(std::int64_t sweep_index) const {
    Arguments arguments = arguments_;
    if (!options_.sweep) return arguments;
    // Atomics change integer arrays in place, and each value of the sweep starts afresh.
    for (auto& [name, argument] : arguments.named) {
      const Array& array = argument.array();
      if (array && array.shape().size() == 1 && info(array.element()).is_integer) argument = array.copy();
    }
    arguments.set(options_.sweep->name, Argument::number(swept_value(*options_.sweep, sweep_index)));
    return arguments;
  }

  void check_first_step(const Outputs& outputs) const {
    const bool repeats = options_.stepping.steps > 1;
    const bool has_feeds = !options_.stepping.feeds.empty();
    const bool is_reduced_later = options_.run.reduce && repeats && has_feeds;
    if (!is_reduced_later) results_.check(outputs);
    if (!repeats || has_feeds || options_.command != run_command) return;
    if (std::ranges::none_of(kernel_.entry().parameters, [&](const auto& name) { return outputs.find(name); }))
      say("warning: no step uses the one before it\nhelp: name the argument that takes the result, with --feed\n");
  }

  /// An argument that Atomics changed, or that a pipeline hands back, keeps its type. So do a winner's coordinates.
  [[nodiscard]] Answer answer(const Outputs& outputs, const Arguments& arguments) const {
    Answer answer{outputs};
    const bool is_position = options_.run.reduce == Reduce::argmin || options_.run.reduce == Reduce::argmax;
    if (options_.kernel.result || options_.kernel.precision == Precision::double_ || is_position) return answer;
    for (const Outputs::Named& output : outputs) {
      const auto is_it = [&](const Arguments::Named& argument) { return argument.second.array() == output.second; };
      if (std::ranges::none_of(arguments.named, is_it)) answer.untyped.insert(output.first);
    }
    return answer;
  }

  const Options& options_;
  Results& results_;
  Kernel kernel_;
  Arguments arguments_;
};

HostArray as_doubles(const HostArray& array, std::size_t count) {
  if (array.element() == Element::f64) return array;
  HostArray doubles(Element::f64, array.shape());
  for (std::size_t i = 0; i < count; ++i) doubles.set(i, array.get(i));
  return doubles;
}

/// Puts a layer at `index` on the stack's first axis, and widens the stack if their element types differ.
void put_layer(HostArray layer, HostArray& stack, std::int64_t index) {
  const bool is_colour = layer.element() == Element::unorm8;
  if (layer.shape() != Shape(stack.shape().begin() + 1, stack.shape().end()) ||
      is_colour != (stack.element() == Element::unorm8)) {
    throw Error("--sweep cannot stack results whose shapes differ, or colours with numbers");
  }
  if (layer.element() != stack.element()) {  // Doubles hold the values of every other type.
    stack = as_doubles(stack, index * layer.size());
    layer = as_doubles(layer, layer.size());
  }
  std::ranges::copy(layer.bytes(), stack.bytes().subspan(index * layer.bytes().size()).begin());
}

/// Runs for every value of the sweep, and stacks what `results` wants.
NamedArrays run_sweep(const Simulation& simulation, const Results& results, std::int64_t count) {
  NamedArrays stacks;
  Answer running = simulation.run(0);
  for (std::int64_t index = 0; index < count; ++index) {
    const NamedArrays layers = results.download({running.outputs});
    if (index + 1 < count) running = simulation.run(index + 1);  // It runs while this layer is copied.
    for (std::size_t i = 0; i < layers.size(); ++i) {
      const auto& [name, layer] = layers[i];
      Shape shape = layer.shape();
      shape.insert(shape.begin(), count);
      if (index == 0) stacks.emplace_back(name, HostArray(layer.element(), shape));
      put_layer(layer, stacks.at(i).second, index);
    }
    show_progress(static_cast<double>(index + 1) / static_cast<double>(count));
  }
  return narrowed(stacks, running.untyped);
}

template <class Work>
double milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int run_command(const Options& options) {
  const Sources sources = load_sources(options);
  Results results(options, sources.files);
  const Simulation simulation(options, sources.script, results);
  if (options.explain) simulation.prepare();
  const NamedArrays arrays =
      options.sweep ? run_sweep(simulation, results, options.sweep->count) : results.download(simulation.run());
  simulation.wait();  // An earlier step may have failed, even where the last did not read its result.
  results.finish_snapshots();
  show_progress(1);
  results.write(arrays);
  return 0;
}

Timings time_runs(const Options& options) {
  if (options.sweep) throw UsageError("bench times one set of arguments, and takes no --sweep");
  const Sources sources = load_sources(options);
  Results results(options, sources.files);
  const Simulation simulation(options, sources.script, results);
  simulation.wait();
  const double compile_ms = milliseconds([&] { simulation.prepare(); });

  // Snapshots are downloaded within the time, and may be written after it.
  Answer last;
  const auto time = [&](std::size_t runs) {
    // Dropping the last result lets the next one have its memory. Fresh memory can take as long as hundreds of runs.
    last = {};
    const double elapsed = milliseconds([&] {
      for (std::size_t run = 1; run < runs; ++run) static_cast<void>(simulation.run());
      last = simulation.run();
      simulation.wait();
    });
    results.finish_snapshots();
    return elapsed;
  };

  // The first run gives the result, before atomics or random draws have had a second turn.
  double warmup_ms = options.warmup_seconds * 1000 - time(1);
  const NamedArrays arrays = options.outputs.empty() ? NamedArrays{} : results.download(last);
  while (warmup_ms > 0) warmup_ms -= milliseconds([&] { time(1); });

  std::vector<double> times;
  double left_ms = options.timing_seconds * 1000;
  while (left_ms > 0 || times.empty()) left_ms -= milliseconds([&] { times.push_back(time(1)); });
  std::ranges::sort(times);
  const std::size_t batch = std::min<std::size_t>(times.size() / 4, 10000);
  const double queued_ms = batch > 1 ? time(batch) / static_cast<double>(batch) : times[times.size() / 2];
  if (!options.outputs.empty()) results.write(arrays);
  return {simulation.kernel().device().info(), compile_ms, times, queued_ms, simulation.kernel().builds()};
}

}  // namespace kernelc::command
