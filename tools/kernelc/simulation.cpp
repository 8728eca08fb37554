#include "simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "nan_watch.hpp"
#include "process.hpp"
#include "world.hpp"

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
}

Device open_device(const Options& options) {
  DeviceOptions wanted = options.device;
  wanted.tune = options.tune.value_or(Tune::automatic);
  wanted.on_diagnostic = [explain = options.explain](const Diagnostic& diagnostic) {
    if (explain || diagnostic.severity != Severity::remark) say(diagnostic);
  };
  wanted.on_log = log_line;
  wanted.ranks = world_ranks();
  if (options.uses_all_gpus) wanted.devices = all_gpus(wanted.backend);
  if (options.command == run_command && options.stepping.steps == 1 && !options.sweep)
    wanted.on_progress = show_progress;
  Device device = options.open_device(wanted);
  if (device.info().software && options.device.devices.empty()) {
    say(fmt::format("note: no GPU was found, so this runs on a software renderer: {}\n", device.info().name));
  }
  return device;
}

/// The kernel's own shader reduces its cells without storing them, so it can when nothing else needs them.
bool can_fuse_reduction(const Usage& usage, const Options& options) {
  return usage.returns_one_number && options.stepping.every == 0 && !options.stop_on_nan &&
         options.checkpoint_folder.empty() && (options.stepping.steps == 1 || usage.outputs.front() == "result");
}

bool is_argument(const Array& array, const Arguments& arguments) {
  return std::ranges::any_of(arguments.named,
                             [&](const Arguments::Named& named) { return named.second.array() == array; });
}

}  // namespace

Simulation::Simulation(const Options& options, const Sources& sources, Results& results)
    : options_(options), results_(results), stepping_(options.stepping), run_options_(options.run) {
  const Script& script = sources.script;
  const Entry& entry = script.find(options.kernel.kernel);
  check_arguments(entry, options);
  if (!options.checkpoint_folder.empty()) checkpoints_.emplace(options, sources);
  LoadedData data;
  for (const Assignment& given : options.constants) data.load(given, options, true);
  for (const Assignment& given : options.arguments) data.load(given, options, false);
  if (entry.kind == Entry::Kind::kernel && (options.sweep || checkpoints_ || !options.reductions.empty()))
    usage_ = usage_with(script, entry, data, options);
  if (usage_ && can_fuse_reduction(*usage_, options)) run_options_.reduce = fused_reduction(options);

  KernelOptions wanted = options.kernel;
  if (entry.kind == Entry::Kind::pipeline) wanted.results.clear();  // They name its own outputs, and not its kernels'.
  for (const auto& [name, value] : data.constants) wanted.constants[name] = as_constant(value);
  wanted.constant_headers = data.headers;
  const Device device = open_device(options);
  kernel_ = device.compile(script, wanted);
  if (!options.reductions.empty() && !run_options_.reduce) reducer_.emplace(options, device);
  for (auto& [name, value] : data.arguments) {
    arguments_.set(name, upload(value, device, wanted.precision));
    value = {};  // The host's copy is not needed again.
  }
  resumed_ = arguments_;
  if (!checkpoints_ || checkpoints_->steps_done() == 0) return;
  results.resume_series(checkpoints_->restore(kernel_, resumed_));
  stepping_.first_step = checkpoints_->steps_done();
  say(fmt::format("note: going on from the checkpoint in {}, after {} steps\n", options.checkpoint_folder,
                  stepping_.first_step));
}

void Simulation::wait() const {
  kernel_.device().wait();
  show_logs();
}

/// A run that goes on from a checkpoint does not write the snapshots before it, so those come first.
void Simulation::save_checkpoint(std::int64_t steps_done, const Arguments& next) const {
  results_.finish_snapshots();
  wait();
  checkpoints_->save(
      steps_done, kernel_, arguments_, next, [&](const std::string& name) { return may_change(name); },
      results_.series_so_far(steps_done));
}

Answer Simulation::run(std::int64_t sweep_index) {
  const Arguments arguments = first_arguments(sweep_index);
  const std::optional<Sweep>& sweep = options_.sweep;
  NanWatch watch(sweep ? fmt::format(" with {} = {}", sweep->name, sweep->value(sweep_index)) : "");
  const auto watched_answer = [&](const Outputs& outputs) {
    Answer watched = answer(outputs, arguments);
    if (options_.stop_on_nan) watched.verdict = watch.verdict();
    return watched;
  };

  Stepping stepping = stepping_;
  stepping.on_fed = [&](std::int64_t done, const Arguments& next) {
    if (!checkpoints_ || !checkpoints_->is_due(done)) return;
    watch.verdict()();
    save_checkpoint(done, next);
  };
  if (options_.stop_on_nan)
    stepping.on_step = [&](std::int64_t done, const Outputs& outputs) { watch.add(done, outputs); };
  stepping.on_snapshot = [&](std::int64_t done, const Outputs& outputs) {
    results_.snapshot(watched_answer(outputs), done);
  };
  if (!std::exchange(has_run_, true))
    stepping.on_first_step = [&](const Outputs& outputs) { check_first_step(outputs, arguments); };
  if (options_.command == run_command) {
    const auto all_steps = static_cast<double>(stepping.steps * (sweep ? sweep->count : 1));
    stepping.on_progress = [this, all_steps, before = sweep_index * stepping.steps](std::int64_t done) {
      results_.take_rows();
      show_progress(static_cast<double>(before + done) / all_steps);
    };
  }
  return watched_answer(run_steps(kernel_, arguments, stepping, run_options_));
}

