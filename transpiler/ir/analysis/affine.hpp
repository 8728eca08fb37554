// An integer as a sum of variables with constant factors: how an index moves with the thread and the loop counters.
#pragma once

#include "ir/walk.hpp"

namespace kernelc::ir {

struct Affine {
  std::map<Variable*, std::int64_t, ById> terms;
  std::int64_t constant = 0;

  void add(const Affine& other, std::int64_t factor = 1);
  [[nodiscard]] std::int64_t factor_of(Variable* v) const { return terms.contains(v) ? terms.at(v) : 0; }
  [[nodiscard]] Expr to_expr() const;
};

/// The forms of variables that are known to have one.
using KnownForms = std::map<const Variable*, Affine>;

std::optional<Affine> affine_of(const Expr& e, const KnownForms& known = {});

/// The position of an array's element among all its elements, if every index is affine and the sizes are known.
std::optional<Affine> address_of(Module& module, const Expr& access);

/// The forms that hold at one point on the way through some code.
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
  void add_copy(const Variable* copy, const Variable* original) { sizes_[copy] = sizes_[original]; }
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
