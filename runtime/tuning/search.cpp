#include "tuning/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <limits>

#include "arrays/transfer.hpp"
#include "driver/clock.hpp"
#include "shaders/kernel_shaders.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

namespace {

std::string key_for(const Variant& variant, const Call& call) {
  std::string key = fmt::format("schedule\n{}; {}", fmt::join(call.output, ","), fmt::join(call.extent, ","));
  for (const Call::Argument& argument : call.arguments) key += fmt::format("; {}", fmt::join(argument.shape, ","));
  return key + "\n" + variant.plain.shader().text;
}

/// The run, with a stand-in for each array that it would write.
class Trial {
 public:
  Trial(Engine& engine, const Run& run) : engine_(engine), run_(run) {
    run_.purpose = Run::Purpose::trial;
    for (std::size_t i = 0; i < run.inputs.size(); ++i) {
      if (run.variant->plain.reflection().inputs[i].changed) stand_in_for(*run.inputs[i]);
    }
    for (DeviceArray* output : run.outputs) stand_in_for(*output);
    update_textures(engine, run_);
  }

  /// A GPU that idles while the driver compiles drops its clocks, and takes a while to raise them again.
  void warm_up(std::deque<Compiled>& shaders, double operations, bool is_gpu) {
    constexpr double warm_seconds = 0.7;
    for (Compiled& shader : shaders) launch(engine_, shader, run_, operations);
    engine_.driver->finish();
    for (const auto started = Clock::now(); is_gpu && seconds_since(started) < warm_seconds;) {
      launch(engine_, shaders.front(), run_, operations);
      engine_.driver->finish();
    }
  }

  /// The best of several runs, after one to warm up. A shader that is far behind `to_beat` gets fewer.
  double seconds(Compiled& shader, double operations, double to_beat) {
    constexpr int max_runs = 20;
    constexpr double patience_seconds = 0.05;
    launch(engine_, shader, run_, operations);
    engine_.driver->finish();
    double best = std::numeric_limits<double>::infinity();
    const auto started = Clock::now();
    for (int round = 0; round < max_runs; ++round) {
      const auto run_started = Clock::now();
      launch(engine_, shader, run_, operations);
      engine_.driver->finish();
      best = std::min(best, seconds_since(run_started));
      if (best > 2 * to_beat || (round > 0 && seconds_since(started) > patience_seconds)) break;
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
  std::deque<DeviceArray> stand_ins_;
};

}  // namespace

std::optional<Winner> remembered_winner(const Engine& engine, const Variant& variant, const Call& call) {
  const auto text = engine.cache.get(key_for(variant, call));
  if (!text) return std::nullopt;
  int rank = 0;
  const bool is_rank = std::from_chars(text->data(), text->data() + text->size(), rank).ec == std::errc();
  return is_rank ? Winner{rank} : Winner{};
}

std::optional<Winner> search(Engine& engine, Request request, const Run& run, double operations) {
  // A run on the arrays of a failed one is skipped, and would seem to take no time.
  const auto has_failed = [](const DeviceArray* array) { return array != nullptr && Faults::has_failed(array->taint); };
  if (std::ranges::any_of(run.inputs, has_failed)) return std::nullopt;

  Variant& variant = *run.variant;
  request.force_schedule = true;
  std::deque<Compiled> candidates;
  do {
    request.schedule = static_cast<int>(candidates.size());
    Compiled& candidate = candidates.emplace_back(variant.owner, request);
    if (candidates.front().shader().schedule.empty()) return std::nullopt;
    candidate.ready(engine);  // The driver compiles them side by side.
  } while (std::ssize(candidates) < candidates.front().shader().schedule_count);

  Trial trial(engine, run);
  trial.warm_up(candidates, operations, !request.target.machine.is_cpu);
  Winner winner;
  double best = trial.seconds(variant.plain, operations, std::numeric_limits<double>::infinity());
  std::vector<Note> timings{{.message = fmt::format("{:.3g} ms: one cell per invocation", 1000 * best)}};
  for (int rank = 0; rank < std::ssize(candidates); ++rank) {
    const double seconds = trial.seconds(candidates[rank], operations, best);
    timings.push_back({.message = fmt::format("{:.3g} ms: {}", 1000 * seconds, candidates[rank].shader().schedule)});
    if (seconds < best) {
      best = seconds;
      winner.rank = rank;
    }
  }
  const std::string choice = winner.rank ? candidates[*winner.rank].shader().schedule : "one cell per invocation";
  const std::vector<Diagnostic> remark{{.severity = Severity::remark,
                                        .location = variant.owner.entry().location,
                                        .message = fmt::format("timed {} schedules; the fastest, at {:.3g} ms, is {}",
                                                               candidates.size() + 1, 1000 * best, choice),
                                        .notes = std::move(timings)}};
  variant.owner.report(remark);
  variant.owner.log({.diagnostics = remark}, {});
  engine.cache.put(key_for(variant, run.call), winner.rank ? std::to_string(*winner.rank) : "plain");
  return winner;
}

}  // namespace kernelc::runtime
