#include "job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "console.hpp"
#include "elements.hpp"
#include "inputs.hpp"

namespace kernelc::command {
namespace {

/// The flag that gives each argument its first value must name a parameter, and none may be left out.
void check_arguments(const Entry& entry, const Options& options) {
  std::vector<std::string> given;
  const auto give = [&](const std::string& name, const std::string& flag) {
    require_parameter({entry}, name, flag);
    given.push_back(name);
  };
  for (const Assignment& argument : options.arguments) give(argument.name, "--arg");
  if (!options.stepping.counter.empty()) give(options.stepping.counter, "--counter");
  if (options.sweep) give(options.sweep->name, "--sweep");
  for (const Assignment& feed : options.stepping.feeds) require_parameter({entry}, feed.name, "--feed");
  for (std::size_t i = 0; i < entry.required_parameters; ++i) {
    const std::string& name = entry.parameters[i];
    if (std::ranges::find(given, name) != given.end()) continue;
    throw Error(
        fmt::format("{} needs a value for '{}'\nhelp: give it with --arg {}=VALUE", call_form(entry), name, name));
  }
  if (options.sweep && options.stepping.every > 0) throw UsageError("--every cannot be used with --sweep");
  if (options.reduce && options.stepping.every > 0 && !options.stepping.feeds.empty()) {
    throw UsageError("--every cannot be used with both --feed and --reduce, which reduces only the last step");
  }
}

Device open_device(const Options& options) {
  DeviceOptions wanted{.backend = options.backend,
                       .device = options.device,
                       .gl = options.gl,
                       .rgba8 = options.rgba8,
                       .tune = options.tune.value_or(Tune::automatic)};
  wanted.on_diagnostic = [explain = options.explain](const Diagnostic& diagnostic) {
    if (explain || diagnostic.severity != Severity::remark) say(diagnostic);
  };
  if (options.command == Command::run && options.stepping.steps == 1 && !options.sweep)
    wanted.on_progress = show_progress;
  Device device = options.open_device(wanted);
  if (device.info().software && !options.device) {
    say(fmt::format("note: no GPU was found, so this runs on a software renderer: {}\n", device.info().name));
  }
  return device;
}

/// Says when to wait for the device, about ten times a second: often enough for the progress bar and for a fault to
/// stop the job, and too seldom to slow it.
class Pace {
 public:
  bool is_due(std::int64_t step) {
    if (step < next_) return false;
    const auto now = Clock::now();
    if (now - last_ < std::chrono::milliseconds(50)) stride_ *= 2;
    last_ = now;
    next_ = step + stride_;
    return true;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
  std::int64_t stride_ = 4;
  std::int64_t next_ = 4;
};

}  // namespace

/// All that comes from files, which is read before the device is opened, so that a mistake is reported at once.
struct Job::Loaded {
  Script script;
  KernelOptions kernel;
  std::vector<std::pair<std::string, Value>> arguments;
};

Job::Loaded Job::load(const Options& options, const Script& script) {
  Loaded loaded{script,
                {.kernel = options.kernel,
                 .precision = options.precision,
                 .bounds = options.bounds,
                 .result = options.result,
                 .seed = options.seed,
                 .turn_limit = options.turn_limit}};
  check_arguments(loaded.script.find(options.kernel), options);
  for (const Assignment& given : options.constants) {
    std::visit([&](const auto& value) { loaded.kernel.constants[given.name] = value; }, load_constant(given, options));
  }
  for (const Assignment& given : options.arguments) {
    loaded.arguments.emplace_back(given.name, load_argument(given, options));
  }
  return loaded;
}

Job::Job(const Options& options, const Script& script) : Job(options, load(options, script)) {}

Job::Job(const Options& options, Loaded&& loaded)
    : options_(options), device_(open_device(options)), kernel_(device_.compile(loaded.script, loaded.kernel)) {
  for (auto& [name, value] : loaded.arguments) {
    const auto* array = std::get_if<HostArray>(&value);
    arguments_.set(name, array != nullptr ? device_.upload(*array) : to_argument(std::get<Constant>(value)));
    value = {};  // The host's copy is not needed again.
  }
}

Arguments Job::first_arguments(std::int64_t sweep_index) const {
  Arguments arguments = arguments_;
  if (!options_.stepping.counter.empty()) arguments.set(options_.stepping.counter, 0);
  if (!options_.sweep) return arguments;
  // Atomics change integer arrays in place, and each value of the sweep starts afresh.
  for (auto& [name, argument] : arguments.named) {
    const Array& array = argument.array();
    if (array && array.shape().size() == 1 && info(array.element()).is_integer) argument = array.copy();
  }
  arguments.set(options_.sweep->name, Argument::number(options_.sweep->at(sweep_index)));
  return arguments;
}

/// A step whose result the next one takes keeps all its cells.
RunOptions Job::options_for_step(std::int64_t number) const {
  const bool is_fed_on = !options_.stepping.feeds.empty() && number < options_.stepping.steps;
  RunOptions run{.reduce = is_fed_on ? std::nullopt : options_.reduce};
  for (const auto& [kernel, size] : options_.sizes) (kernel.empty() ? run.grid : run.grids[kernel]) = Grid(size);
  return run;
}

void Job::prepare() const { kernel_.prepare(first_arguments(0), options_for_step(1)); }

/// Each argument that is fed, with the name of its output.
std::vector<Assignment> Job::feeds(const Outputs& outputs) const {
  std::vector<Assignment> feeds = options_.stepping.feeds;
  for (Assignment& feed : feeds) {
    if (feed.text.empty() && outputs.find("result") != nullptr) feed.text = "result";
    if (feed.text.empty()) feed.text = outputs.size() == 1 ? outputs.begin()->first : feed.name;
  }
  for (const std::string& name : kernel_.entry().parameters) {
    if (outputs.find(name) != nullptr && std::ranges::count(feeds, name, &Assignment::name) == 0) {
      feeds.push_back({name, name});
    }
  }
  return feeds;
}

/// An argument that Atomics changed, or that a pipeline hands back, keeps its type. So do the coordinates of a winner.
Answer Job::answer(const Outputs& outputs, const Arguments& arguments) const {
  Answer answer{outputs};
  const bool is_position = options_.reduce == Reduce::argmin || options_.reduce == Reduce::argmax;
  if (options_.result || options_.precision == Precision::double_ || is_position) return answer;
  for (const Outputs::Named& output : outputs) {
    const auto is_it = [&](const Arguments::Named& argument) { return argument.second.array() == output.second; };
    if (std::ranges::none_of(arguments.named, is_it)) answer.untyped.insert(output.first);
  }
  return answer;
}

Answer Job::simulate(Results& results, std::int64_t sweep_index) const {
  const Stepping& stepping = options_.stepping;
  const bool shows_progress = options_.command == Command::run;
  const auto all_steps = static_cast<double>(stepping.steps * (options_.sweep ? options_.sweep->count : 1));
  Arguments arguments = first_arguments(sweep_index);
  std::vector<Assignment> fed;
  Pace pace;
  for (std::int64_t done = 1;; ++done) {
    const RunOptions run_options = options_for_step(done);
    const Outputs outputs = kernel_.run(arguments, run_options);
    const bool is_last = done == stepping.steps;
    if (done == 1 && run_options.reduce == options_.reduce) results.check(outputs);
    if (stepping.every > 0 && (done % stepping.every == 0 || is_last))
      results.snapshot(answer(outputs, arguments), done);
    if (is_last) return answer(outputs, arguments);

    if (done == 1) fed = feeds(outputs);
    if (done == 1 && sweep_index == 0 && fed.empty() && shows_progress) {
      say("warning: no step uses the one before it\nhelp: name the argument that takes the result, with --feed\n");
    }
    for (const Assignment& feed : fed) arguments.set(feed.name, outputs[feed.text]);
    if (!stepping.counter.empty()) arguments.set(stepping.counter, done);
    if (pace.is_due(done)) {
      device_.wait();
      if (shows_progress) show_progress(static_cast<double>(sweep_index * stepping.steps + done) / all_steps);
    }
  }
}

NamedArrays Job::sweep(Results& results) const {
  const std::int64_t count = options_.sweep.value().count;
  NamedArrays stacks;
  Answer running = simulate(results, 0);
  for (std::int64_t index = 0; index < count; ++index) {
    const NamedArrays layers = results.download(running.outputs);
    if (index + 1 < count) running = simulate(results, index + 1);  // It runs while this layer is copied.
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

}  // namespace kernelc::command
