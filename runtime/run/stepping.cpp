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
  std::set<std::string> names{stepping.counter};
  for (const auto& [name, output] : stepping.feeds) {
    if (std::ranges::count(entry.parameters, name) == 0)
      throw ArgumentError(fmt::format("{} has no parameter '{}' to feed", call_form(entry), name));
    if (!names.insert(name).second) throw ArgumentError(fmt::format("'{}' is fed or counted twice", name));
  }
}

/// Replaces an argument, whether it was given by position or by name.
void replace_argument(Arguments& arguments, const Entry& entry, const std::string& name, Argument value) {
  const auto position = std::ranges::find(entry.parameters, name) - entry.parameters.begin();
  if (position >= std::ssize(arguments.positional)) return arguments.set(name, std::move(value));
  arguments.positional[position] = std::move(value);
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

/// A step whose result the next one takes keeps all its cells.
RunOptions options_of_step(RunOptions options, const Stepping& stepping, std::int64_t step) {
  if (!stepping.feeds.empty() && step + 1 < stepping.steps) options.reduce.reset();
  if (options.run_number) *options.run_number += static_cast<std::uint32_t>(step);
  if (!stepping.counter.empty()) options.varying.push_back(stepping.counter);
  return options;
}

/// Chooses the steps after which to wait for the device: often enough to show progress and to meet a fault, and no more
/// often, since the device then runs dry.
class WaitPacer {
 public:
  [[nodiscard]] bool is_due(std::int64_t steps_done) const { return steps_done == next_; }

  /// Aims at a tenth of a second. A few steps' time says little, so the stride grows only so fast.
  void plan_next() {
    constexpr std::chrono::duration<double> interval(0.1);
    constexpr double max_growth = 16;
    const auto now = std::chrono::steady_clock::now();
    const double growth = std::min(interval / (now - std::exchange(last_, now)), max_growth);
    stride_ = std::max(least_stride, static_cast<std::int64_t>(static_cast<double>(stride_) * growth));
    next_ += stride_;
  }

 private:
  static constexpr std::int64_t least_stride = 4;

  std::int64_t stride_ = least_stride;
  std::int64_t next_ = least_stride;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace

Outputs run_steps(const Kernel& kernel, Arguments arguments, const Stepping& stepping, const RunOptions& options) {
  const Entry& entry = kernel.entry();
  check_stepping(entry, stepping);
  std::vector<Feed> feeds;
  WaitPacer pacer;
  for (std::int64_t step = 0;; ++step) {
    if (!stepping.counter.empty()) replace_argument(arguments, entry, stepping.counter, step);
    Outputs outputs = kernel.run(arguments, options_of_step(options, stepping, step));
    const std::int64_t done = step + 1;
    const bool is_last = done == stepping.steps;
    if (step == 0 && stepping.on_first_step) stepping.on_first_step(outputs);
    if (stepping.on_snapshot && stepping.every > 0 && (done % stepping.every == 0 || is_last))
      stepping.on_snapshot(done, outputs);
    if (is_last) return outputs;

    if (step == 0) feeds = all_feeds(stepping.feeds, entry, outputs);
    for (const Feed& feed : feeds) replace_argument(arguments, entry, feed.argument, outputs[feed.output]);
    if (!pacer.is_due(done)) continue;
    kernel.device().wait();
    if (stepping.on_progress) stepping.on_progress(done);
    pacer.plan_next();
  }
}

void prepare_steps(const Kernel& kernel, Arguments arguments, const Stepping& stepping, const RunOptions& options) {
  // Step 0 often only sets the state up, so the schedules are timed on the next.
  if (!stepping.counter.empty())
    replace_argument(arguments, kernel.entry(), stepping.counter, stepping.steps > 1 ? 1 : 0);
  kernel.prepare(arguments, options_of_step(options, stepping, 0));
}

}  // namespace kernelc
