#include "tuning/trial.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "arrays/transfer.hpp"
#include "driver/clock.hpp"

namespace kernelc::runtime {

namespace {

/// In a shorter timing, the wait at its end would hide the differences between shaders.
double shortest_timing(const Engine& engine) { return engine.capabilities.info.software ? 0.002 : 0.0005; }
constexpr double longest_timing = 0.01;

std::int64_t groups_in(const Compiled& shader, const Run& run) {
  return volume(group_counts(shader.reflection(), run.call));
}

/// A plan's later steps need all that its first one writes.
std::int64_t least_sample(const Engine& engine, const Compiled& shader, const Run& run) {
  const auto& size = shader.reflection().workgroup;
  const std::int64_t all = groups_in(shader, run);
  if (!shader.later_steps.empty()) return all;
  return std::min(all, least_band(engine.capabilities, volume({size[0], size[1], size[2]})));
}

}  // namespace

bool Trial::is_possible(const Run& run) {
  // On data that the program never made, a loop may not end. A rehearsal writes no array between a pipeline's kernels.
  return run.has_true_inputs && std::ranges::all_of(run.inputs, [](const DeviceArray* array) {
           return array == nullptr || ((array->buffer || array->count() == 0) && !Faults::has_failed(array->taint));
         });
}

double Trial::expected_cost(const Engine& engine, const Compiled& shader, const Run& run, double seconds) {
  const double share =
      static_cast<double>(least_sample(engine, shader, run)) / static_cast<double>(groups_in(shader, run));
  return std::max(seconds * share, std::clamp(seconds, shortest_timing(engine), longest_timing));
}

Trial::Trial(Engine& engine, const Run& run, double operations) : engine_(engine), run_(run), operations_(operations) {
  run_.purpose = Run::Purpose::trial;
  for (std::size_t i = 0; i < run.inputs.size(); ++i) {
    if (run.variant->plain.reflection().inputs[i].changed) stand_in_for(*run.inputs[i]);
  }
  // A real run is about to write its outputs again, so it can lend those that it does not read.
  for (DeviceArray* output : run.outputs) {
    if (run.purpose != Run::Purpose::run || std::ranges::count(run.inputs, output) > 0) stand_in_for(*output);
  }
  // Fresh memory can take far longer than the run, and must not count against the first shader.
  for (DeviceArray* output : run_.outputs) engine.buffer_of(*output);
  update_textures(engine, run_);
}

void Trial::stand_in_for(DeviceArray& array) {
  DeviceArray& copy = stand_ins_.emplace_back(&array, DeviceArray(array.element, array.shape)).second;
  if (std::ranges::count(run_.inputs, &array) > 0) copy_slice(engine_, array, array.whole(), copy, {});
  std::ranges::replace(run_.inputs, &array, &copy);
  std::ranges::replace(run_.outputs, &array, &copy);
}

double Trial::prepare(Compiled& shader) {
  const std::int64_t all = groups_in(shader, run_);
  const std::int64_t least = least_sample(engine_, shader, run_);
  // A software renderer compiles in a shader's first dispatch.
  if (engine_.capabilities.info.software) time(shader, shader.later_steps.empty() ? 1 : all);
  double least_seconds = std::numeric_limits<double>::infinity();
  std::int64_t portion = least;
  // The first estimate is too high by the cost of a wait, and by whatever the driver does at a first use.
  for (int estimates = 0; estimates < 2; ++estimates) {
    const double seconds = time(shader, portion);
    const double runs =
        seconds > longest_timing ? longest_timing / seconds : std::ceil(shortest_timing(engine_) / seconds);
    portion = std::max(least, static_cast<std::int64_t>(runs * static_cast<double>(all)));
    least_seconds = std::min(least_seconds, seconds);
  }
  portions_[&shader] = portion;
  return least_seconds;
}

double Trial::time(Compiled& shader, std::int64_t portion) {
  throw_if_cancelled(engine_, run_);
  const std::int64_t all = groups_in(shader, run_);
  run_.sample = portion < all ? portion : 0;
  Clock::time_point started;
  for (std::int64_t sent = 0; sent < portion; sent += all) {
    // Each run must find the caller's data, and not what the last one made of it.
    for (auto& [array, copy] : stand_ins_) {
      if (std::ranges::count(run_.inputs, &copy) > 0) copy_slice(engine_, *array, array->whole(), copy, {});
    }
    if (sent == 0) {
      engine_.driver->finish();
      started = engine_.driver->now();
    }
    launch(engine_, shader, run_, operations_);
  }
  engine_.driver->finish();
  constexpr double shortest_wait = 1e-6;
  const std::chrono::duration<double> elapsed = engine_.driver->now() - started;
  return std::max(elapsed.count(), shortest_wait) * static_cast<double>(all) / static_cast<double>(portion);
}

std::vector<double> time_interleaved(std::size_t count, int least_rounds,
                                     const std::function<double(std::size_t)>& time,
                                     const std::function<bool()>& is_out_of_time) {
  constexpr int most_rounds = 16;
  constexpr double improvement = 0.97;
  constexpr double far_behind = 1.5;
  constexpr double never = std::numeric_limits<double>::infinity();
  std::vector<double> best(count, never);
  std::vector<double> latest(count);
  std::vector<int> rounds_behind(count);
  std::vector<std::size_t> running(count);
  std::iota(running.begin(), running.end(), 0);
  for (int round = 1; round <= most_rounds && running.size() > 1; ++round) {
    double fastest = never;
    bool improved = false;
    for (const std::size_t i : running) {
      latest[i] = time(i);
      improved = improved || latest[i] < improvement * best[i];
      best[i] = std::min(best[i], latest[i]);
      fastest = std::min(fastest, latest[i]);
    }
    if ((round >= least_rounds && !improved) || is_out_of_time()) break;
    // One slow round may be noise.
    for (const std::size_t i : running) rounds_behind[i] = latest[i] > far_behind * fastest ? rounds_behind[i] + 1 : 0;
    std::erase_if(running, [&](std::size_t i) { return rounds_behind[i] == 2; });
    std::ranges::reverse(running);
  }
  return best;
}

}  // namespace kernelc::runtime
