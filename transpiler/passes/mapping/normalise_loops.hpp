// Writes every index in terms of the thread and the loop counters, and gives one form to each loop whose number of
// turns is known, however the user wrote it:
//
//   before: j = y - 2; while (j <= y + 2) { at = j * 100 + x; sum += a[at]; j++ }
//   after:  t = 0; loop t < 5 { sum += a[x + 100 * y + 100 * t - 200] } step { t++ }
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

void normalise(Module& module, Block& code);

/// A loop of that form. It has no `continue`, and its body does not write the counter.
struct Counted {
  Variable* counter;
  int turns;
};

std::optional<Counted> as_counted(const Stmt& loop);

/// Adds such a loop.
void add_counted(Builder& code, int turns, Span span, const std::function<void(const Expr& counter)>& body);

}  // namespace kernelc::passes
