// Lowering goes through the source once, in order, and sometimes finds out late what it needed early:
//
//   let v = 0;  ...  v = a < b;      The declaration must already make room for a boolean.
//
// So lowering is the search for a fixed point. A round takes each finding to be false until it is learnt. If it then
// learns one that it has acted on as false, the round is discarded with its errors, and another starts with all that is
// known. Findings only accumulate and guesses only rise, so the rounds end; most kernels need one.
#pragma once

#include <map>
#include <utility>

#include "lower/value.hpp"

namespace kernelc::lower {

inline constexpr int max_input_rank = 4;

/// Something about the kernel that one part of it shows, and that another part needs to know.
struct Finding {
  enum Topic {
    mixed,            ///< The storage made at `site` holds both booleans and numbers.
    holds_nan,        ///< The storage made at `site` is given an array's boolean, which is NaN outside the array.
    copied,           ///< The name or literal at `site` must copy its array, whose place is later given another.
    tested,           ///< The truth of the array or object made at `site` is tested, or that of a copy of it.
    blank,            ///< What stands `number` above the store of this `site` and `name` may stand for undefined.
    hoisted,          ///< The `var` declared at `site` is used before its declaration has run.
    has_default,      ///< Whether some default applies depends on the run.
    defaulted,        ///< A default replaces the element that is read at `site`, if that lies outside its array.
    given_undefined,  ///< The store of this `site` and `name` is given a scalar that may be undefined.
    atomic,           ///< Atomics change input `number`.
    indexed_in_full,  ///< Somewhere, gpu.js's array of this `name` is given an index for each axis.
    written_vector,   ///< The kernel writes to a vector of gpu.js's array of this `name`.
    grid_axis,        ///< The kernel uses axis `number` of its grid.
    graphical,        ///< The kernel's result is a colour.
  };

  Topic topic;
  Site site;
  int number = 0;
  std::string name;

  auto operator<=>(const Finding&) const = default;
};

class Inference {
 public:
  /// With `guesses_boldly`, a parameter that stands where an array does on another path is guessed to be one.
  explicit Inference(bool guesses_boldly) : guesses_boldly_(guesses_boldly) {}

  /// Runs `round` again and again, until it learns nothing that would change what it did.
  void run_to_fixed_point(const std::function<void()>& round) {
    for (round(); std::exchange(is_stale_, false) || !revised_.empty(); round()) {
      std::erase_if(findings_, [](const auto& answer) { return !answer.second; });
      // The shapes that variables took under an earlier guess no longer hold.
      if (!revised_.empty()) shapes_.clear();
      for (const auto& [parameter, type] : std::exchange(revised_, {})) guesses_[parameter] = type;
    }
  }

  bool holds(const Finding& finding) { return findings_.try_emplace(finding, false).first->second; }

  void learn(const Finding& finding) {
    bool& answer = findings_.try_emplace(finding, true).first->second;
    if (!std::exchange(answer, true)) is_stale_ = true;
  }

  /// A sample of each shape that a reassigned variable takes, if it takes several. A sample's IR variables are gone.
  const std::vector<Value>& shapes_of(Site variable) { return shapes_[variable]; }

  void learn_shapes(Site variable, std::vector<Value> samples) {
    shapes_[variable] = std::move(samples);
    is_stale_ = true;
  }

  /// The number of the chain of calls that ends with this one.
  int path_through(Site call) { return paths_.try_emplace(call, static_cast<int>(paths_.size()) + 1).first->second; }

  // A parameter whose type the signature leaves open has a guess. Its numbers remember where they came from, so one
  // that is used as an array gives the parameter one more axis in the next round.

  const ParameterType& guess(int parameter, const ParameterType& first) {
    return guesses_.try_emplace(parameter, first).first->second;
  }

  /// A read that may be flat has a guess too, with a number past any parameter's. It is a row once that has an axis.
  int flat_read_at(Site read) {
    return flat_reads_.try_emplace(read, first_flat_read + static_cast<int>(flat_reads_.size())).first->second;
  }
  [[nodiscard]] static bool is_flat_read(int guess) { return guess >= first_flat_read; }

  [[nodiscard]] bool has_guesses() const { return !guesses_.empty(); }
  /// The next round's guess, for the caller to change.
  ParameterType& revise(int parameter) { return revised_.try_emplace(parameter, guesses_.at(parameter)).first->second; }

  /// If a scalar comes from a guess, gives that one more axis and returns true. `length` is the axis's, if known.
  bool guess_array(const Value& value, int length = 0) {
    const int parameter = value.is_input() ? -1 : guess_behind(value);
    if (parameter < 0 || guesses_.at(parameter).rank == max_input_rank) return false;
    ParameterType& type = revise(parameter);
    type.kind = ParameterType::Kind::array;
    type.rank = std::max(type.rank, guesses_.at(parameter).rank + 1);
    if (length != 0) type.last_axis = length;
    return true;
  }

  /// For two values that must be of one category: guesses again if that can make an array of the one that is not.
  void guess_alike(const Value& first, const Value& second) {
    for (const auto& [number, array] : {std::pair(&first, &second), std::pair(&second, &first)}) {
      if (!guesses_boldly_ || category_of(*array) != Category::array) continue;
      const int length = local_length(*array).value_or(0);
      guess_array(*number, length <= max_short_axis ? length : 0);
    }
  }

 private:
  static constexpr int first_flat_read = 1 << 24;

  bool guesses_boldly_;
  bool is_stale_ = false;
  std::map<Finding, bool> findings_;  ///< False for one that this round has asked about in vain.
  std::map<Site, std::vector<Value>> shapes_;
  std::map<Site, int> paths_;
  std::map<Site, int> flat_reads_;
  std::map<int, ParameterType> guesses_;
  std::map<int, ParameterType> revised_;
};

}  // namespace kernelc::lower
