// Lowering goes through the source once, in order, and sometimes learns late what it needed early: that a variable
// also holds booleans, or that a parameter has one more axis. It notes the lesson, finishes, and starts again. Lessons
// only accumulate between guesses, and guesses only rise, so the rounds end; most kernels need one.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "lower/value.hpp"

namespace kernelc::lower {

struct Lessons {
  std::set<Site> mixed;   ///< Storage that holds both booleans and numbers.
  std::set<Site> copied;  ///< Names and literals that must copy an array, since its place is later given another.
  std::map<Site, std::vector<Value>> holders;  ///< A sample of each shape that a reassigned variable takes.
  std::map<int, ParameterType> guesses;        ///< The types of parameters that the signature leaves open.
  std::set<const syntax::Binding*> hoisted;    ///< `var`s that a function reaches before their declaration has run.
  /// Elements and fields that may be given undefined in place of an array or object, and then hold one full of NaN.
  /// Each is told by a cell's site, name and height.
  std::set<std::tuple<Site, std::string, int>> blanks;
  /// Arrays and objects whose truth is tested, or that are copied to one. Their storage must know when it is given
  /// something from outside an array.
  std::set<Site> tested;
  std::set<Site> defaulted;  ///< Reads of an element that a default replaces, if it lies outside its array.
  /// Storage that is given something that may be undefined, by its site and name. It counts as news only if a default
  /// depends on the run.
  std::set<std::pair<Site, std::string>> given_undefined;
  bool has_run_time_default = false;
  std::set<int> atomic_inputs;
  int grid_rank = 1;
  bool is_graphical = false;

  std::map<Site, int> paths;  ///< Numbers the chains of calls.
  std::deque<Store> stores;   ///< Those of every round, since `holders` points into them.
  bool is_new = false;        ///< This round learnt something, so its result and its errors do not count.

  /// Whether a parameter that stands where an array does on another path is guessed to be one.
  bool guesses_from_other_paths = false;
  bool has_new_guess = false;

  ParameterType& revise_guess(int parameter) {
    is_new = has_new_guess = true;
    return guesses[parameter];
  }

  template <typename T>
  void learn(std::set<T>& known, const std::type_identity_t<T>& fact) {
    is_new = known.insert(fact).second || is_new;
  }
};

}  // namespace kernelc::lower
