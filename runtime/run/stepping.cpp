#include "kernelc/stepping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "kernelc/device.hpp"
#include "kernelc/errors.hpp"

namespace kernelc {
namespace {

void check_stepping(const Entry& entry, const Stepping& stepping) {
  if (stepping.steps < 1 || stepping.every < 0) throw ArgumentError("steps must be 1 or more, and every 0 or more");
  if (stepping.first_step < 0 || stepping.first_step >= stepping.steps)
    throw ArgumentError(fmt::format("there is no step {} among {}", stepping.first_step, stepping.steps));
  std::set<std::string> names{stepping.counter};
  for (const auto& [name, output] : stepping.feeds) {
    if (std::ranges::count(entry.parameters, name) == 0)
      throw ArgumentError(fmt::format("{} has no parameter '{}' to feed", call_form(entry), name));
    if (!names.insert(name).second) throw ArgumentError(fmt::format("'{}' is fed or counted twice", name));
  }
}

/// Finds an argument, whether it was given by position or by name. If it was not given, the result is an absent one.
const Argument& argument_named(const Arguments& arguments, const Entry& entry, const std::string& name) {
  static const Argument absent;
  const auto position = std::ranges::find(entry.parameters, name) - entry.parameters.begin();
  if (position < std::ssize(arguments.positional)) return arguments.positional[position];
  const auto found = std::ranges::find(arguments.named, name, &Arguments::Named::first);
  return found != arguments.named.end() ? found->second : absent;
}

/// Replaces an argument, whether it was given by position or by name.
void replace_argument(Arguments& arguments, const Entry& entry, const std::string& name, Argument value) {
  const auto position = std::ranges::find(entry.parameters, name) - entry.parameters.begin();
  if (position >= std::ssize(arguments.positional)) return arguments.set(name, std::move(value));
  arguments.positional[position] = std::move(value);
}

/// The kernel may change an argument, and the caller's must stay as they are.
void copy_arrays(Arguments& arguments) {
  for (Argument& argument : arguments.positional) argument = argument.copy();
  for (auto& named : arguments.named) named.second = named.second.copy();
}

/// The caller's feeds with their outputs named, and those that the outputs' names imply.
std::vector<Feed> all_feeds(std::vector<Feed> feeds, const Entry& entry, const Outputs& outputs) {
  for (Feed& feed : feeds) {
    if (feed.output.empty() && outputs.find("result") != nullptr) feed.output = "result";
    if (feed.output.empty()) feed.output = outputs.size() == 1 ? outputs.begin()->first : feed.argument;
  }
  for (const std::string& name : entry.parameters) {
    if (outputs.find(name) != nullptr && std::ranges::count(feeds, name, &Feed::argument) == 0)
      feeds.push_back({name, name});
  }
  return feeds;
}

void feed_arguments(Arguments& arguments, const Entry& entry, const std::vector<Feed>& feeds, const Outputs& outputs) {
  for (const Feed& feed : feeds) {
    // An output that is an argument was changed in place, and cannot be a second argument too.
    const Array& array = outputs[feed.output];
    const bool is_shared =
        feed.argument != feed.output && argument_named(arguments, entry, feed.output).array() == array;
    const Argument next(is_shared ? array.copy() : array);
    replace_argument(arguments, entry, feed.argument,
                     next.in_place_of(argument_named(arguments, entry, feed.argument)));
  }
}

/// A step whose result the next one takes keeps all its cells.
RunOptions options_of_step(RunOptions options, const Stepping& stepping, std::int64_t step) {
  if (!stepping.feeds.empty() && step + 1 < stepping.steps) options.reduce.reset();
  if (options.run_number) *options.run_number += static_cast<std::uint32_t>(step);
  if (!stepping.counter.empty()) options.varying.push_back(stepping.counter);
  return options;
}

}  // namespace

Outputs run_steps(const Kernel& kernel, Arguments arguments, const Stepping& stepping, const RunOptions& options) {
  const Entry& entry = kernel.entry();
  check_stepping(entry, stepping);
  std::vector<Feed> feeds;
  // It waits for the device often enough to show progress and to meet a fault, and too seldom to slow it.
  std::int64_t stride = 4;
  auto last_wait = std::chrono::steady_clock::now();
  for (std::int64_t step = stepping.first_step;; ++step) {
    if (!stepping.counter.empty()) replace_argument(arguments, entry, stepping.counter, step);
    Outputs outputs = kernel.run(arguments, options_of_step(options, stepping, step));
    const std::int64_t done = step + 1;
    const bool is_last = done == stepping.steps;
    if (step == stepping.first_step && stepping.on_first_step) stepping.on_first_step(outputs);
    if (stepping.on_step) stepping.on_step(done, outputs);
    if (stepping.on_snapshot && stepping.every > 0 && (done % stepping.every == 0 || is_last))
      stepping.on_snapshot(done, outputs);
    if (is_last) return outputs;

    if (step == stepping.first_step) feeds = all_feeds(stepping.feeds, entry, outputs);
    feed_arguments(arguments, entry, feeds, outputs);
    if (stepping.on_fed) stepping.on_fed(done, arguments);
    if (done % stride != 0) continue;
    kernel.device().wait();
    if (stepping.on_progress) stepping.on_progress(done);
    const auto now = std::chrono::steady_clock::now();
    if (now - std::exchange(last_wait, now) < std::chrono::milliseconds(50)) stride *= 2;
  }
}

void prepare_steps(const Kernel& kernel, Arguments arguments, const Stepping& stepping, const RunOptions& options) {
  const Entry& entry = kernel.entry();
  check_stepping(entry, stepping);
  if (!stepping.counter.empty()) replace_argument(arguments, entry, stepping.counter, stepping.first_step);
  // A counted step 0 often only sets the state up, so the schedules are timed on what it leaves for step 1.
  const bool runs_first_step =
      !stepping.counter.empty() && stepping.first_step == 0 && stepping.steps > 1 && options.into.empty();
  if (runs_first_step) {
    copy_arrays(arguments);
    RunOptions first = options_of_step(options, stepping, 0);
    // A run with a number of its own is not counted, so the real steps draw the same random numbers as without it.
    first.run_number = first.run_number.value_or(0);
    const Outputs outputs = kernel.run(arguments, first);
    kernel.device().wait();
    feed_arguments(arguments, entry, all_feeds(stepping.feeds, entry, outputs), outputs);
    replace_argument(arguments, entry, stepping.counter, 1);
  }
  kernel.prepare(arguments, options_of_step(options, stepping, runs_first_step ? 1 : stepping.first_step));
}

}  // namespace kernelc
