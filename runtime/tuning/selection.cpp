#include "tuning/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <tuple>

#include "tuning/trial.hpp"

namespace kernelc::runtime {

namespace {

/// A smaller gain is within the cost model's error.
constexpr double likely_gain = 1.1;
/// Neither the model nor a rough timing is out by this factor.
constexpr double hopeless = 8;
/// Unless the caller asks for them, alternatives and trials take at most this share of the time that the kernel has
/// run.
constexpr double affordable_share = 0.2;

/// What a selection may take.
struct Allowance {
  std::size_t alternatives;
  double compile_seconds;  ///< A shader that takes longer is not waited for, and joins when it is ready.
  double trial_seconds;
  int least_rounds;
};

Allowance allowance_of(const Engine& engine, Tune mode) {
  if (mode == Tune::search) return {SIZE_MAX, 20, 2, 5};
  // A software renderer compiles one shader after another, on the cores that run the kernels.
  return engine.capabilities.info.software ? Allowance{1, 1.5, 0.2, 3} : Allowance{3, 0.8, 0.1, 3};
}

// The disk holds a schedule's own bytes. The compiler takes one only if it equals a candidate.
static_assert(std::is_trivially_copyable_v<Schedule>);

std::string key_for(const Run& run) {
  const Call& call = run.call;
  std::string key = fmt::format("one of {} schedules\n{}; {}", std::variant_size_v<Schedule>,
                                fmt::join(call.output, ","), fmt::join(call.extent, ","));
  for (const Call::Argument& argument : call.arguments) key += fmt::format("; {}", fmt::join(argument.shape, ","));
  return key + "\n" + run.variant->plain.shader().text;
}

bool are_of_one_kind(const Schedule& a, const Schedule& b) { return a.index() == b.index(); }

/// Tiles with as many cells, that use shared memory alike, seldom differ much in speed.
bool are_alike(const Schedule& a, const Schedule& b) {
  const auto* first = std::get_if<schedule::Tiles>(&a);
  const auto* second = std::get_if<schedule::Tiles>(&b);
  if (first == nullptr || second == nullptr) return a == b;
  return first->cells() == second->cells() && (first->depth > 0) == (second->depth > 0);
}

std::vector<double> time_shaders(Engine& engine, const Run& run, double operations,
                                 const std::vector<Compiled*>& shaders) {
  Trial trial(engine, run, operations);
  std::vector<double> seconds(shaders.size());
  std::ranges::transform(shaders, seconds.begin(), [&](Compiled* shader) { return trial.prepare(*shader); });
  // A slow shader's repeats would take most of the time, and a hiccup cannot make a short run seem so long.
  constexpr double longest_hiccup = 0.02;
  const double too_slow = std::max(hopeless * std::ranges::min(seconds), longest_hiccup);
  std::vector<std::size_t> close;
  for (std::size_t i = 0; i < shaders.size(); ++i) {
    if (seconds[i] < too_slow) close.push_back(i);
  }
  if (close.size() < 2) return seconds;

  const Allowance allowance = allowance_of(engine, run.variant->owner.tune());
  const auto started = Clock::now();
  const std::vector<double> least = time_interleaved(
      close.size(), allowance.least_rounds, [&](std::size_t i) { return trial.time(*shaders[close[i]]); },
      [&] { return seconds_since(started) > allowance.trial_seconds; });
  for (std::size_t i = 0; i < close.size(); ++i) seconds[close[i]] = least[i];
  return seconds;
}

}  // namespace

std::optional<Schedule> remembered_winner(const Engine& engine, const Run& run) {
  const auto bytes = engine.cache.get(key_for(run));
  if (!bytes || bytes->size() != sizeof(Schedule)) return std::nullopt;
  Schedule winner;
  std::memcpy(static_cast<void*>(&winner), bytes->data(), sizeof winner);
  return winner;
}

std::vector<Schedule> choose_alternatives(const std::vector<Schedule>& candidates, std::size_t most) {
  std::vector<Schedule> chosen{candidates.front()};
  const auto add_unless = [&](const auto& is_like, std::size_t limit) {
    for (const Schedule& candidate : candidates) {
      const auto is_like_it = [&](const Schedule& other) { return is_like(candidate, other); };
      if (chosen.size() <= limit && std::ranges::none_of(chosen, is_like_it)) chosen.push_back(candidate);
    }
  };
  add_unless(are_of_one_kind, most);
  // The last place is left for the model's second choice.
  add_unless(are_alike, std::max<std::size_t>(most, 2) - 1);
  add_unless(std::equal_to{}, most);
  return {chosen.begin() + 1, chosen.end()};
}

Selection::Selection(Variant& variant, Request request, std::unique_ptr<Compiled> predicted)
    : variant_(variant), request_(std::move(request)), predicted_(*predicted) {
  candidates_.push_back({.shader = std::move(predicted)});
}

bool Selection::serves(const Call& call) const {
  const auto fits = [&](const Candidate& candidate) {
    return !candidate.shader || assumptions_hold(candidate.shader->reflection(), call);
  };
  return is_over_ && best_ != &variant_.plain ? assumptions_hold(best_->reflection(), call)
                                              : std::ranges::all_of(candidates_, fits);
}

Compiled& Selection::choose(Engine& engine, const Run& run, double operations) {
  if (is_over_) return *best_;
  const Tune mode = request_.optimise == Optimise::always ? Tune::always : variant_.owner.tune();
  const double gain = predicted_.shader().expected_gain;
  const bool can_time = engine.capabilities.can_time;
  const bool is_trusted = mode == Tune::always || request_.schedule || (!can_time && gain >= likely_gain);
  const double plain_seconds = expected_seconds(engine.capabilities, variant_.plain.pace, operations);
  const double seconds = best_->pace.seconds_per_operation > 0
                             ? expected_seconds(engine.capabilities, best_->pace, operations)
                             : plain_seconds / std::max(gain, 1.0);
  earned_ += seconds;
  const bool asks = mode != Tune::automatic || run.purpose == Run::Purpose::rehearsal;
  is_asked_for_ = is_asked_for_ || asks;
  if (can_time && !is_trusted && !has_alternatives_ && (asks || earned_ * affordable_share > compile_seconds))
    start_alternatives(engine);
  const bool is_likely = is_trusted || gain >= likely_gain;
  if (!is_likely && !has_alternatives_) return *best_;

  const double saving = plain_seconds * (1 - 1 / gain);
  const bool waits = asks || saving > compile_seconds;
  if (mode == Tune::always || (waits && !can_time)) predicted_.executable(engine);
  for (Candidate& candidate : candidates_) advance(engine, candidate);
  if (waits) wait_for_compiles(engine, run, saving);
  using State = Candidate::State;
  if (!is_trusted && count(State::ready) > 0 && serves(run.call) && can_afford_trial(engine, run, seconds)) {
    try {
      run_trial(engine, run, operations);
    } catch (const OutOfMemory&) {
      variant_.owner.report(remark("no schedule was timed: there is no memory for a copy of what the run overwrites"));
      is_over_ = true;
    }
  }
  // Until there are timings, the prediction stands.
  if (is_likely && candidates_.front().state == State::ready && count(State::timed) == 0 && best_ != &predicted_)
    adopt(predicted_);
  if (!is_compiling() && (is_trusted || (has_alternatives_ && count(State::ready) == 0))) is_over_ = true;
  return *best_;
}

std::ptrdiff_t Selection::count(Candidate::State state) const {
  return std::ranges::count(candidates_, state, &Candidate::state);
}

bool Selection::is_compiling() const {
  return count(Candidate::State::transpiling) + count(Candidate::State::compiling) > 0;
}

void Selection::start_alternatives(const Engine& engine) {
  has_alternatives_ = true;
  Request request = request_;
  for (const Schedule& alternative :
       choose_alternatives(predicted_.shader().candidates, allowance_of(engine, variant_.owner.tune()).alternatives)) {
    request.schedule = alternative;
    candidates_.push_back({Candidate::State::transpiling, variant_.owner.transpile_in_background(request)});
  }
}

void Selection::advance(Engine& engine, Candidate& candidate) {
  using State = Candidate::State;
  try {
    if (candidate.state == State::transpiling && candidate.transpiling->has_arrived()) {
      candidate.shader = std::make_unique<Compiled>(variant_.owner, candidate.transpiling->get());
      const bool may_win = variant_.owner.tune() == Tune::search ||
                           candidate.shader->shader().expected_gain * hopeless > predicted_.shader().expected_gain;
      candidate.state = may_win ? State::compiling : State::dropped;
    }
    if (candidate.state == State::compiling && candidate.shader->ready(engine)) {
      candidate.shader->executable(engine);
      candidate.state = State::ready;
    }
  } catch (const Error& error) {
    if (&candidate == &candidates_.front()) throw;
    candidate.state = State::dropped;
    variant_.owner.report(remark(std::string("a schedule was not timed, since ") + error.what()));
  }
}

/// A driver's compiler may never finish, so the wait is no longer than the allowance, or than what the run would save.
void Selection::wait_for_compiles(Engine& engine, const Run& run, double saving) {
  if (!deadline_) {
    const double allowed = allowance_of(engine, variant_.owner.tune()).compile_seconds;
    const double left = std::max({allowed - predicted_.build().transpile_ms / 1000, allowed / 2, saving});
    deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(left));
  }
  // Alternatives are given up sooner, which leaves time for the trial.
  constexpr std::chrono::milliseconds earlier(250);
  const auto is_awaited = [&](const Candidate& candidate) {
    const Clock::time_point deadline = &candidate == &candidates_.front() ? *deadline_ : *deadline_ - earlier;
    return candidate.state == Candidate::State::transpiling ||
           (candidate.state == Candidate::State::compiling && Clock::now() < deadline);
  };
  while (std::ranges::any_of(candidates_, is_awaited)) {
    throw_if_cancelled(engine, run);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    for (Candidate& candidate : candidates_) advance(engine, candidate);
  }
  if (candidates_.front().state == Candidate::State::compiling)
    variant_.owner.report(remark("the driver is slow to compile the tuned shader, so runs start without it"));
}

