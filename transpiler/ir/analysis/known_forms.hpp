// What is known of variables' affine forms on the way through some code: which hold, and which can be trusted as
// numbers.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/analysis/affine.hpp"

namespace kernelc::passes::schedule {

/// The forms that hold at one point.
class Forms {
 public:
  [[nodiscard]] const KnownForms& known() const { return known_; }

  void add(const ir::Variable* variable, Affine form);
  void add(const KnownForms& forms);
  /// Forgets and returns those that writing the variables would spoil.
  KnownForms take(const ir::VariableSet& written);

 private:
  KnownForms known_;
  /// The variables whose forms have, or had, each term.
  std::unordered_map<const ir::Variable*, std::vector<const ir::Variable*>> users_;
};

/// A form is right only modulo 2^32, as in `(h + 10) | 0`. That is enough to compute a value from, but not to compare
/// or to divide.
class Wrapping {
 public:
  explicit Wrapping(const ir::Block& code);

  void add_counter(const ir::Variable* counter, int turns);
  void add_copy(const ir::Variable* copy, const ir::Variable* original);
  /// For a side of a loop's condition, which starts as `first` and moves by `distance` in all.
  [[nodiscard]] bool may_wrap(const ir::Expr& side, const Affine& first, double distance) const;
  /// Whether an index may be inside its array only because it wrapped.
  [[nodiscard]] bool may_wrap_inside(const ir::Expr& index, const Affine& form) const;

 private:
  [[nodiscard]] bool is_suspect(const ir::Expr& root) const;
  [[nodiscard]] double size_of_terms(const Affine& form) const;

  ir::VariableSet suspects_;  ///< The facts do not show that these never wrap.
  /// The most that each variable holds. A local that is set outside the code places a tile, and is too small to count.
  std::unordered_map<const ir::Variable*, double> sizes_;
};

}  // namespace kernelc::passes::schedule
