// Which thread axes each value depends on, as a bit for each axis. A variable depends on
// what is assigned to it, and on the conditions around the assignment, unless it lives wholly inside them.
#pragma once

#include "ir/walk.hpp"

namespace kernelc::ir {

using Axes = int;
inline constexpr Axes all_axes = 7;

class Dependence {
 public:
  /// For code with no calls and no labelled blocks. Op::any_cell removes the dependence on the `blocked` axes.
  /// Every local array is taken to depend on the axes `of_arrays`, whatever it holds.
  explicit Dependence(const Block& code, Axes blocked = 0, Axes of_arrays = 0);

  [[nodiscard]] Axes of(const Variable* variable) const;
  [[nodiscard]] Axes of(const Expr& e) const;
  /// What decides which way an `if` goes, or how long a loop runs.
  [[nodiscard]] Axes of_control(const Stmt& stmt) const;
  /// Whether all mentions of the variable are inside the statement's blocks.
  [[nodiscard]] bool is_private_to(const Variable* variable, const Stmt& stmt) const;

 private:
  using Range = std::pair<int, int>;  ///< The first and the last of some statements, in the order of the text.

  void number(const Block& block, int& next);
  bool spread(const Block& block, std::vector<std::pair<const Stmt*, Axes>>& around);
  [[nodiscard]] Axes of_jumps(const Block& body, Axes around) const;

  Axes blocked_;
  Axes of_arrays_;
  std::unordered_map<const Variable*, Axes> axes_;
  std::unordered_map<const Variable*, Range> mentions_;
  std::unordered_map<const Stmt*, Range> insides_;
};

}  // namespace kernelc::ir
