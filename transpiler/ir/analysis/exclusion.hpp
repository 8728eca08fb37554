// Whether their guards keep two accesses from one cell, whichever threads make them.
//
// If they meet, their indices are equal on every axis. Those equations are substituted into the guards of both, which
// may then contradict each other. Here a thread t stores to u[t], another reads u[s + 1], and both have `x % 2 === c`:
//
//   t = s + 1,   so s + 1 - c and s - c would both be even.
#pragma once

#include "ir/analysis/collisions.hpp"

namespace kernelc::ir {

/// For a module whose ranges have been analysed.
class Exclusion {
 public:
  Exclusion(Module& module, const std::vector<Touch>& touches);

  /// For two of those touches of one array. It is true only with a proof.
  [[nodiscard]] bool keeps_apart(const Touch& a, const Touch& b) const;

 private:
  IndexForms forms_;
};

}  // namespace kernelc::ir
