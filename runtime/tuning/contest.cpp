#include "tuning/contest.hpp"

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
/// Unless the caller asks for them, rivals and trials take at most this share of the time that the kernel has run.
constexpr double affordable_share = 0.2;

/// What a contest may take.
struct Allowance {
  std::size_t rivals;
  double compile_seconds;  ///< A shader that takes longer is not waited for, and joins when it is ready.
  double trial_seconds;
  int least_rounds;
};

Allowance allowance_of(const Engine& engine) {
  if (engine.shared.options.tune == Tune::search) return {SIZE_MAX, 20, 2, 5};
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

/// Schedules of one family differ only in degree.
std::tuple<std::size_t, bool, int> family_of(const Schedule& schedule) {
  const auto* tiles = std::get_if<schedule::Tiles>(&schedule);
  return {schedule.index(), tiles != nullptr && tiles->depth > 0, tiles != nullptr ? tiles->cells() : 0};
}

}  // namespace

Transpiling transpile_in_background(KernelShaders& kernel, Request request) {
  return std::async(std::launch::async,
                    [&kernel, request = std::move(request)] { return std::make_unique<Compiled>(kernel, request); });
}

std::optional<Schedule> remembered_winner(const Engine& engine, const Run& run) {
  const auto bytes = engine.cache.get(key_for(run));
  if (!bytes || bytes->size() != sizeof(Schedule)) return std::nullopt;
  Schedule winner;
  std::memcpy(static_cast<void*>(&winner), bytes->data(), sizeof winner);
  return winner;
}

std::vector<Schedule> choose_rivals(const std::vector<Schedule>& candidates, std::size_t most) {
  std::vector<Schedule> chosen{candidates.front()};
  const auto add_each_new = [&](const auto& trait, std::size_t limit) {
    for (const Schedule& candidate : candidates) {
      if (chosen.size() <= limit && std::ranges::count(chosen, trait(candidate), trait) == 0)
        chosen.push_back(candidate);
    }
  };
  add_each_new([](const Schedule& schedule) { return schedule.index(); }, most);
  // The last place is left for the model's second choice.
  add_each_new(family_of, std::max<std::size_t>(most, 2) - 1);
  add_each_new(std::identity{}, most);
  return {chosen.begin() + 1, chosen.end()};
}

Contest::Contest(Variant& variant, Request request, std::unique_ptr<Compiled> favourite)
    : variant_(variant), request_(std::move(request)), favourite_(*favourite) {
  entrants_.push_back({.shader = std::move(favourite)});
}

bool Contest::serves(const Call& call) const {
  const auto fits = [&](const Entrant& entrant) {
    return !entrant.shader || assumptions_hold(entrant.shader->reflection(), call);
  };
  return is_over_ && leader_ != &variant_.plain ? assumptions_hold(leader_->reflection(), call)
                                                : std::ranges::all_of(entrants_, fits);
}

Compiled& Contest::choose(Engine& engine, const Run& run, double operations) {
  if (is_over_) return *leader_;
  const Tune mode = engine.shared.options.tune;
  const bool is_trusted = mode == Tune::always || request_.schedule;
  const double gain = favourite_.shader().expected_gain;
  const double plain_seconds = expected_seconds(engine.capabilities, variant_.plain.pace, operations);
  const double seconds = leader_->pace.seconds_per_operation > 0
                             ? expected_seconds(engine.capabilities, leader_->pace, operations)
                             : plain_seconds / std::max(gain, 1.0);
  earned_ += seconds;
  const bool asks = mode != Tune::automatic || run.purpose == Run::Purpose::rehearsal;
  is_asked_for_ = is_asked_for_ || asks;
  if (!is_trusted && !has_invited_ && (asks || earned_ * affordable_share > compile_seconds)) invite_rivals(engine);
  const bool is_likely = is_trusted || gain >= likely_gain;
  if (!is_likely && !has_invited_) return *leader_;

  const double saving = plain_seconds * (1 - 1 / gain);
  if (mode == Tune::always) favourite_.executable(engine);
  for (Entrant& entrant : entrants_) advance(engine, entrant);
  if (asks || saving > compile_seconds) wait_for_compiles(engine, run, saving);
  using Stage = Entrant::Stage;
  if (!is_trusted && count(Stage::ready) > 0 && serves(run.call) && can_afford_trial(engine, run, seconds)) {
    try {
      judge(engine, run, operations);
    } catch (const OutOfMemory&) {
      variant_.owner.report(remark("no schedule was timed: there is no memory for a copy of what the run overwrites"));
      is_over_ = true;
    }
  }
  // Until it has been timed, the model's word for the favourite is the best that there is.
  if (is_likely && entrants_.front().stage == Stage::ready && count(Stage::timed) == 0 && leader_ != &favourite_)
    appoint(favourite_);
  if (!is_compiling() && (is_trusted || (has_invited_ && count(Stage::ready) == 0))) is_over_ = true;
  return *leader_;
}

std::ptrdiff_t Contest::count(Entrant::Stage stage) const {
  return std::ranges::count(entrants_, stage, &Entrant::stage);
}

bool Contest::is_compiling() const { return count(Entrant::Stage::transpiling) + count(Entrant::Stage::compiling) > 0; }

