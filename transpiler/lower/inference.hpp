// Lowering goes through the source once, in order, and sometimes finds out late what it needed early:
//
//   let v = 0;  ...  v = a < b;      The declaration must already make room for a boolean.
//
// So lowering is the search for a fixed point. A round takes each finding to be false until it is learnt. If it then
// learns one that it has acted on as false, the round is discarded with its errors, and another starts with all that is
// known. Findings only accumulate and guesses only rise, so the rounds end; most kernels need one.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "lower/value.hpp"

namespace kernelc::lower {

inline constexpr int max_input_rank = 4;

/// Something about the kernel that one part of it shows, and that another part needs to know.
struct Finding {
  enum Topic {
    mixed,            ///< Only some values in the storage made at `site` have the Tag in `number`.
    holds_nan,        ///< The storage made at `site` is given an array's boolean, which is NaN outside the array.
    copied,           ///< The name or literal at `site` must copy its array, whose place is later given another.
                      ///< Of a view: it must compute its elements at once.
    tested,           ///< The truth of the array or object made at `site` is tested, or that of a copy of it.
    blank,            ///< What stands `number` above the store of this `site` and `name` may stand for undefined.
    still_blank,      ///< The same, though the kernel tracks absence.
    hoisted,          ///< The `var` declared at `site` is used before its declaration has run.
    tracks_absence,   ///< The kernel can tell undefined from NaN.
    lists_keys,       ///< The kernel can tell the order of an object's keys.
    given_scalar,     ///< The variable declared at `site` is given a scalar that is not surely absent.
    holes,            ///< The array made at `site` starts with holes, or is a copy of one that does.
    packed,           ///< Typed arrays share the buffer of the one made at `site`.
    constructed,      ///< A constructor gives the field `name` to the object made at `site`.
    recursive,        ///< The function at `site` is called while it runs, other than as its own last act.
    tail_called,      ///< The call at `site` ends in another of the same function.
    changed,          ///< The kernel writes to input `number`.
    indexed_in_full,  ///< Somewhere, gpu.js's array of this `name` is given an index for each axis.
    written_vector,   ///< The kernel writes to a vector of gpu.js's array of this `name`.
    grid_axis,        ///< The kernel uses axis `number` of its grid.
    returns_several,  ///< The kernel returns an array or an object.
    graphical,        ///< The kernel's result is a colour.
  };

  Topic topic;
  Site site;
  int number = 0;
  std::string name;

  auto operator<=>(const Finding&) const = default;
};

/// What is known of an array that grows.
struct Growth {
  std::optional<Value> element;  ///< A sample, as for Inference::shapes_of().
  int most = 0;                  ///< Elements, as far as the text tells.
  bool is_unbounded = false;
};

class Inference {
 public:
  /// With `guesses_boldly`, a parameter that stands where an array does on another path is guessed to be one.
  explicit Inference(bool guesses_boldly, std::set<int> other_forms = {})
      : guesses_boldly_(guesses_boldly), other_forms_(std::move(other_forms)) {}

  /// Whether the kernel gets a parameter in its ParameterType::other_form; see forms.cpp.
  [[nodiscard]] bool takes_other_form(int parameter) const { return other_forms_.contains(parameter); }

  /// Runs `round` again and again, until it learns nothing that would change what it did.
  void run_to_fixed_point(const std::function<void()>& round) {
    for (round(); std::exchange(is_stale_, false) || !revised_.empty(); round()) {
      std::erase_if(findings_, [](const auto& answer) { return !answer.second; });
      visits_.clear();
      are_strings_listed_ = false;
      if (revised_.empty()) continue;
      // The shapes that places took under an earlier guess no longer hold.
      shapes_.clear();
      growths_.clear();
      for (const auto& [parameter, type] : std::exchange(revised_, {})) guesses_[parameter] = type;
    }
  }

  bool holds(const Finding& finding) { return findings_.try_emplace(finding, false).first->second; }

  void learn(const Finding& finding) {
    bool& answer = findings_.try_emplace(finding, true).first->second;
    if (!std::exchange(answer, true)) is_stale_ = true;
  }

  /// A sample of each shape that a place takes, if it takes several. A sample's IR variables are gone.
  const std::vector<Value>& shapes_of(const Home& place) { return shapes_[{place.site, place.name, place.axes}]; }

  void learn_shapes(const Home& place, std::vector<Value> samples) {
    shapes_[{place.site, place.name, place.axes}] = std::move(samples);
    is_stale_ = true;
  }

