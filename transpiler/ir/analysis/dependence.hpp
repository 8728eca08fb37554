// The optimiser's one analysis: which thread axes each value depends on, as a bit for each axis. A variable depends on
// what is assigned to it, and on the conditions around the assignment, unless it lives wholly inside them.
#pragma once

#include <unordered_map>

#include "ir/walk.hpp"

namespace kernelc::passes::schedule {

using Axes = int;
inline constexpr Axes all_axes = 7;

class Dependence {
 public:
  /// For code with no calls and no labelled blocks. Op::any_cell removes the dependence on the `blocked` axes.
  /// Every local array is taken to depend on the axes `of_arrays`, whatever it holds.
  explicit Dependence(const ir::Block& code, Axes blocked = 0, Axes of_arrays = 0);

  [[nodiscard]] Axes of(const ir::Variable* variable) const;
  [[nodiscard]] Axes of(const ir::Expr& e) const;
  /// What decides which way an `if` goes, or how long a loop runs.
  [[nodiscard]] Axes of_control(const ir::Stmt& stmt) const;
  /// Whether all mentions of the variable are inside the statement's blocks.
  [[nodiscard]] bool is_private_to(const ir::Variable* variable, const ir::Stmt& stmt) const;

 private:
  struct Range {
    int first = 0;
    int last = 0;
  };

  void number(const ir::Block& block, int& next);
  bool spread(const ir::Block& block, std::vector<std::pair<const ir::Stmt*, Axes>>& around);
  [[nodiscard]] Axes of_jumps(const ir::Block& body, Axes around) const;

  Axes blocked_;
  Axes of_arrays_;
  std::unordered_map<const ir::Variable*, Axes> axes_;
  std::unordered_map<const ir::Variable*, Range> mentions_;
  std::unordered_map<const ir::Stmt*, Range> insides_;
};

}  // namespace kernelc::passes::schedule
