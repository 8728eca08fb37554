// Whether two different threads can reach one cell of an array.
//
// If they do, their indices are equal on every axis, which gives an equation for each. The proof shows of one digit of
// the coordinates after another that no solution lets it differ. If none can, the two are the same thread.
//
//   a[y * 64 + x], with x < 64:   64·Δy + Δx = 0.  Δx is no multiple of 64 unless it is 0; and then so is Δy.
#pragma once

#include <bitset>

#include "ir/analysis/guards.hpp"
#include "ir/analysis/index_forms.hpp"

namespace kernelc::ir {

/// An access to an array, and the threads that can make it.
struct Touch {
  const Expr* access = nullptr;
  std::array<Fact, 3> threads{};
  const Guards* guards = nullptr;
  std::bitset<4> clamped{};  ///< The axes on which an index may lie outside, and stand for the nearest one inside.
};

/// For a module whose ranges have been analysed.
class Collisions {
 public:
  Collisions(Module& module, const std::vector<Touch>& touches);

  /// For two of those touches of one array, or the same one twice. It is false only with a proof.
  [[nodiscard]] bool may_collide(const Touch& a, const Touch& b) const;

 private:
  /// The range of each digit of a's thread, less that of b's.
  using Differences = std::map<Digit, Multiple>;

  [[nodiscard]] bool may_be_equal(const Touch& a, const Touch& b, const Differences& differences) const;

  IndexForms forms_;
};

}  // namespace kernelc::ir
