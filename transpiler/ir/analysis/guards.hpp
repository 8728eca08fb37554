// The tests that a thread has passed on its way to a statement, and what they say of its coordinates.
//
//   if (x === k) return;            x - k ≠ 0, in all that follows
//   if (y > k && x > k) ...         y - k - 1 ≥ 0 and x - k - 1 ≥ 0
//   if ((x + y) % 2 === c) ...      x + y - c is a multiple of 2
#pragma once

#include "ir/analysis/definitions.hpp"

namespace kernelc::ir {

/// A relation of `left - right + offset` to 0. Both sides are whole numbers.
struct Guard {
  enum class Kind { zero, not_zero, at_least_zero, multiple };

  Kind kind = Kind::zero;
  const Expr* left = nullptr;
  const Expr* right = nullptr;  ///< Null for 0.
  double offset = 0;
  double modulus = 0;  ///< Of a `multiple`.
};

/// Each side has the value that it had at its test, so a guard is of use only where that value cannot change.
using Guards = std::vector<Guard>;

/// The guards of each statement that `is_wanted` accepts, for a kernel whose ranges have been analysed.
std::unordered_map<const Stmt*, Guards> find_guards(Function* kernel,
                                                    const std::function<bool(const Stmt&)>& is_wanted);

}  // namespace kernelc::ir
