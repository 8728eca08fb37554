#include "tuning/tuner.hpp"

#include <algorithm>
#include <cmath>

#include "device/engine.hpp"
#include "shaders/kernel_shaders.hpp"
#include "tuning/search.hpp"

namespace kernelc::runtime {

namespace {

/// About what a driver takes over a tuned shader.
constexpr double compile_seconds = 0.15;
constexpr std::size_t max_workloads = 32;
constexpr std::size_t max_tuned = 8;
/// Even a caller who asks for tuned shaders gets only this many at once for one set of sizes. Each later one must be
/// earned by twice the work of the one before, so a specialised value that keeps changing cannot cause a compile each
/// run.
constexpr int free_attempts = 4;

/// The time in the plain shader that earns a tuned one. A software renderer compiles on the cores that run the kernels.
double debt_threshold(const Engine& engine) { return engine.capabilities.info.software ? 0.05 : 0.002; }

bool same_sizes(const Call& a, const Call& b) {
  return a.output == b.output && a.extent == b.extent &&
         std::ranges::equal(a.arguments, b.arguments, {}, &Call::Argument::shape, &Call::Argument::shape);
}

bool has_arrived(const std::future<std::unique_ptr<Compiled>>& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

Tuner::Tuner(Variant& variant)
    : variant_(variant), work_per_cell_(variant.plain.shader().work_per_cell), estimated_for_(variant.request.call) {}

double Tuner::operations(const Call& call) const { return static_cast<double>(volume(call.extent)) * work_per_cell_; }

Compiled& Tuner::choose(Engine& engine, const Run& run) {
  refresh_estimate(engine, run.call);
  const Tune mode = engine.shared.options.tune;
  if (mode == Tune::off) return variant_.plain;

  Workload& workload = workload_for(run.call);
  const double seconds = expected_seconds(engine.capabilities, variant_.plain.pace, operations(run.call));
  const bool asked = mode != Tune::automatic || run.purpose == Run::Purpose::rehearsal;
  const auto serves = [&](const auto& shader) { return assumptions_hold(shader->reflection(), run.call); };
  try {
    if (workload.transpiling.valid() && (asked || has_arrived(workload.transpiling))) collect(engine, workload);
    if (!workload.declined && !workload.transpiling.valid() && std::ranges::none_of(workload.tuned, serves)) {
      workload.debt += seconds;
      const bool earned = workload.debt >= std::ldexp(debt_threshold(engine), workload.attempts);
      if (earned || (asked && workload.attempts < free_attempts)) start(engine, workload, run);
    }
    if (workload.transpiling.valid() && (asked || seconds > compile_seconds)) collect(engine, workload);

    const auto found = std::ranges::find_if(workload.tuned, serves);
    if (found == workload.tuned.end()) return variant_.plain;
    Compiled& tuned = **found;
    const double saving = seconds * (1 - 1 / tuned.shader().expected_gain);
    if (!asked && saving < compile_seconds && !tuned.ready(engine)) return variant_.plain;
    tuned.executable(engine);
    return tuned;
  } catch (const InternalError& error) {
    if (mode == Tune::always) throw;
    give_up(workload, error);
    return variant_.plain;
  }
}

/// The plain shader's estimate was for the first call. Asks again when a much larger one could be a long run.
void Tuner::refresh_estimate(Engine& engine, const Call& call) {
  constexpr double tolerated_growth = 4;
  constexpr double seconds_that_matter = 0.02;
  if (estimated_for_) {
    const double factor = growth(*estimated_for_, call);
    const double at_worst = expected_seconds(engine.capabilities, variant_.plain.pace, operations(call) * factor);
    if (factor <= tolerated_growth || at_worst < seconds_that_matter) return;
  }
  Request request = variant_.request;
  request.call = call;
  const double work = variant_.owner.transpile(request).steps.front().shader.work_per_cell;
  if (work != work_per_cell_) variant_.plain.pace = {};
  work_per_cell_ = work;
  estimated_for_ = call;
}

Tuner::Workload& Tuner::workload_for(const Call& call) {
  const auto found = std::ranges::find_if(workloads_, [&](const Workload& w) { return same_sizes(w.latest, call); });
  if (found == workloads_.end()) {
    if (workloads_.size() == max_workloads) workloads_.pop_back();
    return workloads_.emplace_front(Workload{.latest = call});
  }
  workloads_.splice(workloads_.begin(), workloads_, found);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    std::vector<double>& values = found->latest.arguments[i].values;
    if (values == call.arguments[i].values) continue;
    values = call.arguments[i].values;
    if (std::ranges::count(found->varying, i) == 0) found->varying.push_back(static_cast<int>(i));
  }
  return *found;
}

void Tuner::start(Engine& engine, Workload& workload, const Run& run) {
  ++workload.attempts;
  workload.debt = 0;
  const Tune mode = engine.shared.options.tune;
  Request request = variant_.request;
  request.tuned_for = run.call;
  request.varying = workload.varying;
  if (mode != Tune::always) request.schedule = remembered_winner(engine, run);
  if (mode == Tune::search && !request.schedule) request.schedule = search(engine, request, run, operations(run.call));
  request.optimise = mode == Tune::always ? Optimise::always : Optimise::if_faster;
  workload.declined = request.schedule == Schedule(schedule::Plain{});
  if (workload.declined) return;
  workload.transpiling = std::async(std::launch::async, [&routine = variant_.owner, request = std::move(request)] {
    return std::make_unique<Compiled>(routine, request);
  });
}

void Tuner::collect(Engine& engine, Workload& workload) {
  std::unique_ptr<Compiled> tuned = workload.transpiling.get();
  variant_.owner.report(tuned->shader().diagnostics);
  if (tuned->shader().candidates.empty()) {
    workload.declined = true;
    variant_.owner.log(tuned->shader(), {.transpile_ms = tuned->transpile_ms()});
    return;
  }
  tuned->ready(engine);
  if (workload.tuned.size() == max_tuned) workload.tuned.pop_back();
  workload.tuned.push_front(std::move(tuned));
}

void Tuner::give_up(Workload& workload, const Error& error) {
  workload.declined = true;
  workload.tuned.clear();
  variant_.owner.report({{.severity = Severity::warning,
                          .location = variant_.owner.entry().location,
                          .message = std::string("this kernel runs untuned, since ") + error.what()}});
}

}  // namespace kernelc::runtime
