#include "tuning/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>

#include "arrays/transfer.hpp"
#include "driver/clock.hpp"
#include "shaders/kernel_shaders.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

namespace {

// The disk holds a schedule's own bytes. The compiler takes one only if it equals a candidate.
static_assert(std::is_trivially_copyable_v<Schedule>);

std::string key_for(const Run& run) {
  const Call& call = run.call;
  std::string key = fmt::format("one of {} schedules\n{}; {}", std::variant_size_v<Schedule>,
                                fmt::join(call.output, ","), fmt::join(call.extent, ","));
  for (const Call::Argument& argument : call.arguments) key += fmt::format("; {}", fmt::join(argument.shape, ","));
  return key + "\n" + run.variant->plain.shader().text;
}

/// The run, with a stand-in for each array that it would write.
class Trial {
 public:
  Trial(Engine& engine, const Run& run, double operations) : engine_(engine), run_(run), operations_(operations) {
    run_.purpose = Run::Purpose::trial;
    for (std::size_t i = 0; i < run.inputs.size(); ++i) {
      if (run.variant->plain.reflection().inputs[i].changed) stand_in_for(*run.inputs[i]);
    }
    for (DeviceArray* output : run.outputs) stand_in_for(*output);
    update_textures(engine, run_);
  }

  double time(Compiled& shader) {
    const auto started = Clock::now();
    launch(engine_, shader, run_, operations_);
    engine_.driver->finish();
    return seconds_since(started);
  }

  /// The best of several runs, after one to warm up. A shader that is far behind `to_beat` gets fewer.
  double best_time(Compiled& shader, double to_beat) {
    constexpr int max_runs = 20;
    constexpr double patience_seconds = 0.05;
    time(shader);
    const auto started = Clock::now();
    double best = time(shader);
    for (int runs = 1; runs < max_runs && best <= 2 * to_beat; ++runs) {
      best = std::min(best, time(shader));
      if (seconds_since(started) > patience_seconds) break;
    }
    return best;
  }

 private:
  void stand_in_for(DeviceArray& array) {
    DeviceArray& copy = stand_ins_.emplace_back(array.element, array.shape);
    if (std::ranges::count(run_.inputs, &array) > 0) copy_slice(engine_, array, array.whole(), copy, {});
    std::ranges::replace(run_.inputs, &array, &copy);
    std::ranges::replace(run_.outputs, &array, &copy);
  }

  Engine& engine_;
  Run run_;
  double operations_;
  std::deque<DeviceArray> stand_ins_;
};

}  // namespace

std::optional<Schedule> remembered_winner(const Engine& engine, const Run& run) {
  const auto bytes = engine.cache.get(key_for(run));
  if (!bytes || bytes->size() != sizeof(Schedule)) return std::nullopt;
  Schedule winner;
  std::memcpy(static_cast<void*>(&winner), bytes->data(), sizeof winner);
  return winner;
}

std::optional<Schedule> search(Engine& engine, Request request, const Run& run, double operations) {
  // A run on the arrays of a failed one is skipped, and would seem to take no time.
  const auto has_failed = [](const DeviceArray* array) { return array != nullptr && Faults::has_failed(array->taint); };
  if (std::ranges::any_of(run.inputs, has_failed)) return std::nullopt;

  Variant& variant = *run.variant;
  request.optimise = Optimise::always;
  std::deque<Compiled> tuned;
  const std::vector<Schedule> candidates = tuned.emplace_back(variant.owner, request).shader().candidates;
  if (candidates.empty()) return std::nullopt;
  for (const Schedule& candidate : candidates) {
    request.schedule = candidate;
    if (candidate != candidates.front()) tuned.emplace_back(variant.owner, request);
    tuned.back().ready(engine);  // The driver compiles them side by side.
  }

  // A GPU that idles while the driver compiles drops its clocks, and takes a while to raise them again.
  Trial trial(engine, run, operations);
  for (Compiled& shader : tuned) trial.time(shader);
  const double warm_seconds = engine.capabilities.info.software ? 0 : 0.7;
  for (const auto started = Clock::now(); seconds_since(started) < warm_seconds;) trial.time(tuned.front());

  Schedule winner;
  double best = std::numeric_limits<double>::infinity();
  std::vector<Note> timings;
  const auto enter = [&](Compiled& shader) {
    const double seconds = trial.best_time(shader, best);
    timings.push_back({.message = fmt::format("{:.3g} ms: {}", 1000 * seconds, describe(shader.shader().schedule))});
    if (seconds < best) winner = shader.shader().schedule;
    best = std::min(best, seconds);
  };
  enter(variant.plain);
  std::ranges::for_each(tuned, enter);
  const std::vector<Diagnostic> remark{{.severity = Severity::remark,
                                        .location = variant.owner.entry().location,
                                        .message = fmt::format("timed {} schedules; the fastest, at {:.3g} ms, is {}",
                                                               tuned.size() + 1, 1000 * best, describe(winner)),
                                        .notes = std::move(timings)}};
  variant.owner.report(remark);
  variant.owner.log({.diagnostics = remark}, {});
  engine.cache.put(key_for(run), {reinterpret_cast<const char*>(&winner), sizeof winner});
  return winner;
}

}  // namespace kernelc::runtime
