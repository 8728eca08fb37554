// What is known of variables' affine forms on the way through some code: which hold, and which can be trusted as
// numbers.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/analysis/affine.hpp"

namespace kernelc::ir {

/// The forms that hold at one point.
class Forms {
 public:
  [[nodiscard]] const KnownForms& known() const { return known_; }

  void add(const Variable* variable, Affine form);
  void add(const KnownForms& forms);
  /// Forgets and returns those that writing the variables would spoil.
  KnownForms take(const VariableSet& written);

 private:
  KnownForms known_;
  /// The variables whose forms have, or had, each term.
  std::unordered_map<const Variable*, std::vector<const Variable*>> users_;
};

/// A form is right only modulo 2^32, as in `(h + 10) | 0`. That is enough to compute a value from, but not to compare
/// or to divide.
class Wrapping {
 public:
  explicit Wrapping(const Block& code);

  void add_counter(const Variable* counter, int turns);
  void add_copy(const Variable* copy, const Variable* original);
  /// For a side of a loop's condition, which starts as `first` and moves by `distance` in all.
  [[nodiscard]] bool may_wrap(const Expr& side, const Affine& first, double distance) const;
  /// Whether an index may be inside its array only because it wrapped.
  [[nodiscard]] bool may_wrap_inside(const Expr& index, const Affine& form) const;

 private:
  [[nodiscard]] bool is_suspect(const Expr& root) const;
  [[nodiscard]] double size_of_terms(const Affine& form) const;

  VariableSet suspects_;  ///< The facts do not show that these never wrap.
  /// The most that each variable holds. A local that is set outside the code places a tile, and is too small to count.
  std::unordered_map<const Variable*, double> sizes_;
};

}  // namespace kernelc::ir