  /// The keys that are assigned to an object after it is made. It starts with them as undefined.
  const std::set<std::string>& added_keys(Site origin) { return added_keys_[origin]; }
  void add_key(Site origin, const std::string& key) { is_stale_ = added_keys_[origin].insert(key).second || is_stale_; }

  /// Null for an array whose length is fixed.
  [[nodiscard]] const Growth* growth_of(const Value& array) const {
    return array.origin && growths_.contains(*array.origin) ? &growths_.at(*array.origin) : nullptr;
  }

  void learn_growth(Site origin, const Growth& more) {
    const auto [entry, is_new] = growths_.try_emplace(origin);
    Growth& known = entry->second;
    is_stale_ = is_stale_ || is_new || (more.element && !known.element) || more.most > known.most ||
                (more.is_unbounded && !known.is_unbounded);
    known = {known.element ? known.element : more.element, std::max(known.most, more.most),
             known.is_unbounded || more.is_unbounded};
  }

  /// The number that stands for a string. That of the empty one is 0, so that it is falsy.
  int intern(const std::string& text) {
    const auto [entry, is_new] = string_numbers_.try_emplace(text, static_cast<int>(strings_.size()));
    if (is_new) strings_.push_back(text);
    is_stale_ = is_stale_ || (is_new && are_strings_listed_);
    return entry->second;
  }
  [[nodiscard]] std::string string_at(double number) const { return strings_.at(static_cast<std::size_t>(number)); }
  /// All that a string may be at run time.
  std::vector<std::string> strings() {
    are_strings_listed_ = true;
    return strings_;
  }

  /// The number of the chain of calls that ends with this one. A call that a round lowers again gets another.
  int path_through(Site call) {
    return paths_.try_emplace({call, visits_[call]++}, static_cast<int>(paths_.size()) + 1).first->second;
  }
  /// Another site at the same node, for when one node makes several things whose findings must stay apart.
  Site fresh_site(Site like) { return {path_through(like), like.node}; }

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
  /// gpu.js cannot ask whether a value is an array. So a kernel that asks that of a flat read means JavaScript's row.
  void note_array_test(const Value& value) {
    if (is_flat_read(guess_behind(value))) guess_array(value);
  }

  [[nodiscard]] bool has_guesses() const { return !guesses_.empty(); }
  /// The next round's guess, for the caller to change.
  ParameterType& revise(int parameter) { return revised_.try_emplace(parameter, guesses_.at(parameter)).first->second; }

  /// If a scalar comes from a guess, gives that one more axis and returns true. `length` is the axis's, if known.
  bool guess_array(const Value& value, int length = 0) {
    const int parameter = value.is_input() ? -1 : guess_behind(value);
    if (parameter < 0 || guesses_.at(parameter).rank == max_input_rank) return false;
    ParameterType& type = revise(parameter);
    if (type.kind == ParameterType::Kind::object) return true;
    type.kind = ParameterType::Kind::array;
    type.rank = std::max(type.rank, guesses_.at(parameter).rank + 1);
    if (length != 0) type.last_axis = length;
    return true;
  }

  /// Guesses that a parameter, below `rank` axes, is an object with this key. `first_field` is the first free position.
  void guess_field(int parameter, int rank, const std::string& key, int first_field) {
    ParameterType& type = revise(parameter);
    if (type.kind != ParameterType::Kind::object) type = {.kind = ParameterType::Kind::object, .rank = rank};
    if (std::ranges::count(type.fields, key, &ParameterType::Field::key) != 0) return;
    type.fields.push_back({key, first_field + field_guesses_++});
    guesses_[type.fields.back().parameter] = {
        .kind = type.rank > 0 ? ParameterType::Kind::array : ParameterType::Kind::scalar, .rank = type.rank};
  }
  [[nodiscard]] int field_guesses() const { return field_guesses_; }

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
  std::set<int> other_forms_;
  bool is_stale_ = false;
  std::map<Finding, bool> findings_;  ///< False for one that this round has asked about in vain.
  std::map<std::tuple<Site, std::string, std::size_t>, std::vector<Value>> shapes_;
  std::map<Site, std::set<std::string>> added_keys_;
  std::map<Site, Growth> growths_;
  std::vector<std::string> strings_{""};
  std::map<std::string, int> string_numbers_{{"", 0}};
  bool are_strings_listed_ = false;
  std::map<std::pair<Site, int>, int> paths_;
  std::map<Site, int> visits_;
  int field_guesses_ = 0;
  std::map<Site, int> flat_reads_;
  std::map<int, ParameterType> guesses_;
  std::map<int, ParameterType> revised_;
};

}  // namespace kernelc::lower