void Contest::invite_rivals(const Engine& engine) {
  has_invited_ = true;
  Request request = request_;
  for (const Schedule& rival : choose_rivals(favourite_.shader().candidates, allowance_of(engine).rivals)) {
    request.schedule = rival;
    entrants_.push_back({Entrant::Stage::transpiling, transpile_in_background(variant_.owner, request)});
  }
}

void Contest::advance(Engine& engine, Entrant& entrant) {
  using Stage = Entrant::Stage;
  try {
    if (entrant.stage == Stage::transpiling && has_arrived(entrant.transpiling)) {
      entrant.shader = entrant.transpiling.get();
      entrant.stage = Stage::compiling;
    }
    if (entrant.stage == Stage::compiling && entrant.shader->ready(engine)) {
      entrant.shader->executable(engine);
      entrant.stage = Stage::ready;
    }
  } catch (const Error& error) {
    if (&entrant == &entrants_.front()) throw;
    entrant.stage = Stage::failed;
    variant_.owner.report(remark(std::string("a schedule was not timed, since ") + error.what()));
  }
}

/// A driver's compiler may never finish, so the wait is no longer than the allowance, or than what the run would save.
void Contest::wait_for_compiles(Engine& engine, const Run& run, double saving) {
  if (!deadline_) {
    const double allowed = allowance_of(engine).compile_seconds;
    const double left = std::max({allowed - favourite_.build().transpile_ms / 1000, allowed / 2, saving});
    deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(left));
  }
  // Rivals are given up sooner, which leaves time for the trial.
  constexpr std::chrono::milliseconds earlier(250);
  const auto is_awaited = [&](const Entrant& entrant) {
    const Clock::time_point deadline = &entrant == &entrants_.front() ? *deadline_ : *deadline_ - earlier;
    return entrant.stage == Entrant::Stage::transpiling ||
           (entrant.stage == Entrant::Stage::compiling && Clock::now() < deadline);
  };
  while (std::ranges::any_of(entrants_, is_awaited)) {
    throw_if_cancelled(engine, run);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    for (Entrant& entrant : entrants_) advance(engine, entrant);
  }
  if (entrants_.front().stage == Entrant::Stage::compiling)
    variant_.owner.report(remark("the driver is slow to compile the tuned shader, so runs start without it"));
}

bool Contest::can_afford_trial(const Engine& engine, const Run& run, double seconds) const {
  if (!Trial::is_possible(run)) return false;
  if (engine.shared.options.tune == Tune::search) return true;
  constexpr double timings_each = 5;
  constexpr double most_when_asked = 2;
  const auto newcomers = static_cast<double>(count(Entrant::Stage::ready));
  const double cost = (newcomers + 1) * timings_each * Trial::expected_cost(engine, *leader_, run, seconds) +
                      (engine.capabilities.info.software ? compile_seconds : 0);
  return cost < earned_ * affordable_share || (is_asked_for_ && cost < most_when_asked);
}

/// Times the leader against all that have not been timed.
void Contest::judge(Engine& engine, const Run& run, double operations) {
  using Stage = Entrant::Stage;
  std::vector<Compiled*> shaders{count(Stage::timed) == 0 ? &variant_.plain : leader_};
  for (Entrant& entrant : entrants_) {
    if (entrant.stage == Stage::ready) shaders.push_back(entrant.shader.get());
  }
  Trial trial(engine, run, operations);
  for (Compiled* shader : shaders) trial.prepare(*shader);
  const Allowance allowance = allowance_of(engine);
  const auto started = Clock::now();
  const std::vector<double> seconds = race(
      shaders.size(), allowance.least_rounds, [&](std::size_t i) { return trial.time(*shaders[i]); },
      [&] { return seconds_since(started) > allowance.trial_seconds; });
  for (Entrant& entrant : entrants_) {
    if (entrant.stage == Stage::ready) entrant.stage = Stage::timed;
  }
  earned_ = 0;

  std::vector<Note> notes;
  for (std::size_t i = 0; i < shaders.size(); ++i)
    notes.push_back(
        {.message = fmt::format("{:.3g} ms: {}", 1000 * seconds[i], describe(shaders[i]->shader().schedule))});
  Compiled& winner = *shaders[std::ranges::min_element(seconds) - seconds.begin()];
  const Schedule& schedule = winner.shader().schedule;
  appoint(winner,
          remark(fmt::format("timed {} schedules, and kept the fastest: {}", shaders.size(), describe(schedule)),
                 std::move(notes)));
  if (engine.shared.options.tune == Tune::search)
    engine.cache.put(key_for(run), {reinterpret_cast<const char*>(&schedule), sizeof schedule});
}

/// The user hears only of the shaders that serve runs.
void Contest::appoint(Compiled& shader, const std::vector<Diagnostic>& verdict) {
  const bool is_new = std::exchange(leader_, &shader) != &shader && &shader != &variant_.plain;
  if (is_new) variant_.owner.report(shader.shader().diagnostics);
  variant_.owner.report(verdict);
  Build build = is_new ? shader.build() : Build{};
  build.remarks = verdict;
  variant_.owner.log(shader.shader(), std::move(build));
}

std::vector<Diagnostic> Contest::remark(std::string message, std::vector<Note> notes) const {
  return {{.severity = Severity::remark,
           .location = variant_.owner.entry().location,
           .message = std::move(message),
           .notes = std::move(notes)}};
}

}  // namespace kernelc::runtime
