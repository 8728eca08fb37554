// Writes every index in terms of the thread and the loop counters, and gives one form to each loop whose number of
// turns is known, however the user wrote it:
//
//   before: j = y - 2; while (j <= y + 2) { at = j * 100 + x; sum += a[at]; j++ }
//   after:  t = 0; loop t < 5 { sum += a[x + 100 * y + 100 * t - 200] } step { t++ }
#pragma once

#include <optional>

#include "ir/build.hpp"

namespace kernelc::passes::schedule {

void normalise(ir::Module& module, ir::Block& code);

/// A loop of that form. It has no `continue`, and its body does not write the counter.
struct Counted {
  ir::Variable* counter;
  int turns;
};

std::optional<Counted> as_counted(const ir::Stmt& loop);

/// Adds such a loop.
void add_counted(ir::Builder& code, int turns, ir::Span span, const std::function<void(const ir::Expr& counter)>& body);

}  // namespace kernelc::passes::schedule
