#include "tuning/tuner.hpp"

#include <algorithm>
#include <cmath>

#include "device/engine.hpp"
#include "shaders/kernel_shaders.hpp"
#include "tuning/trial.hpp"

namespace kernelc::runtime {

namespace {

constexpr std::size_t max_workloads = 32;
/// A tuned shader knows where its piece of a split run lies, so each piece is a workload.
constexpr std::size_t max_pieces = 1024;
constexpr std::size_t max_selections = 8;
/// Even a caller who asks for tuned shaders gets only this many at once for one set of sizes. Each later one must be
/// earned by twice the work of the one before, so a specialised value that keeps changing cannot cause a compile each
/// run.
constexpr int free_attempts = 4;
/// A scalar that has kept its value for this many runs is taken to be steady.
constexpr int steady_runs = 4;
/// A run of fewer operations is over too soon for any schedule to matter.
constexpr double least_work_to_try = 1e6;
/// So many floats, added to one cell in turn, may be off by a ten-thousandth of their sum.
constexpr std::int64_t long_accumulation = 4096;

}  // namespace

Tuner::Tuner(Variant& variant) : variant_(variant) {
  if (variant.request.call) estimates_.push_back({*variant.request.call, work_per_cell()});
}

double Tuner::work_per_cell() const {
  return estimates_.empty() ? variant_.plain.shader().work_per_cell : estimates_.front().work_per_cell;
}

double Tuner::operations(const Call& call) const { return static_cast<double>(volume(call.extent)) * work_per_cell(); }

/// Adding 0.1 to a float thirty million times gives 2097152. A privatised sum is far more accurate, so a long one gets
/// its tuned shader at once, even where the time saved would not pay for compiling it.
Tune Tuner::mode_for(const Run& run) const {
  const Tune mode = variant_.owner.tune();
  if (run.piece && !run.piece->is_worth_tuning) return Tune::off;
  const bool is_needed = variant_.plain.shader().accumulates_floats && volume(run.call.extent) >= long_accumulation;
  return is_needed && mode != Tune::off ? Tune::always : mode;
}

Compiled& Tuner::choose(Engine& engine, const Run& run) {
  refresh_estimate(engine, run.call);
  const Tune mode = mode_for(run);
  if (mode == Tune::off) return variant_.plain;

  Workload& workload = workload_for(run.call);
  const bool asked = mode != Tune::automatic || run.purpose == Run::Purpose::rehearsal;
  if (!asked && !workload.declined && workload.attempts == 0) check_guess(engine, run);
  const double seconds = expected_seconds(engine.capabilities, variant_.plain.pace, operations(run.call));
  const bool waits = asked || seconds > compile_seconds;
  const auto serves = [&](const Selection& selection) { return selection.serves(run.call); };
  try {
    if (workload.transpiling && (asked || workload.transpiling->has_arrived())) collect(workload);
    if (!workload.declined && !workload.transpiling && std::ranges::none_of(workload.selections, serves)) {
      workload.debt += seconds;
      const bool earned = workload.debt >= price(engine, workload) && (waits || workload.runs >= steady_runs);
      if (earned || (asked && workload.attempts < free_attempts)) start(engine, workload, run);
    }
    if (workload.transpiling && waits) collect(workload);

    const auto found = std::ranges::find_if(workload.selections, serves);
    return found == workload.selections.end() ? variant_.plain : found->choose(engine, run, operations(run.call));
  } catch (const InternalError& error) {
    if (variant_.owner.tune() == Tune::always) throw;
    give_up(workload, error);
    return variant_.plain;
  }
}

/// The plain shader's estimate was for the first call. Asks again when a much larger one could be a long run.
void Tuner::refresh_estimate(Engine& engine, const Call& call) {
  constexpr double tolerated_growth = 4;
  constexpr double seconds_that_matter = 0.02;
  constexpr std::size_t max_estimates = 32;
  const auto serves = [&](const Estimate& estimate) {
    const double factor = growth(estimate.call, call);
    const double at_worst = static_cast<double>(volume(call.extent)) * estimate.work_per_cell * factor;
    return factor <= tolerated_growth ||
           expected_seconds(engine.capabilities, variant_.plain.pace, at_worst) < seconds_that_matter;
  };
  const double work_before = work_per_cell();
  // Earlier estimates are kept, since a program's calls often come round again, as a transform's stages do.
  const auto found = std::ranges::find_if(estimates_, serves);
  if (found != estimates_.end()) {
    estimates_.splice(estimates_.begin(), estimates_, found);
  } else {
    Request request = variant_.request;
    request.call = call;
    estimates_.push_front({call, variant_.owner.transpile(request).plan.steps.front().shader.work_per_cell});
    if (estimates_.size() > max_estimates) estimates_.pop_back();
  }
  if (work_per_cell() != work_before) variant_.plain.pace = {};
}

/// GPUs differ a hundredfold, so a run that is only guessed to be long is sampled before it waits for a compile.
void Tuner::check_guess(Engine& engine, const Run& run) {
  Compiled& plain = variant_.plain;
  if (!engine.capabilities.can_time || engine.capabilities.info.software || plain.pace.seconds_per_operation > 0)
    return;
  if (variant_.request.target.stage != Stage::compute || variant_.types.reduce) return;  // These are never tuned.
  const double work = operations(run.call);
  const double guess = expected_seconds(engine.capabilities, plain.pace, work);
  if (guess <= compile_seconds || !Trial::is_possible(run)) return;
  constexpr double largest_share = 0.125;
  if (Trial::expected_cost(engine, plain, run, guess) > largest_share * guess) return;
  try {
    plain.pace = {Trial(engine, run, work).prepare(plain) / work, run.call};
  } catch (const OutOfMemory&) {
    return;  // The guess stands.
  }
}

Tuner::Workload& Tuner::workload_for(const Call& call) {
  const auto found = std::ranges::find_if(workloads_, [&](const Workload& w) {
    return same_sizes(w.first, call) && (!runs_pieces() || w.first.origin == call.origin);
  });
  if (found != workloads_.end()) {
    workloads_.splice(workloads_.begin(), workloads_, found);
  } else {
    if (workloads_.size() == (runs_pieces() ? max_pieces : max_workloads)) workloads_.pop_back();
    const std::optional<Call>& oldest = variant_.request.call;
    workloads_.push_front({.first = oldest && !runs_pieces() && same_sizes(*oldest, call) ? *oldest : call});
  }
  Workload& workload = workloads_.front();
  note_what_varies(workload.first, call);
  workload.runs = std::min(workload.runs + 1, steady_runs);
  return workload;
}

/// The time in the plain shader that earns a tuned one. A GPU's first few are cheap, since idle cores compile them. A
/// kernel that meets many sizes must pay in full for each.
double Tuner::price(const Engine& engine, const Workload& workload) const {
  const double first = engine.capabilities.info.software ? 0.05 : 0.002;
  return std::ldexp(std::min(std::ldexp(first, runs_pieces() ? 0 : 2 * attempts_), 2 * compile_seconds),
                    workload.attempts);
}

void Tuner::start(Engine& engine, Workload& workload, const Run& run) {
  ++attempts_;
  ++workload.attempts;
  workload.debt = 0;
  const Tune mode = mode_for(run);
  Request& request = workload.request = variant_.request;
  request.tuned_for = run.call;
  note_what_varies(*request.tuned_for, workload.first);
  if (mode == Tune::always) {
    request.optimise = Optimise::always;
  } else {
    const bool tries =
        engine.capabilities.can_time && (mode == Tune::search || operations(run.call) >= least_work_to_try);
    request.optimise = tries ? Optimise::for_trial : Optimise::if_faster;
    request.schedule = remembered_winner(engine, run);
  }
  workload.declined = request.schedule == Schedule(schedule::Plain{});
  if (workload.declined) return;
  workload.transpiling = variant_.owner.transpile_in_background(request);
  // A rehearsal will time the plain shader too, which the driver can compile meanwhile.
  if (mode != Tune::always && !request.schedule && run.purpose == Run::Purpose::rehearsal) variant_.plain.ready(engine);
}

void Tuner::collect(Workload& workload) {
  if (!workload.transpiling->has_arrived()) before_waiting();
  auto tuned = std::make_unique<Compiled>(variant_.owner, std::exchange(workload.transpiling, nullptr)->get());
  if (tuned->shader().candidates.empty()) {
    workload.declined = true;
    variant_.owner.report(tuned->shader().diagnostics);
    variant_.owner.log(tuned->shader(), {.transpile_ms = tuned->build().transpile_ms});
    return;
  }
  if (workload.selections.size() == max_selections) workload.selections.pop_back();
  workload.selections.emplace_front(variant_, std::move(workload.request), std::move(tuned));
}

void Tuner::give_up(Workload& workload, const Error& error) {
  workload.declined = true;
  workload.selections.clear();
  variant_.owner.report({{.severity = Severity::warning,
                          .location = variant_.owner.entry().location,
                          .message = std::string("this kernel runs untuned, since ") + error.what()}});
}

}  // namespace kernelc::runtime