bool Selection::can_afford_trial(const Engine& engine, const Run& run, double seconds) const {
  if (!Trial::is_possible(run)) return false;
  if (variant_.owner.tune() == Tune::search) return true;
  constexpr double timings_each = 5;
  constexpr double most_when_asked = 2;
  const auto newcomers = static_cast<double>(count(Candidate::State::ready));
  const double cost = (newcomers + 1) * timings_each * Trial::expected_cost(engine, *best_, run, seconds) +
                      (engine.capabilities.info.software ? compile_seconds : 0);
  return cost < earned_ * affordable_share || (is_asked_for_ && cost < most_when_asked);
}

/// Times the best shader so far against all that have not been timed.
void Selection::run_trial(Engine& engine, const Run& run, double operations) {
  using State = Candidate::State;
  std::vector<Compiled*> shaders{count(State::timed) == 0 ? &variant_.plain : best_};
  for (Candidate& candidate : candidates_) {
    if (candidate.state == State::ready) shaders.push_back(candidate.shader.get());
  }
  const std::vector<double> seconds = time_shaders(engine, run, operations, shaders);
  for (Candidate& candidate : candidates_) {
    if (candidate.state == State::ready) candidate.state = State::timed;
  }
  earned_ = 0;

  std::vector<Note> notes;
  for (std::size_t i = 0; i < shaders.size(); ++i)
    notes.push_back(
        {.message = fmt::format("{:.3g} ms: {}", 1000 * seconds[i], describe(shaders[i]->shader().schedule))});
  Compiled& winner = *shaders[std::ranges::min_element(seconds) - seconds.begin()];
  const Schedule& schedule = winner.shader().schedule;
  adopt(winner, remark(fmt::format("timed {} schedules, and kept the fastest: {}", shaders.size(), describe(schedule)),
                       std::move(notes)));
  if (variant_.owner.tune() == Tune::search)
    engine.cache.put(key_for(run), {reinterpret_cast<const char*>(&schedule), sizeof schedule});
}

/// The user hears only of the shaders that serve runs.
void Selection::adopt(Compiled& shader, const std::vector<Diagnostic>& verdict) {
  const bool is_new = std::exchange(best_, &shader) != &shader && &shader != &variant_.plain;
  if (is_new) variant_.owner.report(shader.shader().diagnostics);
  variant_.owner.report(verdict);
  Build build = is_new ? shader.build() : Build{};
  build.remarks = verdict;
  variant_.owner.log(shader.shader(), std::move(build));
}

std::vector<Diagnostic> Selection::remark(std::string message, std::vector<Note> notes) const {
  return {{.severity = Severity::remark,
           .location = variant_.owner.entry().location,
           .message = std::move(message),
           .notes = std::move(notes)}};
}

}  // namespace kernelc::runtime
