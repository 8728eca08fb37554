// Selects the shader for one set of sizes. The cost model can be wrong, so the one that it predicts to be best is timed
// against the plain shader and a few alternatives, and the fastest is kept. Alternatives and trials are paid for out of
// the time that the kernel has run, so a short job has neither. Tune::search times every schedule in the same way, and
// keeps the winner on disk.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "driver/clock.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

/// About what a driver takes over a tuned shader.
inline constexpr double compile_seconds = 0.15;

/// The winner of an earlier Tune::search for these sizes.
std::optional<Schedule> remembered_winner(const Engine& engine, const Run& run);

/// Up to `most` of the candidates after the first. The model errs most between schedules that are unlike, so the best
/// of each other kind comes first.
std::vector<Schedule> choose_alternatives(const std::vector<Schedule>& candidates, std::size_t most);

class Selection {
 public:
  /// `request` made `predicted`, the cost model's choice.
  Selection(Variant& variant, Request request, std::unique_ptr<Compiled> predicted);

  [[nodiscard]] bool serves(const Call& call) const;

  /// The best shader so far. Throws InternalError if the driver rejects the predicted one.
  Compiled& choose(Engine& engine, const Run& run, double operations);

 private:
  struct Candidate {
    enum class State { transpiling, compiling, ready, timed, dropped };

    State state = State::compiling;
    std::unique_ptr<Transpiling> transpiling;
    std::unique_ptr<Compiled> shader;
  };

  [[nodiscard]] std::ptrdiff_t count(Candidate::State state) const;
  [[nodiscard]] bool is_compiling() const;
  void start_alternatives(const Engine& engine);
  void advance(Engine& engine, Candidate& candidate);
  void wait_for_compiles(Engine& engine, const Run& run, double saving);
  [[nodiscard]] bool can_afford_trial(const Engine& engine, const Run& run, double seconds) const;
  void run_trial(Engine& engine, const Run& run, double operations);
  void adopt(Compiled& shader, const std::vector<Diagnostic>& verdict = {});
  [[nodiscard]] std::vector<Diagnostic> remark(std::string message, std::vector<Note> notes = {}) const;

  Variant& variant_;
  Request request_;
  Compiled& predicted_;
  std::optional<Clock::time_point> deadline_;  ///< No run waits for a compile after this.
  std::list<Candidate> candidates_;            ///< The predicted one is first.
  Compiled* best_ = &variant_.plain;
  double earned_ = 0;  ///< Seconds of runs since the last trial.
  bool is_asked_for_ = false;
  bool has_alternatives_ = false;
  bool is_over_ = false;
};

}  // namespace kernelc::runtime