/// A pipeline may pass any argument to a kernel that changes it.
bool Simulation::may_change(const std::string& parameter) const {
  const std::vector<std::string>& names = kernel_.entry().parameters;
  return !usage_ || std::ranges::count(usage_->changed, std::ranges::find(names, parameter) - names.begin()) != 0;
}

Arguments Simulation::first_arguments(std::int64_t sweep_index) const {
  Arguments arguments = resumed_;
  if (!options_.sweep) return arguments;
  // Each value of the sweep starts afresh.
  for (auto& [name, argument] : arguments.named) {
    if (may_change(name)) argument = argument.copy();
  }
  arguments.set(options_.sweep->name, Argument::number(options_.sweep->value(sweep_index)));
  return arguments;
}

Shape Simulation::grid(const Arguments& arguments) const {
  Shape given = given_grid(kernel_.entry(), options_);
  if (!given.empty()) return given;
  const Grid usual = kernel_.default_grid(arguments);
  return {usual.sizes().begin(), usual.sizes().end()};
}

std::optional<int> Simulation::grid_rank(const Arguments& arguments) const {
  return is_pipeline() ? std::nullopt : std::optional(static_cast<int>(grid(arguments).size()));
}

void Simulation::check_first_step(const Outputs& outputs, const Arguments& arguments) const {
  for (const auto& [name, type] : options_.kernel.results) {
    if (outputs.find(name) != nullptr || (usage_ && std::ranges::count(usage_->outputs, name) != 0)) continue;
    throw UsageError(
        fmt::format("--result-type names the output '{}', but the outputs are: {}", name, names_of(outputs.arrays)));
  }
  const bool repeats = options_.stepping.steps > 1;
  const bool has_feeds = !options_.stepping.feeds.empty();
  const bool is_reduced_later = run_options_.reduce && repeats && has_feeds;
  if (!is_reduced_later) results_.check(answer(outputs, arguments).outputs, grid_rank(arguments));
  if (!repeats || has_feeds || options_.command != run_command) return;
  if (std::ranges::any_of(kernel_.entry().parameters, [&](const auto& name) { return outputs.find(name); })) return;
  // What a pipeline changes in its arguments is not among its outputs.
  const auto is_array = [](const Arguments::Named& named) { return static_cast<bool>(named.second.array()); };
  if (is_pipeline() && std::ranges::any_of(arguments.named, is_array)) {
    say("note: no result feeds an argument, so a step sees only what earlier ones changed in place\n");
  } else {
    say("warning: no step uses the one before it\nhelp: name the argument that takes the result, with --feed\n");
  }
}

Answer Simulation::answer(const Outputs& outputs, const Arguments& arguments) const {
  const KernelOptions& asked = options_.kernel;
  Answer answer{outputs};
  if (reducer_) {
    std::set<std::string> changed;
    for (const auto& [name, array] : outputs) {
      // A changed argument is named as its parameter is, or as a field of one.
      const bool is_given = std::ranges::count(kernel_.entry().parameters, name.substr(0, name.find('.'))) != 0;
      if (is_given && usage_ && std::ranges::count(usage_->outputs, name) == 0) changed.insert(name);
    }
    answer.outputs = reducer_->reduce(outputs, grid_rank(arguments), changed);
  } else if (run_options_.reduce && options_.reductions.front().statistic == Statistic::mean) {
    answer.cells = 1;
    for (const std::int64_t size : grid(arguments)) answer.cells *= static_cast<double>(size);
  }

  const auto gives_position = [&](const std::string& name) {
    return std::ranges::any_of(options_.reductions, [&](const Reduction& reduction) {
      return is_position(reduction.statistic) && (reduction.output.empty() || reduction.name == name);
    });
  };
  for (const auto& [name, array] : answer.outputs) {
    if (const auto own = asked.results.find(name); own != asked.results.end()) {
      const bool is_reduced =
          run_options_.reduce ? name == "result" : outputs.find(name) == nullptr || outputs[name] != array;
      if (!is_reduced && array.element() != own->second) answer.conversions.insert(*own);
      continue;
    }
    // An argument that was changed, or that a pipeline hands back, keeps its type. So do a winner's coordinates.
    const bool has_type = asked.result || asked.precision == Precision::double_ || is_argument(array, arguments);
    if (!has_type && !gives_position(name)) answer.untyped.insert(name);
  }
  return answer;
}

}  // namespace kernelc::command
